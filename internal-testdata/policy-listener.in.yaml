# A Gateway behind a load balancer, with tighter limits, logs and traces.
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
  name: listener
spec:
  targetRefs:
  - {group: gateway.networking.k8s.io, kind: Gateway, name: edge}
  proxyProtocol: true
  clientIP: {trustedCIDRs: [192.0.2.0/24]}
  tls: {minVersion: "1.3"}
  http1: {allowHTTP10: true}
  http2: {maxConcurrentStreams: 50, streamWindowSize: 128Ki, connectionWindowSize: 2Mi}
  http3: {enabled: true}
  headers: {maxSize: 16Ki, maxCount: 50, underscores: Drop}
  timeouts: {requestHeaders: 10s, streamIdle: 1m, connectionIdle: 10m}
  path: {escapedSlashes: Keep}
  maxConnections: 10000
  accessLog:
    stdout: false
    otlp: {backendRef: {name: collector, port: 4317}}
  tracing:
    backendRef: {name: collector, port: 4317}
    samplingPercent: 5
    serviceName: edge
---
apiVersion: v1
kind: Service
metadata:
  name: collector
spec:
  ports: [{name: main, port: 4317}]
