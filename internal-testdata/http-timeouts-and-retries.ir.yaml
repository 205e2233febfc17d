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
            timeout: 90000
            backendTimeout: 500
            retry:
              attempts: 3
              codes:
              - 502
              - 503
              backoff: 100
  clusters:
    default/app/80:
      protocol: http1
  endpoints:
    default/app/80: {}
