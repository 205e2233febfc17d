default/edge:
  listeners:
    tcp-80:
      http: {}
  hosts:
    '*:80':
      rules:
      - origin:
          route: HTTPRoute default/partly
          rule: 2
        matcher:
          path:
            prefix: /extension
        action:
          respond:
            status: 500
      - origin:
          route: HTTPRoute default/partly
          rule: 1
        matcher:
          path:
            prefix: /filter
        action:
          respond:
            status: 500
      - origin:
          route: HTTPRoute default/wholly
          rule: 0
        matcher:
          path:
            prefix: /both
        action:
          respond:
            status: 500
