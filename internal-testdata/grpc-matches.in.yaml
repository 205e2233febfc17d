# The longest service wins, then the longest method, then the most headers.
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: edge}
spec:
  gatewayClassName: gatewright
  listeners: [{name: http, protocol: HTTP, port: 80}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: GRPCRoute
metadata: {name: app}
spec:
  parentRefs: [{name: edge}]
  rules:
  - matches:
    - method: {method: Get}
    - method: {service: shop.Cart}
    - {method: {service: shop.Cart}, headers: [{name: env, value: test}]}
    - method: {service: shop.Cart, method: Add}
    - method: {type: RegularExpression, service: "^a|b$"}
    backendRefs: [{name: app, port: 80}]
  - backendRefs: [{name: missing, port: 80}]
---
apiVersion: v1
kind: Service
metadata: {name: app}
spec:
  ports: [{port: 80}]
