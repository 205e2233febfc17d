# A ListenerSet must be let in, and loses a conflict to the Gateway.
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: edge}
spec:
  gatewayClassName: gatewright
  allowedListeners: {namespaces: {from: Same}}
  listeners: [{name: http, protocol: HTTP, port: 80, hostname: a.example.com}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: ListenerSet
metadata: {name: team}
spec:
  parentRef: {name: edge}
  listeners:
  - {name: taken, protocol: HTTP, port: 80, hostname: a.example.com}
  - {name: own, protocol: HTTP, port: 80, hostname: b.example.com}
---
apiVersion: gateway.networking.k8s.io/v1
kind: ListenerSet
metadata: {name: stranger, namespace: shop}
spec:
  parentRef: {name: edge, namespace: default}
  listeners: [{name: http, protocol: HTTP, port: 81}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: app}
spec:
  parentRefs: [{kind: ListenerSet, name: team}]
