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
            prefix: /
        action:
          respond:
            status: 500
