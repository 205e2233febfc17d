# One route is over its own budget, the newest is over its namespace's, and a policy is too large
# to inherit. The protected route closes.
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata: {name: small}
spec:
  controllerName: gatewright.dev/gateway-controller
  parametersRef: {group: gatewright.dev, kind: GatewayParameters, namespace: default, name: small}
---
apiVersion: gatewright.dev/v1alpha1
kind: GatewayParameters
metadata: {name: small}
spec:
  budgets: {route: 64Ki, namespace: 80Ki, inherited: 1Ki}
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: edge}
spec:
  gatewayClassName: small
  listeners: [{name: http, protocol: HTTP, port: 80}]
---
apiVersion: gatewright.dev/v1alpha1
kind: TrafficPolicy
metadata: {name: headers}
spec:
  targetRefs: [{group: gateway.networking.k8s.io, kind: Gateway, name: edge}]
  responseHeaders: {remove: [x-one, x-two]}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec: {ports: [{port: 80}]}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: large, creationTimestamp: "2024-01-01T00:00:00Z"}
spec:
  parentRefs: [{name: edge}]
  hostnames: [large.test]
  rules:
  - matches: [{path: {type: RegularExpression, value: "/[a-z]{1000}"}}]
    backendRefs: [{name: web, port: 80}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: old, creationTimestamp: "2025-01-01T00:00:00Z"}
spec:
  parentRefs: [{name: edge}]
  hostnames: [app.test]
  rules: [{backendRefs: [{name: web, port: 80}]}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: new, creationTimestamp: "2026-01-01T00:00:00Z"}
spec:
  parentRefs: [{name: edge}]
  hostnames: [app.test]
  rules:
  - matches: [{path: {value: /admin}}]
    backendRefs: [{name: web, port: 80}]
---
apiVersion: gatewright.dev/v1alpha1
kind: TrafficPolicy
metadata: {name: protection}
spec:
  targetRefs: [{group: gateway.networking.k8s.io, kind: HTTPRoute, name: new}]
  csrf: {}
