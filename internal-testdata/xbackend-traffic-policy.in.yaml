# A retry budget replaces maxRetries, and a rule's session the backend's. Each loser is told.
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: edge}
spec:
  gatewayClassName: gatewright
  listeners: [{name: http, protocol: HTTP, port: 80}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: shop}
spec:
  parentRefs: [{name: edge}]
  rules:
  - backendRefs: [{name: shop, port: 80}]
  - matches: [{path: {value: /cart}}]
    backendRefs: [{name: shop, port: 80}]
    sessionPersistence: {cookie: {name: cart}}
---
apiVersion: v1
kind: Service
metadata: {name: shop}
spec:
  ports: [{port: 80}]
---
apiVersion: gateway.networking.x-k8s.io/v1alpha1
kind: XBackendTrafficPolicy
metadata: {name: shop}
spec:
  targetRefs: [{group: "", kind: Service, name: shop}]
  retryConstraint:
    budget: {percent: 10}
    minRetryRate: {count: 30, interval: 10s}
  sessionPersistence: {type: Header, header: {name: x-session}}
---
apiVersion: gatewright.dev/v1alpha1
kind: BackendConfigPolicy
metadata: {name: shop}
spec:
  targetRefs: [{group: "", kind: Service, name: shop}]
  circuitBreaker: {maxRetries: 5}
