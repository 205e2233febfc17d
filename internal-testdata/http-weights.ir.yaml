default/edge:
  listeners:
    tcp-80:
      http: {}
  hosts:
    '*:80':
      rules:
      - origin:
          route: HTTPRoute default/split
          rule: 1
        matcher:
          path:
            prefix: /nobody
        action:
          respond:
            status: 500
      - origin:
          route: HTTPRoute default/split
          rule: 0
        matcher:
          path:
            prefix: /split
        action:
          forward:
            backends:
            - cluster: default/app/80
              weight: 3
            - cluster: null
              weight: 1
            - cluster: default/app/81
              weight: 0
  clusters:
    default/app/80:
      protocol: http1
    default/app/81:
      protocol: http1
  endpoints:
    default/app/80: {}
    default/app/81: {}
