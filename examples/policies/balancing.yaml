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
  healthCheck: {path: /healthz}
  outlierDetection: {consecutiveErrors: 3}
  circuitBreaker: {maxRequests: 500}
  connectTimeout: 1s
  idleTimeout: 50s
  tcpKeepalive: {idle: 60s}
  proxyProtocol: V2
