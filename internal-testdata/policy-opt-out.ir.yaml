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
            localRateLimit:
              policy: default/public
              scope: Match
              requests: 100
              burst: 100
              period: 60000
              per:
                header: x-tenant
        action:
          forward:
            backends:
            - cluster: default/shop/80
              weight: 1
  filterSets:
    default/public on *:8080 as limit:
      rateLimit:
        policy: default/public
        scope: Match
        requests: 100
        burst: 100
        period: 60000
        per:
          header: x-tenant
  clusters:
    default/shop/80:
      protocol: http1
  endpoints:
    default/shop/80: {}
