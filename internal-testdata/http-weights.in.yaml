# An invalid backend keeps its share, and one of weight 0 stays warm.
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: edge}
spec:
  gatewayClassName: gatewright
  listeners: [{name: http, protocol: HTTP, port: 80}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: split}
spec:
  parentRefs: [{name: edge}]
  rules:
  - matches: [{path: {value: /split}}]
    backendRefs:
    - {name: app, port: 80, weight: 3}
    - {name: missing, port: 80}
    - {name: app, port: 81, weight: 0}
  - matches: [{path: {value: /nobody}}]
    backendRefs: [{name: app, port: 82, weight: 0}]
---
apiVersion: v1
kind: Service
metadata: {name: app}
spec:
  ports: [{name: a, port: 80}, {name: b, port: 81}, {name: c, port: 82}]
