default/edge:
  listeners:
    tcp-8080:
      http: {}
  hosts:
    '*:8080':
      rules: []
    api.example.com:8080:
      rules:
      - origin:
          route: GRPCRoute default/cart
          rule: 0
        matcher:
          path:
            prefix: /shop.Cart
        filters:
          cors:
            origins:
            - exact: https://shop.example.com
            methods:
            - POST
            headers:
            - content-type
            - x-grpc-web
            - x-user-agent
            - grpc-timeout
            exposeHeaders:
            - grpc-status
            - grpc-message
            maxAgeSeconds: 5
            credentials: false
          shaping:
            grpcWeb: true
        action:
          forward:
            backends:
            - cluster: default/shop/80/h2
              weight: 1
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
  filterSets:
    4e5fc2eabd664a62 on *:8080 as shaping:
      shaping:
        grpcWeb: true
  clusters:
    default/shop/80:
      protocol: http1
      options:
        responseHeaders.maxSize: 131072
        responseHeaders.maxCount: 200
    default/shop/80/h2:
      protocol: http2
      options:
        responseHeaders.maxSize: 131072
        responseHeaders.maxCount: 200
  endpoints:
    default/shop/80: {}
    default/shop/80/h2: {}
