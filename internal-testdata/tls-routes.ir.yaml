default/edge:
  listeners:
    tcp-443:
      tls:
        '*.example.org': reject
        a.example.org:
          passthrough:
            relay: tcp-443/a.example.org
        db.example.com:
          terminate:
            tls:
              certificates:
              - default/cert
            relay: tcp-443/db.example.com
  relays:
    tcp-443/a.example.org:
      backends:
      - cluster: default/app/443/tcp
        weight: 1
    tcp-443/db.example.com:
      backends:
      - cluster: default/app/443/tls
        weight: 1
  clusters:
    default/app/443/tcp:
      protocol: tcp
    default/app/443/tls:
      protocol: tcp
      tls:
        serverName: app.example.com
        trust: system
        subjectAltNames:
        - dns: app.example.com
  endpoints:
    default/app/443/tcp: {}
    default/app/443/tls: {}
  secrets:
    default/cert:
      keyPair:
        certificates:
        - CN=test sha256:50c10b42b56a263a
        dnsNames:
        - '*.example.com'
        notAfter: 2126-12-01T13:16:14Z
        key: '[redacted]'
