default/edge:
  listeners:
    tcp-8080:
      http:
        clientIP:
          trustedHops: 1
        tls.maxVersion: '1.2'
        tls.ciphers:
        - ECDHE-RSA-AES128-GCM-SHA256
        - ECDHE-RSA-AES128-SHA
        tls.alpn:
        - http/1.1
        path.normalize: false
        path.mergeSlashes: false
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
        action:
          forward:
            backends:
            - cluster: default/shop/80
              weight: 1
  clusters:
    default/shop/80:
      protocol: http1
  endpoints:
    default/shop/80: {}
