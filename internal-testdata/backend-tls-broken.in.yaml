# A backend whose policy or client certificate is broken answers 500.
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: edge}
spec:
  gatewayClassName: gatewright
  listeners: [{name: http, protocol: HTTP, port: 80}]
  tls: {backend: {clientCertificateRef: {name: missing}}}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: app}
spec:
  parentRefs: [{name: edge}]
  rules: [{backendRefs: [{name: no-ca, port: 80}, {name: app, port: 80}]}]
---
apiVersion: v1
kind: Service
metadata: {name: app}
spec:
  ports: [{port: 80}]
---
apiVersion: v1
kind: Service
metadata: {name: no-ca}
spec:
  ports: [{port: 80}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: BackendTLSPolicy
metadata: {name: no-ca}
spec:
  targetRefs: [{group: "", kind: Service, name: no-ca}]
  validation:
    caCertificateRefs: [{group: "", kind: ConfigMap, name: missing}]
    hostname: app.example.com
---
apiVersion: gateway.networking.k8s.io/v1
kind: BackendTLSPolicy
metadata: {name: app}
spec:
  targetRefs: [{group: "", kind: Service, name: app}]
  validation:
    wellKnownCACertificates: System
    hostname: app.example.com
