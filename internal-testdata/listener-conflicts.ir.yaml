default/edge:
  listeners:
    udp-80:
      udp:
        cluster: udp-80
  clusters:
    udp-80:
      protocol: udp
  endpoints:
    udp-80: []
