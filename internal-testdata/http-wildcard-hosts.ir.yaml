default/edge:
  listeners:
    tcp-80:
      http: {}
  hosts:
    '*:80':
      rules:
      - origin:
          route: HTTPRoute default/any
          rule: 0
        matcher:
          path:
            exact: /any
        action:
          respond:
            status: 500
    '*.example.com:80':
      rules:
      - origin:
          route: HTTPRoute default/wildcard
          rule: 0
        matcher:
          path:
            prefix: /wildcard
        action:
          respond:
            status: 500
      - origin:
          route: HTTPRoute default/both
          rule: 0
        matcher:
          path:
            prefix: /both
        action:
          respond:
            status: 500
      - origin:
          route: HTTPRoute default/any
          rule: 0
        matcher:
          path:
            exact: /any
        action:
          respond:
            status: 500
    a.example.com:80:
      rules:
      - origin:
          route: HTTPRoute default/both
          rule: 0
        matcher:
          path:
            prefix: /both
        action:
          respond:
            status: 500
      - origin:
          route: HTTPRoute default/partial
          rule: 0
        matcher:
          path:
            prefix: /a
        action:
          respond:
            status: 500
      - origin:
          route: HTTPRoute default/wildcard
          rule: 0
        matcher:
          path:
            prefix: /wildcard
        action:
          respond:
            status: 500
      - origin:
          route: HTTPRoute default/any
          rule: 0
        matcher:
          path:
            exact: /any
        action:
          respond:
            status: 500
    b.example.com:80:
      rules:
      - origin:
          route: HTTPRoute default/whole
          rule: 0
        matcher:
          path:
            prefix: /
        action:
          respond:
            status: 500
