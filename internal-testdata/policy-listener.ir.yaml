default/edge:
  listeners:
    tcp-8080:
      http:
        clientIP:
          trustedNetworks:
          - 192.0.2.0/24
        proxyProtocol: true
        tls.minVersion: '1.3'
        http1.allowHTTP10: true
        http2.maxConcurrentStreams: 50
        http2.streamWindowSize: 131072
        http2.connectionWindowSize: 2097152
        headers.maxSize: 16384
        headers.maxCount: 50
        headers.underscores: Drop
        timeouts.requestHeaders: 10000
        timeouts.streamIdle: 60000
        timeouts.connectionIdle: 600000
        path.escapedSlashes: Keep
        maxConnections: 10000
        accessLog.stdout: false
        accessLog.otlp: default/collector/4317/h2
        tracing:
          cluster: default/collector/4317/h2
          percent: 5
          serviceName: edge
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
    default/collector/4317/h2:
      protocol: http2
    default/shop/80:
      protocol: http1
  endpoints:
    default/collector/4317/h2: {}
    default/shop/80: {}
