# Old clients behind one proxy of yours: TLS 1.2, HTTP/1 and paths as they were sent.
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
kind: ListenerPolicy
metadata:
  name: old-clients
spec:
  targetRefs:
  - {group: gateway.networking.k8s.io, kind: Gateway, name: edge, sectionName: http}
  clientIP: {trustedHops: 1}
  tls:
    maxVersion: "1.2"
    ciphers: [ECDHE-RSA-AES128-GCM-SHA256, ECDHE-RSA-AES128-SHA]
    alpn: [http/1.1]
  # A crafted path can now slip past a prefix rule, so protect whole hostnames.
  path: {normalize: false, mergeSlashes: false}
