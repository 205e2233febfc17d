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
              weight: 1
            mirrors:
            - cluster: default/copy/80
              perMillion: 200000
            - cluster: default/copy/80
              perMillion: 333333
  clusters:
    default/app/80:
      protocol: http1
    default/copy/80:
      protocol: http1
  endpoints:
    default/app/80: {}
    default/copy/80: {}
