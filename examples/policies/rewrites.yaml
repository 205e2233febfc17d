# Paths, headers, CORS and compression.
apiVersion: gatewright.dev/v1alpha1
kind: TrafficPolicy
metadata:
  name: rewrites
spec:
  targetRefs:
  - {group: gateway.networking.k8s.io, kind: HTTPRoute, name: shop}
  pathRewrite: {pattern: '^/v1/(.*)', substitution: '/api/\1'}
  requestHeaders:
    set: [{name: x-site, value: shop}]
    add: [{name: via, value: 1.1 edge}]
    remove: [x-debug]
  responseHeaders:
    set: [{name: strict-transport-security, value: max-age=31536000}]
    add: [{name: vary, value: accept-language}]
    remove: [x-powered-by]
  cors:
    allowOrigins: ["https://*.example.com"]
    allowMethods: [GET, PUT]
    allowHeaders: [x-cart]
    exposeHeaders: [x-total]
    allowCredentials: true
    maxAge: 600
  compression: {algorithms: [Gzip], minSize: 2Ki}
  hostRewrite: shop.internal:8080
---
# Sends /docs/PAGE to https://docs.example.com/v2/PAGE.html.
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: docs
spec:
  parentRefs: [{name: edge}]
  rules:
  - matches: [{path: {value: /docs}}]
    filters:
    - type: RequestRedirect
      requestRedirect: {scheme: https, hostname: docs.example.com}
---
apiVersion: gatewright.dev/v1alpha1
kind: TrafficPolicy
metadata:
  name: docs
spec:
  targetRefs:
  - {group: gateway.networking.k8s.io, kind: HTTPRoute, name: docs}
  redirectPath: {pattern: '^/docs/(.+)', substitution: '/v2/\1.html'}
