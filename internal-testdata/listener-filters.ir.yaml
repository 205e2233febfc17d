default/edge:
  listeners:
    tcp-80:
      http: {}
  hosts:
    '*:80':
      listenerFilters: filters:80:*
      rules:
      - origin:
          route: HTTPRoute default/app
          rule: 0
        matcher:
          path:
            prefix: /
          headers:
          - - x-tenant
            - exact: retail
        action:
          forward:
            backends:
            - cluster: default/app/80
              weight: 1
    broken.example.com:80:
      listenerFilters: filters:80:broken.example.com
      rules: []
    unknown.example.com:80:
      rules: []
  filterSets:
    filters:80:* on *:80 as before-routing:
      beforeRouting:
      - cluster: default/app/80/auth
        protocol:
          http:
            path_prefix: null
            response_headers:
            - x-tenant
        requestHeaders: []
        maxBodyBytes: 0
  clusters:
    default/app/80:
      protocol: http1
    default/app/80/auth:
      protocol: http1
      options:
        authService: true
  endpoints:
    default/app/80: {}
    default/app/80/auth: {}
