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
    remove: [x-debug]
  responseHeaders:
    set: [{name: strict-transport-security, value: max-age=31536000}]
  cors:
    allowOrigins: ["https://*.example.com"]
    allowMethods: [GET, PUT]
  compression: {algorithms: [Gzip]}
