# A host lists its own rules and then those of the wildcards, unless its own catch everything.
# A route that names both a host and its wildcard is listed there once.
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: edge}
spec:
  gatewayClassName: gatewright
  listeners: [{name: http, protocol: HTTP, port: 80}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: any}
spec:
  parentRefs: [{name: edge}]
  rules: [{matches: [{path: {type: Exact, value: /any}}]}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: wildcard}
spec:
  parentRefs: [{name: edge}]
  hostnames: ["*.example.com"]
  rules: [{matches: [{path: {value: /wildcard}}]}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: partial}
spec:
  parentRefs: [{name: edge}]
  hostnames: [a.example.com]
  rules: [{matches: [{path: {value: /a}}]}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: both}
spec:
  parentRefs: [{name: edge}]
  hostnames: [a.example.com, "*.example.com"]
  rules: [{matches: [{path: {value: /both}}]}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: whole}
spec:
  parentRefs: [{name: edge}]
  hostnames: [b.example.com]
