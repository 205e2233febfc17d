# Ten requests a second for each client on each proxy, and a shared limit for each user.
apiVersion: gatewright.dev/v1alpha1
kind: TrafficPolicy
metadata:
  name: rate-limits
spec:
  targetRefs:
  - {group: gateway.networking.k8s.io, kind: HTTPRoute, name: shop}
  localRateLimit: {requests: 10, burst: 20, scope: Policy, by: ClientIP}
  globalRateLimit:
    extensionRef: {name: limiter}
    descriptors:
    - entries:
      - {type: Constant, key: app, value: shop}
      - {type: Header, key: user, header: x-user}
---
apiVersion: gatewright.dev/v1alpha1
kind: GatewayExtension
metadata:
  name: limiter
spec:
  rateLimit:
    backendRef: {name: limiter, port: 8081}
    domain: edge
    timeout: 100ms
    failOpen: true
---
apiVersion: v1
kind: Service
metadata:
  name: limiter
spec:
  ports: [{name: main, port: 8081}]
