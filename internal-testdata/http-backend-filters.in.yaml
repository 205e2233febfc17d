# Backends with filters that only a route can carry get a route each, for their share.
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: edge}
spec:
  gatewayClassName: gatewright
  listeners: [{name: http, protocol: HTTP, port: 80}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: app}
spec:
  parentRefs: [{name: edge}]
  rules:
  - backendRefs:
    - {name: app, port: 80, weight: 3}
    - name: app
      port: 81
      filters:
      - {type: URLRewrite, urlRewrite: {path: {type: ReplacePrefixMatch, replacePrefixMatch: /v2}}}
      - {type: RequestMirror, requestMirror: {percent: 10, backendRef: {name: app, port: 80}}}
---
apiVersion: v1
kind: Service
metadata: {name: app}
spec:
  ports: [{name: old, port: 80}, {name: new, port: 81}]
