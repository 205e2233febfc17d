default/edge:
  listeners:
    tcp-8080:
      http: {}
  hosts:
    '*:8080':
      rules: []
    shop.example.com:8080:
      rules:
      - origin:
          route: HTTPRoute default/shop
          rule: 0
          ruleName: all
        matcher:
          path:
            prefix: /
        filters:
          shaping:
            maxRequestBytes: 10485760
            fault:
              delay:
              - 2000
              - 1
              abort:
              - 503
              - 1
        action:
          forward:
            backends:
            - cluster: default/shop/80
              weight: 1
            timeout: 30000
            backendTimeout: 5000
            idleTimeout: 10000
            retry:
              attempts: 2
              codes:
              - 502
              - 503
              backoff: 50
  filterSets:
    231af6847e804c61 on *:8080 as shaping:
      shaping:
        maxRequestBytes: 10485760
  clusters:
    default/shop/80:
      protocol: http1
  endpoints:
    default/shop/80: {}
