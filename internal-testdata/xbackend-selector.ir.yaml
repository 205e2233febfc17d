default/edge:
  listeners:
    tcp-80:
      http: {}
  hosts:
    '*:80':
      rules:
      - origin:
          route: HTTPRoute default/shop
          rule: 0
        matcher:
          path:
            prefix: /
        action:
          forward:
            backends:
            - cluster: XBackend/default/shop
              weight: 1
              filters:
                session:
                  cookie:
                    name: cart
                    lifetime: null
                    permanent: false
  clusters:
    XBackend/default/shop:
      protocol: http2
  endpoints:
    XBackend/default/shop:
      192.0.2.1:8080:
        zone: north
