default/edge:
  listeners:
    tcp-80:
      http: {}
  hosts:
    '*:80':
      rules:
      - origin:
          route: HTTPRoute default/a-newer
          rule: 0
        matcher:
          path:
            exact: /a
        action:
          respond:
            status: 500
      - origin:
          route: HTTPRoute default/a-newer
          rule: 0
        matcher:
          path:
            regex: /v[0-9]+
        action:
          respond:
            status: 500
      - origin:
          route: HTTPRoute default/a-newer
          rule: 0
        matcher:
          path:
            prefix: /api/v1
        action:
          respond:
            status: 500
      - origin:
          route: HTTPRoute default/a-newer
          rule: 0
        matcher:
          path:
            prefix: /api
          method: POST
        action:
          respond:
            status: 500
      - origin:
          route: HTTPRoute default/a-newer
          rule: 0
        matcher:
          path:
            prefix: /api
          headers:
          - - x-env
            - exact: test
        action:
          respond:
            status: 500
      - origin:
          route: HTTPRoute default/a-newer
          rule: 0
        matcher:
          path:
            prefix: /api
          query:
          - - q
            - regex: '[0-9]+'
        action:
          respond:
            status: 500
      - origin:
          route: HTTPRoute default/b-older
          rule: 0
          ruleName: fallback
        matcher:
          path:
            prefix: /api
        action:
          respond:
            status: 500
      - origin:
          route: HTTPRoute default/a-newer
          rule: 0
        matcher:
          path:
            prefix: /api
        action:
          respond:
            status: 500
