default/edge:
  listeners:
    tcp-8080:
      http: {}
  hosts:
    '*:8080':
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
            maxRequestBytes: 3
        action:
          forward:
            backends:
            - cluster: default/shop/80
              weight: 1
            timeout: 1000
            idleTimeout: 2000
            retry:
              attempts: 4
              codes: []
  filterSets:
    f1f320683bbeba78 on *:8080 as shaping:
      shaping:
        maxRequestBytes: 3
  clusters:
    default/shop/80:
      protocol: http1
  endpoints:
    default/shop/80: {}
