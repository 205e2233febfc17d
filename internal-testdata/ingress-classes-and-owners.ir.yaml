default/edge:
  listeners:
    tcp-80:
      http:
        path.routesMayKeep:
        - EscapedSlashes
  hosts:
    '*:80':
      rules: []
    shop.test:80:
      rules:
      - origin:
          route: HTTPRoute shop/ingress:shop:shop.test
          rule: 0
        matcher:
          path:
            prefix: /
        filters:
          requestHeaders:
            set:
            - - x-forwarded-for
              - template: $(clientIP)
            - - x-forwarded-host
              - template: $(host)
            - - x-forwarded-port
              - template: $(port)
            - - x-forwarded-scheme
              - template: $(scheme)
            - - x-real-ip
              - template: $(clientIP)
            - - x-scheme
              - template: $(scheme)
          shaping:
            maxRequestBytes: 1048576
          keptSlashes:
          - EscapedSlashes
        action:
          forward:
            backends:
            - cluster: shop/web/80
              weight: 1
            idleTimeout: 60000
  filterSets:
    30d72db0871c1c2f on *:80 as shaping:
      shaping:
        maxRequestBytes: 1048576
  clusters:
    shop/web/80:
      protocol: http1
  endpoints:
    shop/web/80: {}
