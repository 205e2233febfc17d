default/edge:
  listeners:
    tcp-8080:
      http: {}
  hosts:
    '*:8080':
      rules: []
    legacy.example.com:8080:
      rules:
      - origin:
          route: HTTPRoute default/legacy
          rule: 0
        matcher:
          path:
            prefix: /
        action:
          forward:
            backends:
            - cluster: Backend/default/legacy
              weight: 1
            websocket: true
  clusters:
    Backend/default/legacy:
      protocol: http1
      options:
        loadBalancer:
          leastRequest:
            slow_start: 30000
  endpoints:
    Backend/default/legacy:
      192.0.2.10:8080: {}
