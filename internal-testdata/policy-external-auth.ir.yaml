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
            - x-auth-request-email
            guards:
            - csrf:
              - https://pay.example.com
              methods:
              - external:
                  cluster: default/auth/4180/auth
                  protocol:
                    http:
                      path_prefix: null
                      path: /oauth2/auth
                      method: GET
                      host: sso.example.com
                      set_headers:
                      - - x-auth-request-redirect
                        - template: $(uri)
                      - - x-app
                        - shop
                      any_2xx: true
                      describes_request: true
                      response_headers:
                      - x-auth-request-email
                  requestHeaders:
                  - accept
                  - authorization
                  - cookie
                  - proxy-authorization
                  - user-agent
                  - x-requested-with
                  maxBodyBytes: 0
                  signInUrl: https://sso.example.com/oauth2/start?next=
                  signsInWithPath: true
          protectionSets:
          - level: route
            name: default/external-auth/39a7b81731f7f5ba
        action:
          forward:
            backends:
            - cluster: default/shop/80
              weight: 1
  filterSets:
    default/external-auth/39a7b81731f7f5ba on *:8080 as route:
      protection:
        identityHeaders:
        - x-auth-request-email
        guards:
        - csrf:
          - https://pay.example.com
          methods:
          - external:
              cluster: default/auth/4180/auth
              protocol:
                http:
                  path_prefix: null
                  path: /oauth2/auth
                  method: GET
                  host: sso.example.com
                  set_headers:
                  - - x-auth-request-redirect
                    - template: $(uri)
                  - - x-app
                    - shop
                  any_2xx: true
                  describes_request: true
                  response_headers:
                  - x-auth-request-email
              requestHeaders:
              - accept
              - authorization
              - cookie
              - proxy-authorization
              - user-agent
              - x-requested-with
              maxBodyBytes: 0
              signInUrl: https://sso.example.com/oauth2/start?next=
              signsInWithPath: true
  clusters:
    default/auth/4180/auth:
      protocol: http1
      options:
        authService: true
    default/shop/80:
      protocol: http1
  endpoints:
    default/auth/4180/auth: {}
    default/shop/80: {}
