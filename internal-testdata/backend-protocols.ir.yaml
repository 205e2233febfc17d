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
            prefix: /h2c
        action:
          forward:
            backends:
            - cluster: default/app/81
              weight: 1
      - origin:
          route: HTTPRoute default/app
          rule: 2
        matcher:
          path:
            prefix: /wss
        action:
          respond:
            status: 500
      - origin:
          route: HTTPRoute default/app
          rule: 1
        matcher:
          path:
            prefix: /ws
        action:
          forward:
            backends:
            - cluster: default/app/82
              weight: 1
            websocket: true
  clusters:
    default/app/81:
      protocol: http2
    default/app/82:
      protocol: http1
  endpoints:
    default/app/81: {}
    default/app/82: {}
