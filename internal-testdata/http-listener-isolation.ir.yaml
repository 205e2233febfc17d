default/edge:
  listeners:
    tcp-80:
      http: {}
  hosts:
    '*:80':
      rules: []
    '*.example.com:80':
      rules: []
    a.example.com:80:
      rules: []
    c.example.com:80:
      rules:
      - origin:
          route: HTTPRoute default/wildcard
          rule: 0
        matcher:
          path:
            prefix: /
        action:
          respond:
            status: 500
