default/edge:
  listeners:
    tcp-443:
      tls:
        '*':
          https:
            certificates:
            - default/cert
            options:
              tls.minVersion: '1.2'
              tls.maxVersion: '1.3'
              tls.ciphers:
              - ECDHE-ECDSA-AES256-GCM-SHA384
              tls.alpn:
              - http/1.1
              http3.enabled: true
              accessLog.stdout: false
    udp-443:
      quic:
        '*':
          https:
            certificates:
            - default/cert
            options:
              tls.minVersion: '1.2'
              tls.maxVersion: '1.3'
              tls.ciphers:
              - ECDHE-ECDSA-AES256-GCM-SHA384
              tls.alpn:
              - http/1.1
              http3.enabled: true
              accessLog.stdout: false
  hosts:
    '*:443':
      chain: '*'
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
