default/edge:
  listeners:
    tcp-443:
      tls:
        '*.example.com':
          https:
            certificates:
            - default/cert
        a.example.com:
          https:
            certificates:
            - default/cert
  hosts:
    '*.example.com:443':
      chain: '*.example.com'
      rules: []
    a.example.com:443:
      chain: a.example.com
      rules:
      - origin:
          route: HTTPRoute default/app
          rule: 0
        matcher:
          path:
            prefix: /
        action:
          respond:
            status: 500
    b.example.com:443:
      chain: '*.example.com'
      rules:
      - origin:
          route: HTTPRoute default/app
          rule: 0
        matcher:
          path:
            prefix: /
        action:
          respond:
            status: 500
  secrets:
    default/cert:
      keyPair:
        certificates:
        - CN=test sha256:50c10b42b56a263a
        dnsNames:
        - '*.example.com'
        notAfter: 2126-12-01T13:16:14Z
        key: '[redacted]'
