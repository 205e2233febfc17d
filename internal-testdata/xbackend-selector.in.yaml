# An XBackend has the ready pods that match all its labels, and its own session.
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
  rules: [{backendRefs: [{group: gateway.networking.x-k8s.io, kind: XBackend, name: shop}]}]
---
apiVersion: gateway.networking.x-k8s.io/v1alpha1
kind: XBackend
metadata: {name: shop}
spec:
  type: EndpointSelector
  endpointSelector: {matchLabels: {app: shop, track: stable}}
  port: {number: 8080}
  protocol: H2C
  sessionPersistence: {cookie: {name: cart}}
---
apiVersion: v1
kind: Pod
metadata: {name: ready, labels: {app: shop, track: stable, topology.kubernetes.io/zone: north}}
status: {podIP: 192.0.2.1, conditions: [{type: Ready, status: "True"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: starting, labels: {app: shop, track: stable}}
status: {podIP: 192.0.2.2, conditions: [{type: Ready, status: "False"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: canary, labels: {app: shop, track: canary}}
status: {podIP: 192.0.2.3, conditions: [{type: Ready, status: "True"}]}
