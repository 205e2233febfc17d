default/edge:
  listeners:
    tcp-80:
      http: {}
  hosts:
    '*:80':
      rules:
      - origin:
          route: GRPCRoute default/app
          rule: 0
        matcher:
          path:
            exact: /shop.Cart/Add
        action:
          forward:
            backends:
            - cluster: default/app/80/h2
              weight: 1
      - origin:
          route: GRPCRoute default/app
          rule: 0
        matcher:
          path:
            prefix: /shop.Cart
          headers:
          - - env
            - exact: test
        action:
          forward:
            backends:
            - cluster: default/app/80/h2
              weight: 1
      - origin:
          route: GRPCRoute default/app
          rule: 0
        matcher:
          path:
            prefix: /shop.Cart
        action:
          forward:
            backends:
            - cluster: default/app/80/h2
              weight: 1
      - origin:
          route: GRPCRoute default/app
          rule: 0
        matcher:
          path:
            regex: /(?:a|b)/[^/]+
        action:
          forward:
            backends:
            - cluster: default/app/80/h2
              weight: 1
      - origin:
          route: GRPCRoute default/app
          rule: 0
        matcher:
          path:
            regex: /[^/]+/Get
        action:
          forward:
            backends:
            - cluster: default/app/80/h2
              weight: 1
      - origin:
          route: GRPCRoute default/app
          rule: 1
        matcher:
          path:
            prefix: /
          headers:
          - - content-type
            - regex: application/grpc.*
        action:
          respond:
            status: 503
      - origin:
          route: GRPCRoute default/app
          rule: 1
        matcher:
          path:
            prefix: /
        action:
          respond:
            status: 503
  clusters:
    default/app/80/h2:
      protocol: http2
  endpoints:
    default/app/80/h2: {}
