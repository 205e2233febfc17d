default/edge:
  listeners:
    tcp-80:
      http: {}
  hosts:
    '*:80':
      rules:
      - origin:
          route: HTTPRoute default/app
          rule: 1
        matcher:
          path:
            exact: /old
        action:
          forward:
            backends:
            - cluster: default/app/80
              weight: 1
            hostRewrite: app.internal
            pathRewrite:
              full: /new
      - origin:
          route: HTTPRoute default/app
          rule: 0
        matcher:
          path:
            prefix: /strip
        action:
          forward:
            backends:
            - cluster: default/app/80
              weight: 1
            pathRewrite:
              prefix: /
  clusters:
    default/app/80:
      protocol: http1
  endpoints:
    default/app/80: {}
