# The oldest XTelemetryPolicy sets a Gateway's tracing, over a ListenerPolicy's.
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: edge}
spec:
  gatewayClassName: gatewright
  listeners: [{name: http, protocol: HTTP, port: 80}]
---
apiVersion: gateway.networking.x-k8s.io/v1alpha1
kind: XTelemetryPolicy
metadata: {name: older, creationTimestamp: "2026-01-01T00:00:00Z"}
spec:
  targetRefs: [{group: gateway.networking.k8s.io, kind: Gateway, name: edge}]
  tracing:
    mode: Enabled
    provider:
      backendRef: {name: collector, port: 4317}
      headers: [{name: x-scope-orgid, value: retail}]
    samplingRate: {numerator: 1, denominator: 1000}
    parentBasedSampling: {mode: Disabled}
    spanName: edge
    attributes: [{name: tenant, sourceType: Header, headerName: x-tenant}]
---
apiVersion: gateway.networking.x-k8s.io/v1alpha1
kind: XTelemetryPolicy
metadata: {name: newer, creationTimestamp: "2026-02-01T00:00:00Z"}
spec:
  targetRefs: [{group: gateway.networking.k8s.io, kind: Gateway, name: edge}]
  tracing: {mode: Disabled}
---
apiVersion: gatewright.dev/v1alpha1
kind: ListenerPolicy
metadata: {name: own}
spec:
  targetRefs: [{group: gateway.networking.k8s.io, kind: Gateway, name: edge}]
  tracing: {backendRef: {name: collector, port: 4317}}
---
apiVersion: v1
kind: Service
metadata: {name: collector}
spec:
  ports: [{port: 4317}]
