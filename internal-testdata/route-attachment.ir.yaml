default/edge:
  listeners:
    tcp-80:
      http: {}
  hosts:
    '*.example.com:80':
      rules:
      - origin:
          route: HTTPRoute shop/by-port
          rule: 0
        matcher:
          path:
            prefix: /
        action:
          respond:
            status: 500
