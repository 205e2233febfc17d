default/edge:
  listeners:
    tcp-80:
      http: {}
  hosts:
    '*:80':
      rules: []
    app.test:80:
      rules:
      - origin:
          route: HTTPRoute default/new
          rule: 0
        matcher:
          path:
            prefix: /admin
        action:
          respond:
            status: 500
      - origin:
          route: HTTPRoute default/old
          rule: 0
        matcher:
          path:
            prefix: /
        action:
          forward:
            backends:
            - cluster: default/web/80
              weight: 1
  clusters:
    default/web/80:
      protocol: http1
  endpoints:
    default/web/80: {}
