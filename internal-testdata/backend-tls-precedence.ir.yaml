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
            - cluster: default/app/443
              weight: 1
            - cluster: default/app/444
              weight: 1
  clusters:
    default/app/443:
      protocol: http1
      tls:
        serverName: older.example.com
        trust: system
        subjectAltNames:
        - dns: older.example.com
    default/app/444:
      protocol: http1
      tls:
        serverName: port.example.com
        trust: system
        subjectAltNames:
        - dns: port.example.com
  endpoints:
    default/app/443: {}
    default/app/444: {}
