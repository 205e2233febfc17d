# A maintenance page while the shop has no pods, a redirect for what is gone, and a backend's pages
# for the other errors.
apiVersion: gatewright.dev/v1alpha1
kind: TrafficPolicy
metadata:
  name: error-pages
spec:
  targetRefs:
  - {group: gateway.networking.k8s.io, kind: Gateway, name: edge}
  errorResponses:
  - codes: [503]
    source: Proxy
    contentType: text/html; charset=utf-8
    body: <h1>Back soon</h1>
  - {codes: [410], statusCode: 301, redirectURL: /catalogue}
  - codes: [404, 500, 502, 504]
    page:
      backendRef: {name: pages, port: 80}
      path: /error
      setsStatus: true
      headers: [{name: x-site, value: shop}]
---
apiVersion: v1
kind: Service
metadata:
  name: pages
spec:
  ports: [{name: main, port: 80}]
