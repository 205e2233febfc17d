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
          route: HTTPRoute default/older
          rule: 0
        matcher:
          path:
            prefix: /
        action:
          respond:
            status: 500
    b.example.org:80:
      rules:
      - origin:
          route: GRPCRoute default/older
          rule: 0
        matcher:
          path:
            prefix: /
        action:
          respond:
            status: 503
