default/edge:
  listeners:
    tcp-5432:
      tcp:
        relay: tcp-5432
    tcp-5433:
      tcp:
        relay: tcp-5433
  relays:
    tcp-5432:
      backends:
      - cluster: default/app/80/tcp
        weight: 3
      - cluster: null
        weight: 1
    tcp-5433:
      backends: []
  clusters:
    default/app/80/tcp:
      protocol: tcp
  endpoints:
    default/app/80/tcp: {}
