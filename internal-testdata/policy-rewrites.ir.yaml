default/edge:
  listeners:
    tcp-8080:
      http: {}
  hosts:
    '*:8080':
      rules: []
    shop.example.com:8080:
      rules:
      - origin:
          route: HTTPRoute default/shop
          rule: 0
          ruleName: all
        matcher:
          path:
            prefix: /
        filters:
          requestHeaders:
            remove:
            - x-debug
          responseHeaders:
            set:
            - - strict-transport-security
              - max-age=31536000
          cors:
            origins:
            - regex: https://[-a-z0-9_.]+\.example\.com
            methods:
            - GET
            - PUT
            headers: []
            exposeHeaders: []
            maxAgeSeconds: 5
            credentials: false
          shaping:
            compression:
              algorithms:
              - Gzip
              minBytes: 1024
        action:
          forward:
            backends:
            - cluster: default/shop/80
              weight: 1
            pathRewrite:
              regex:
                pattern: ^/v1/(.*)
                substitution: /api/\1
  clusters:
    default/shop/80:
      protocol: http1
  endpoints:
    default/shop/80: {}
