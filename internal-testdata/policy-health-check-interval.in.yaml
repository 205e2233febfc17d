# An interval below the floor is raised, and the policy says so.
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
kind: BackendConfigPolicy
metadata:
  name: balancing
spec:
  targetRefs:
  - {group: "", kind: Service, name: shop}
  healthCheck: {interval: 1ms}
