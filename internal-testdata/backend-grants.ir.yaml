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
            - cluster: shop/granted/80
              weight: 1
            - cluster: null
              weight: 1
  clusters:
    shop/granted/80:
      protocol: http1
  endpoints:
    shop/granted/80: {}
