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
          forward:
            backends:
            - cluster: default/app/80
              weight: 3
            - cluster: default/app/81
              weight: 1
              filters:
                pathRewrite:
                  prefix: /v2
                mirrors:
                - cluster: default/app/80
                  perMillion: 100000
  clusters:
    default/app/80:
      protocol: http1
    default/app/81:
      protocol: http1
  endpoints:
    default/app/80: {}
    default/app/81: {}
