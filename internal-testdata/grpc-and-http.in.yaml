# Of an HTTPRoute and a GRPCRoute whose hostnames meet, only the older is accepted.
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: edge}
spec:
  gatewayClassName: gatewright
  listeners: [{name: http, protocol: HTTP, port: 80}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: older, creationTimestamp: "2020-01-01T00:00:00Z"}
spec:
  parentRefs: [{name: edge}]
  hostnames: [a.example.com]
---
apiVersion: gateway.networking.k8s.io/v1
kind: GRPCRoute
metadata: {name: newer, creationTimestamp: "2021-01-01T00:00:00Z"}
spec:
  parentRefs: [{name: edge}]
  hostnames: [a.example.com]
  rules: [{}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: GRPCRoute
metadata: {name: older, creationTimestamp: "2020-01-01T00:00:00Z"}
spec:
  parentRefs: [{name: edge}]
  hostnames: [b.example.org]
  rules: [{}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: newer, creationTimestamp: "2021-01-01T00:00:00Z"}
spec:
  parentRefs: [{name: edge}]
  hostnames: ["*.example.org"]
