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
          protection:
            identityHeaders:
            - x-client
            - x-user
            guards:
            - methods:
              - apiKey:
                  keys:
                    billing: '[redacted]'
                  header: x-key
                  client_header: x-client
              - basic:
                  users: '[redacted]'
                  user_header: x-user
                  realm: Shop staff
              anyMethod: true
              exemptClients:
              - 192.0.2.0/24
          protectionSets:
          - level: gateway
            name: gateway
        action:
          forward:
            backends:
            - cluster: default/shop/80
              weight: 1
  filterSets:
    gateway:
      protection:
        identityHeaders:
        - x-client
        - x-user
        guards:
        - methods:
          - apiKey:
              keys:
                billing: '[redacted]'
              header: x-key
              client_header: x-client
          - basic:
              users: '[redacted]'
              user_header: x-user
              realm: Shop staff
          anyMethod: true
          exemptClients:
          - 192.0.2.0/24
  clusters:
    default/shop/80:
      protocol: http1
  endpoints:
    default/shop/80: {}
