# Timeouts, retries, a body limit and injected faults.
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  name: edge
spec:
  gatewayClassName: gatewright
  listeners:
  - {name: http, protocol: HTTP, port: 8080}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: shop
spec:
  parentRefs: [{name: edge}]
  hostnames: [shop.example.com]
  rules:
  - name: all
    backendRefs: [{name: shop, port: 80}]
---
apiVersion: v1
kind: Service
metadata:
  name: shop
spec:
  ports: [{name: main, port: 80}]
---
apiVersion: gatewright.dev/v1alpha1
kind: TrafficPolicy
metadata:
  name: resilience
spec:
  targetRefs:
  - {group: gateway.networking.k8s.io, kind: HTTPRoute, name: shop}
  timeouts: {request: 30s, idle: 10s}
  retry: {attempts: 2, codes: [502, 503], backoff: 50ms, perTryTimeout: 5s}
  maxRequestBodySize: 10Mi
  faultInjection:
    delay: {duration: 2s, percent: 1}
    abort: {statusCode: 503, percent: 1}
