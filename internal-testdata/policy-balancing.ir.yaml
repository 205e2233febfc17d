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
          interval: 10000
          timeout: 2000
          healthyThreshold: 2
          unhealthyThreshold: 4
        outlierDetection:
          consecutiveErrors: 3
          baseEjectionTime: 60000
          maxEjectionPercent: 30
        circuitBreaker.maxConnections: 400
        circuitBreaker.maxPendingRequests: 100
        circuitBreaker.maxRequests: 500
        circuitBreaker.maxRetries: 20
        connectTimeout: 1000
        idleTimeout: 50000
        tcpKeepalive:
          idleSeconds: 60
          intervalSeconds: 10
          probes: 3
        proxyProtocol: V2
  endpoints:
    default/shop/80: {}
