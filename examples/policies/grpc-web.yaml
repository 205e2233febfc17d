# A gRPC service that browsers call from another origin, and that answers with large metadata.
apiVersion: gateway.networking.k8s.io/v1
kind: GRPCRoute
metadata:
  name: cart
spec:
  parentRefs: [{name: edge}]
  hostnames: [api.example.com]
  rules:
  - matches: [{method: {service: shop.Cart}}]
    backendRefs: [{name: shop, port: 80}]
---
apiVersion: gatewright.dev/v1alpha1
kind: TrafficPolicy
metadata:
  name: cart
spec:
  targetRefs:
  - {group: gateway.networking.k8s.io, kind: GRPCRoute, name: cart}
  grpcWeb: {enabled: true}
  cors:
    allowOrigins: [https://shop.example.com]
    allowMethods: [POST]
    allowHeaders: [content-type, x-grpc-web, x-user-agent, grpc-timeout]
    exposeHeaders: [grpc-status, grpc-message]
---
apiVersion: gatewright.dev/v1alpha1
kind: BackendConfigPolicy
metadata:
  name: cart
spec:
  targetRefs:
  - {group: "", kind: Service, name: shop}
  responseHeaders: {maxSize: 128Ki, maxCount: 200}
  httpVersion: HTTP2
