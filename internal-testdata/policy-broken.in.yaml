# Broken protection closes its route. Any other broken policy does nothing.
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
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: other
spec:
  parentRefs: [{name: edge}]
  rules: [{backendRefs: [{name: shop, port: 80}]}]
---
apiVersion: gatewright.dev/v1alpha1
kind: TrafficPolicy
metadata:
  name: no-secret
spec:
  targetRefs:
  - {group: gateway.networking.k8s.io, kind: HTTPRoute, name: shop}
  basicAuth:
    secretRef: {name: users}
    userHeader: x-user
---
apiVersion: gatewright.dev/v1alpha1
kind: TrafficPolicy
metadata:
  name: bad-pattern
spec:
  targetRefs:
  - {group: gateway.networking.k8s.io, kind: HTTPRoute, name: other}
  pathRewrite: {pattern: '(', substitution: /}
---
apiVersion: gatewright.dev/v1alpha1
kind: TrafficPolicy
metadata:
  name: no-rule
spec:
  targetRefs:
  - {group: gateway.networking.k8s.io, kind: HTTPRoute, name: other, sectionName: absent}
  retry: {attempts: 1}
---
apiVersion: gatewright.dev/v1alpha1
kind: TrafficPolicy
metadata:
  name: unused
spec:
  targetRefs:
  - {group: gateway.networking.k8s.io, kind: HTTPRoute, name: absent}
  retry: {attempts: 1}
