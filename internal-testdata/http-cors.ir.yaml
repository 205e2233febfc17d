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
        filters:
          cors:
            origins:
            - exact: https://app.example.com
            - regex: https://[-a-z0-9_.]+\.example\.org:8443
            - regex: http://[-a-z0-9_.]+
            methods:
            - GET
            - PUT
            headers:
            - '*'
            exposeHeaders:
            - X-Total
            maxAgeSeconds: 5
            credentials: true
        action:
          forward:
            backends:
            - cluster: default/app/80
              weight: 1
  clusters:
    default/app/80:
      protocol: http1
  endpoints:
    default/app/80: {}
