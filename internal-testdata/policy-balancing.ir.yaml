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
        action:
          forward:
            backends:
            - cluster: default/shop/80
              weight: 1
  clusters:
    default/shop/80:
      protocol: http1
      options:
        loadBalancer:
          hash:
            cookie:
              name: shop-affinity
              lifetime: 3600000
        preferSameZone: true
        healthCheck:
          probe:
            http: /healthz
          interval: 5000
          timeout: 1000
          healthyThreshold: 1
          unhealthyThreshold: 3
        outlierDetection:
          consecutiveErrors: 3
          baseEjectionTime: 30000
          maxEjectionPercent: 50
        circuitBreaker.maxRequests: 500
        connectTimeout: 1000
        idleTimeout: 50000
        tcpKeepalive:
          idleSeconds: 60
          intervalSeconds: null
          probes: null
        proxyProtocol: V2
  endpoints:
    default/shop/80: {}
