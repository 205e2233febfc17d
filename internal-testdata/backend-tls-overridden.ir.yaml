default/edge:
  listeners:
    tcp-80:
      http: {}
  hosts:
    '*:80':
      rules:
      - origin:
          route: HTTPRoute default/shop
          rule: 0
        matcher:
          path:
            prefix: /
        action:
          forward:
            backends:
            - cluster: default/shop/443
              weight: 1
  clusters:
    default/shop/443:
      protocol: http1
      tls:
        serverName: port.example.com
        trust: system
        subjectAltNames:
        - dns: port.example.com
  endpoints:
    default/shop/443: {}
