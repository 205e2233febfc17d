default/edge:
  listeners:
    tcp-80:
      http: {}
  hosts:
    '*:80':
      rules:
      - origin:
          route: HTTPRoute default/app
          rule: 0
        matcher:
          path:
            prefix: /cookie
        action:
          forward:
            backends:
            - cluster: default/app/80
              weight: 1
            session:
              cookie:
                name: session-d7bb2d131874fcee
                lifetime: 3600000
                permanent: true
      - origin:
          route: HTTPRoute default/app
          rule: 1
        matcher:
          path:
            prefix: /header
        action:
          forward:
            backends:
            - cluster: default/app/80
              weight: 1
            session:
              header:
                name: x-session
      - origin:
          route: HTTPRoute default/app
          rule: 2
        matcher:
          path:
            prefix: /shop
        action:
          forward:
            backends:
            - cluster: default/app/80
              weight: 1
            session:
              cookie:
                name: cart
                path: /shop/cart
                lifetime: null
                permanent: false
  clusters:
    default/app/80:
      protocol: http1
  endpoints:
    default/app/80: {}
