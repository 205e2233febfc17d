# Exact paths, then regexes, then the longest prefix, method, headers and query; then the older
# route.
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: edge}
spec:
  gatewayClassName: gatewright
  listeners: [{name: http, protocol: HTTP, port: 80}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: a-newer, creationTimestamp: "2021-01-01T00:00:00Z"}
spec:
  parentRefs: [{name: edge}]
  rules:
  - matches:
    - path: {value: /api/}
    - path: {value: /api/v1}
    - {path: {value: /api}, queryParams: [{name: q, type: RegularExpression, value: "[0-9]+"}]}
    - {path: {value: /api}, headers: [{name: X-Env, value: test}, {name: x-env, value: ignored}]}
    - {path: {value: /api}, method: POST}
    - path: {type: RegularExpression, value: "/v[0-9]+"}
    - path: {type: Exact, value: /a}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: b-older, creationTimestamp: "2020-01-01T00:00:00Z"}
spec:
  parentRefs: [{name: edge}]
  rules: [{name: fallback, matches: [{path: {value: /api}}]}]
