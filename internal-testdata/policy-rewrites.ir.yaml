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
            set:
            - - x-site
              - shop
            add:
            - - via
              - 1.1 edge
            remove:
            - x-debug
          responseHeaders:
            set:
            - - strict-transport-security
              - max-age=31536000
            add:
            - - vary
              - accept-language
            remove:
            - x-powered-by
          cors:
            origins:
            - regex: https://[-a-z0-9_.]+\.example\.com
            methods:
            - GET
            - PUT
            headers:
            - x-cart
            exposeHeaders:
            - x-total
            maxAgeSeconds: 600
            credentials: true
          shaping:
            compression:
              algorithms:
              - Gzip
              minBytes: 2048
        action:
          forward:
            backends:
            - cluster: default/shop/80
              weight: 1
            pathRewrite:
              regex:
                pattern: ^/v1/(.*)
                substitution: /api/\1
  filterSets:
    6e90b886c551ecc4 on *:8080 as shaping:
      shaping:
        compression:
          algorithms:
          - Gzip
          minBytes: 2048
  clusters:
    default/shop/80:
      protocol: http1
  endpoints:
    default/shop/80: {}
