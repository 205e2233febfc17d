default/edge:
  listeners:
    tcp-80:
      http: {}
  hosts:
    '*:80':
      rules:
      - origin:
          route: HTTPRoute default/shop
          rule: 1
        matcher:
          path:
            prefix: /cart
        action:
          forward:
            backends:
            - cluster: default/shop/80
              weight: 1
            session:
              cookie:
                name: cart
                lifetime: null
                permanent: false
      - origin:
          route: HTTPRoute default/shop
          rule: 0
        matcher:
          path:
            prefix: /
        action:
          forward:
            backends:
            - cluster: default/shop/80
              weight: 1
              filters:
                session:
                  header:
                    name: x-session
  clusters:
    default/shop/80:
      protocol: http1
      options:
        circuitBreaker.maxRetries: 5
        retryConstraint:
          percent: 10
          least: 3
  endpoints:
    default/shop/80: {}
