# A policy for a port beats one for the Service, and then the older wins.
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
  rules: [{backendRefs: [{name: app, port: 443}, {name: app, port: 444}]}]
---
apiVersion: v1
kind: Service
metadata: {name: app}
spec:
  ports: [{name: a, port: 443}, {name: b, port: 444}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: BackendTLSPolicy
metadata: {name: older, creationTimestamp: "2020-01-01T00:00:00Z"}
spec:
  targetRefs: [{group: "", kind: Service, name: app}]
  validation:
    wellKnownCACertificates: System
    hostname: older.example.com
---
apiVersion: gateway.networking.k8s.io/v1
kind: BackendTLSPolicy
metadata: {name: newer, creationTimestamp: "2021-01-01T00:00:00Z"}
spec:
  targetRefs: [{group: "", kind: Service, name: app}]
  validation:
    wellKnownCACertificates: System
    hostname: newer.example.com
---
apiVersion: gateway.networking.k8s.io/v1
kind: BackendTLSPolicy
metadata: {name: port, creationTimestamp: "2022-01-01T00:00:00Z"}
spec:
  targetRefs: [{group: "", kind: Service, name: app, sectionName: b}]
  validation:
    wellKnownCACertificates: System
    hostname: port.example.com
---
apiVersion: gateway.networking.k8s.io/v1
kind: BackendTLSPolicy
metadata: {name: typo}
spec:
  targetRefs: [{group: "", kind: Service, name: app, sectionName: c}]
  validation:
    wellKnownCACertificates: System
    hostname: typo.example.com
