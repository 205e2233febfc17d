# Cookie affinity, health checks and limits for a Service.
apiVersion: gatewright.dev/v1alpha1
kind: BackendConfigPolicy
metadata:
  name: balancing
spec:
  targetRefs:
  - {group: "", kind: Service, name: shop}
  loadBalancer:
    algorithm: ConsistentHash
    hashOn: {type: Cookie, name: shop-affinity, lifetime: 1h}
  preferSameZone: true
  healthCheck:
    type: HTTP
    path: /healthz
    interval: 10s
    timeout: 2s
    healthyThreshold: 2
    unhealthyThreshold: 4
  outlierDetection: {consecutiveErrors: 3, baseEjectionTime: 1m, maxEjectionPercent: 30}
  circuitBreaker: {maxConnections: 400, maxPendingRequests: 100, maxRequests: 500, maxRetries: 20}
  connectTimeout: 1s
  idleTimeout: 50s
  tcpKeepalive: {idle: 60s, interval: 10s, probes: 3}
  proxyProtocol: V2
