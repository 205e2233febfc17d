# A route to hosts outside the cluster. The chart needs enableBackends: true.
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: legacy
spec:
  parentRefs: [{name: edge}]
  hostnames: [legacy.example.com]
  rules:
  - backendRefs: [{group: gatewright.dev, kind: Backend, name: legacy}]
---
apiVersion: gatewright.dev/v1alpha1
kind: Backend
metadata:
  name: legacy
spec:
  appProtocol: kubernetes.io/ws
  endpoints:
  - {host: 192.0.2.10, port: 8080}
  - {host: legacy.example.net, port: 8080}
---
apiVersion: gatewright.dev/v1alpha1
kind: BackendConfigPolicy
metadata:
  name: legacy
spec:
  targetRefs:
  - {group: gatewright.dev, kind: Backend, name: legacy}
  loadBalancer: {algorithm: LeastRequest, slowStart: 30s}
