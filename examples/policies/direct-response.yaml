# A fixed answer, with no backend.
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: robots
spec:
  parentRefs: [{name: edge}]
  rules:
  - matches: [{path: {type: Exact, value: /robots.txt}}]
    filters:
    - type: ExtensionRef
      extensionRef: {group: gatewright.dev, kind: DirectResponse, name: robots}
---
apiVersion: gatewright.dev/v1alpha1
kind: DirectResponse
metadata:
  name: robots
spec:
  statusCode: 200
  headers: [{name: cache-control, value: max-age=3600}]
  body: |
    User-agent: *
    Disallow: /
