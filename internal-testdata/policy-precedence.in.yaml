# The route's own field, then the rule's policy, then the route's, then the Gateway's.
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
  rules:
  - name: all
    timeouts: {request: 1s}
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
  name: rule
spec:
  targetRefs:
  - {group: gateway.networking.k8s.io, kind: HTTPRoute, name: shop, sectionName: all}
  timeouts: {request: 2s, idle: 2s}
---
apiVersion: gatewright.dev/v1alpha1
kind: TrafficPolicy
metadata:
  name: route
spec:
  targetRefs:
  - {group: gateway.networking.k8s.io, kind: HTTPRoute, name: shop}
  timeouts: {idle: 3s}
  maxRequestBodySize: 3
---
apiVersion: gatewright.dev/v1alpha1
kind: TrafficPolicy
metadata:
  name: gateway
spec:
  targetRefs:
  - {group: gateway.networking.k8s.io, kind: Gateway, name: edge}
  maxRequestBodySize: 4
  retry: {attempts: 4}
