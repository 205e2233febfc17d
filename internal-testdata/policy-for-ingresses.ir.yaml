default/edge:
  listeners:
    tcp-80:
      http: {}
  hosts:
    '*:80':
      rules: []
    shop.example.com:80:
      rules:
      - origin:
          route: HTTPRoute default/shop
          rule: 2
        matcher:
          path:
            prefix: /lost
        filters:
          shaping:
            localRateLimit:
              policy: default/shop
              scope: Match
              requests: 10
              burst: 10
              period: 1000
              status: 503
            maxResponseRate: 524288
            errors:
              policy: default/shop
              items:
              - codes:
                - 404
                content:
                  page:
                    cluster: default/shop/80
                    path: /
                    headers: []
                    setsStatus: true
          protection:
            guards:
            - methods:
              - basic:
                  users: '[redacted]'
                  user_header: null
                  realm: Restricted
              - external:
                  cluster: default/shop/80/auth
                  protocol:
                    http:
                      path_prefix: null
                      host: auth.example.com
                      set_headers:
                      - - x-site
                        - shop
                      - - x-original-uri
                        - template: $(uri)
                      describes_request: true
                      response_headers: []
                  requestHeaders:
                  - accept
                  - authorization
                  - cookie
                  - proxy-authorization
                  - user-agent
                  - x-requested-with
                  maxBodyBytes: 0
                  signInUrl: /start?rd=
                  signsInWithPath: true
              exemptClients:
              - 192.0.2.0/24
          protectionSets:
          - level: route
            name: default/shop/a79c1c926a7004c8
        action:
          respond:
            status: 503
      - origin:
          route: HTTPRoute default/shop
          rule: 1
        matcher:
          path:
            prefix: /old
        filters:
          shaping:
            localRateLimit:
              policy: default/shop
              scope: Match
              requests: 10
              burst: 10
              period: 1000
              status: 503
            maxResponseRate: 524288
            errors:
              policy: default/shop
              items:
              - codes:
                - 404
                content:
                  page:
                    cluster: default/shop/80
                    path: /
                    headers: []
                    setsStatus: true
          protection:
            guards:
            - methods:
              - basic:
                  users: '[redacted]'
                  user_header: null
                  realm: Restricted
              - external:
                  cluster: default/shop/80/auth
                  protocol:
                    http:
                      path_prefix: null
                      host: auth.example.com
                      set_headers:
                      - - x-site
                        - shop
                      - - x-original-uri
                        - template: $(uri)
                      describes_request: true
                      response_headers: []
                  requestHeaders:
                  - accept
                  - authorization
                  - cookie
                  - proxy-authorization
                  - user-agent
                  - x-requested-with
                  maxBodyBytes: 0
                  signInUrl: /start?rd=
                  signsInWithPath: true
              exemptClients:
              - 192.0.2.0/24
          protectionSets:
          - level: route
            name: default/shop/a79c1c926a7004c8
        action:
          redirect:
            status: found
            scheme: https
            port: 443
            path:
              regex:
                pattern: ^/old/(.*)
                substitution: /new/\1
      - origin:
          route: HTTPRoute default/shop
          rule: 0
        matcher:
          path:
            prefix: /
        filters:
          shaping:
            localRateLimit:
              policy: default/shop
              scope: Match
              requests: 10
              burst: 10
              period: 1000
              status: 503
            maxResponseRate: 524288
            errors:
              policy: default/shop
              items:
              - codes:
                - 404
                content:
                  page:
                    cluster: default/shop/80
                    path: /
                    headers: []
                    setsStatus: true
          protection:
            guards:
            - methods:
              - basic:
                  users: '[redacted]'
                  user_header: null
                  realm: Restricted
              - external:
                  cluster: default/shop/80/auth
                  protocol:
                    http:
                      path_prefix: null
                      host: auth.example.com
                      set_headers:
                      - - x-site
                        - shop
                      - - x-original-uri
                        - template: $(uri)
                      describes_request: true
                      response_headers: []
                  requestHeaders:
                  - accept
                  - authorization
                  - cookie
                  - proxy-authorization
                  - user-agent
                  - x-requested-with
                  maxBodyBytes: 0
                  signInUrl: /start?rd=
                  signsInWithPath: true
              exemptClients:
              - 192.0.2.0/24
          protectionSets:
          - level: route
            name: default/shop/a79c1c926a7004c8
        action:
          forward:
            backends:
            - cluster: default/shop/80
              weight: 1
            hostRewrite: shop.internal:8080
            retry:
              attempts: 1
              codes: []
              methods:
              - GET
  filterSets:
    default/shop on *:80 as errors:
      errors:
        policy: default/shop
        items:
        - codes:
          - 404
          content:
            page:
              cluster: default/shop/80
              path: /
              headers: []
              setsStatus: true
    default/shop on *:80 as limit:
      rateLimit:
        policy: default/shop
        scope: Match
        requests: 10
        burst: 10
        period: 1000
        status: 503
    default/shop/a79c1c926a7004c8 on *:80 as route:
      protection:
        guards:
        - methods:
          - basic:
              users: '[redacted]'
              user_header: null
              realm: Restricted
          - external:
              cluster: default/shop/80/auth
              protocol:
                http:
                  path_prefix: null
                  host: auth.example.com
                  set_headers:
                  - - x-site
                    - shop
                  - - x-original-uri
                    - template: $(uri)
                  describes_request: true
                  response_headers: []
              requestHeaders:
              - accept
              - authorization
              - cookie
              - proxy-authorization
              - user-agent
              - x-requested-with
              maxBodyBytes: 0
              signInUrl: /start?rd=
              signsInWithPath: true
          exemptClients:
          - 192.0.2.0/24
  clusters:
    default/shop/80:
      protocol: http2
      options:
        loadBalancer:
          hash: uri
    default/shop/80/auth:
      protocol: http2
      options:
        loadBalancer:
          hash: uri
        authService: true
  endpoints:
    default/shop/80: {}
    default/shop/80/auth: {}
