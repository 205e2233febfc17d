default/edge:
  listeners:
    tcp-80:
      http: {}
    tcp-443:
      tls:
        shop.example.com:
          https:
            certificates:
            - default/cert
            ofListenerSet: true
  hosts:
    '*:80':
      rules: []
    shop.example.com:443:
      chain: shop.example.com
      rules: []
  secrets:
    default/cert:
      keyPair:
        certificates:
        - CN=test sha256:50c10b42b56a263a
        dnsNames:
        - '*.example.com'
        notAfter: 2126-12-01T13:16:14Z
        key: '[redacted]'
