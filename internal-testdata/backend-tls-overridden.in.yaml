# A policy for the Service that loses its only port in use is overridden, which is no fault.
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: edge}
spec:
  gatewayClassName: gatewright
  listeners: [{name: http, protocol: HTTP, port: 80}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: shop}
spec:
  parentRefs: [{name: edge}]
  rules: [{backendRefs: [{name: shop, port: 443}]}]
---
apiVersion: v1
kind: Service
metadata: {name: shop}
spec:
  ports: [{name: https, port: 443}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: BackendTLSPolicy
metadata: {name: service}
spec:
  targetRefs: [{group: "", kind: Service, name: shop}]
  validation: {hostname: service.example.com, wellKnownCACertificates: System}
---
apiVersion: gateway.networking.k8s.io/v1
kind: BackendTLSPolicy
metadata: {name: port}
spec:
  targetRefs: [{group: "", kind: Service, name: shop, sectionName: https}]
  validation: {hostname: port.example.com, wellKnownCACertificates: System}
