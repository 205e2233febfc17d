# Paths, headers, CORS and compression.
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  name: edge
spec:
  gatewayClassName: gatewright
  listeners:
  - {name: http, protocol: HTTP, port: 8080}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: shop
spec:
  parentRefs: [{name: edge}]
  hostnames: [shop.example.com]
  rules:
  - name: all
    backendRefs: [{name: shop, port: 80}]
---
apiVersion: v1
kind: Service
metadata:
  name: shop
spec:
  ports: [{name: main, port: 80}]
---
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
