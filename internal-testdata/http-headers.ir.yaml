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
          requestHeaders:
            set:
            - - x-set
              - '%START_TIME%'
            add:
            - - x-add
              - b
            remove:
            - x-remove
          responseHeaders:
            remove:
            - server
        action:
          forward:
            backends:
            - cluster: default/app/80
              weight: 1
              filters:
                requestHeaders:
                  set:
                  - - x-backend
                    - app
                hostRewrite: app.internal
  clusters:
    default/app/80:
      protocol: http1
  endpoints:
    default/app/80: {}
