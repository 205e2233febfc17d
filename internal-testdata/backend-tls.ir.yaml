default/edge:
  listeners:
    tcp-80:
      http: {}
  hosts:
    '*:80':
      rules:
      - origin:
          route: HTTPRoute default/app
          rule: 0
        matcher:
          path:
            prefix: /
        action:
          forward:
            backends:
            - cluster: default/app/443
              weight: 1
  clusters:
    default/app/443:
      protocol: http1
      tls:
        serverName: app.example.com
        trust:
          caBundle: ConfigMap/default/ca
        subjectAltNames:
        - dns: '*.example.com'
        - uri: spiffe://example.com/app
        clientCertificate: default/cert
  endpoints:
    default/app/443: {}
  secrets:
    ConfigMap/default/ca:
      caBundle:
        certificates:
        - CN=test sha256:50c10b42b56a263a
    default/cert:
      keyPair:
        certificates:
        - CN=test sha256:50c10b42b56a263a
        dnsNames:
        - '*.example.com'
        notAfter: 2126-12-01T13:16:14Z
        key: '[redacted]'
