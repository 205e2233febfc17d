default/edge:
  listeners:
    tcp-80:
      http: {}
  hosts:
    '*:80':
      rules: []
    a.example.com:80:
      rules:
      - origin:
          route: HTTPRoute default/pages
          rule: 0
        matcher:
          path:
            exact: /health
        action:
          respond:
            status: 500
      - origin:
          route: GRPCRoute default/calls
          rule: 1
        matcher:
          path:
            prefix: /shop.Cart
        action:
          respond:
            status: 503
      - origin:
          route: HTTPRoute default/pages
          rule: 0
        matcher:
          path:
            prefix: /admin
        action:
          respond:
            status: 500
      - origin:
          route: GRPCRoute default/calls
          rule: 0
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
          route: HTTPRoute default/pages
          rule: 0
        matcher:
          path:
            prefix: /
        action:
          respond:
            status: 500
      - origin:
          route: GRPCRoute default/calls
          rule: 0
        matcher:
          path:
            prefix: /
        action:
          respond:
            status: 503
