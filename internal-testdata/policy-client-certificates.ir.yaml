default/edge:
  listeners:
    tcp-443:
      tls:
        '*':
          https:
            certificates:
            - default/cert
            clientValidation:
              caBundle: ConfigMap/default/partners-ca/clients-2
              required: true
            options:
              tls.clientCertificates: Required
  hosts:
    '*:443':
      chain: '*'
      needsCertificate: true
      rules: []
    shop.example.com:443:
      chain: '*'
      needsCertificate: true
      rules:
      - origin:
          route: HTTPRoute default/shop
          rule: 0
          ruleName: all
        matcher:
          path:
            prefix: /
        filters:
          protection:
            guards:
            - access:
                rules:
                - allow: false
                  conditions:
                  - certificate: valid
                  - certificate:
                      subject:
                      - exact: CN=intern,O=Example
                - allow: true
                  conditions:
                  - certificate: valid
                  - certificate:
                      subject:
                      - regex: CN=[a-z]+,O=Example
                  - certificate:
                      dnsName:
                      - billing.example.com
                - allow: true
                  conditions:
                  - certificate: valid
                  - certificate:
                      uri:
                      - spiffe://example.com/stock
                allowOthers: false
          protectionSets:
          - level: route
            name: default/partners/d5a1aa9b29d4d6ec
        action:
          forward:
            backends:
            - cluster: default/shop/80
              weight: 1
  filterSets:
    default/partners/d5a1aa9b29d4d6ec on *:443 as route:
      protection:
        guards:
        - access:
            rules:
            - allow: false
              conditions:
              - certificate: valid
              - certificate:
                  subject:
                  - exact: CN=intern,O=Example
            - allow: true
              conditions:
              - certificate: valid
              - certificate:
                  subject:
                  - regex: CN=[a-z]+,O=Example
              - certificate:
                  dnsName:
                  - billing.example.com
            - allow: true
              conditions:
              - certificate: valid
              - certificate:
                  uri:
                  - spiffe://example.com/stock
            allowOthers: false
  clusters:
    default/shop/80:
      protocol: http1
  endpoints:
    default/shop/80: {}
  secrets:
    ConfigMap/default/partners-ca/clients-2:
      caBundle:
        certificates:
        - CN=test sha256:50c10b42b56a263a
        maxDepth: 2
    default/cert:
      keyPair:
        certificates:
        - CN=test sha256:50c10b42b56a263a
        dnsNames:
        - '*.example.com'
        notAfter: 2126-12-01T13:16:14Z
        key: '[redacted]'
