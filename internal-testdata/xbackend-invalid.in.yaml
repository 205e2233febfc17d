# Each XBackend that cannot be used says why. One of v1.6's shape says it where that CRD has its status.
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: edge}
spec:
  gatewayClassName: gatewright
  listeners: [{name: http, protocol: HTTP, port: 80}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: app}
spec:
  parentRefs: [{name: edge}]
  rules:
  - backendRefs:
    - {group: gateway.networking.x-k8s.io, kind: XBackend, name: ungranted, namespace: other}
    - {group: gateway.networking.x-k8s.io, kind: XBackend, name: older}
    - {group: gateway.networking.x-k8s.io, kind: XBackend, name: inside}
---
apiVersion: gateway.networking.x-k8s.io/v1alpha1
kind: XBackend
metadata: {name: older}
spec:
  type: ExternalHostname
  externalHostname: {hostname: pay.example.com}
  port: {port: 443}
---
apiVersion: gateway.networking.x-k8s.io/v1alpha1
kind: XBackend
metadata: {name: inside}
spec:
  type: ExternalHostname
  externalHostname: {hostname: db.other.svc.cluster.local}
  port: {number: 80}
