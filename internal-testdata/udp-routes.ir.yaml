default/edge:
  listeners:
    udp-53:
      udp:
        cluster: udp-53
  clusters:
    udp-53:
      protocol: udp
  endpoints:
    udp-53:
    - weight: 3
      addresses:
      - 192.0.2.1:5353
    - weight: 1
      addresses: []
