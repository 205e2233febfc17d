default/edge:
  listeners:
    tcp-443:
      tls:
        '*': reject
        '*.example.com':
          passthrough:
            relay: tcp-443/*.example.com
        claimed.example.org:
          passthrough:
            relay: tcp-443/claimed.example.org
        listed.example.com: reject
  relays:
    tcp-443/*.example.com:
      backends:
      - cluster: null
        weight: 1
    tcp-443/claimed.example.org:
      backends:
      - cluster: null
        weight: 1
