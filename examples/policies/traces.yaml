# One new trace in twenty, and half of those that callers sample, with attributes of our choosing.
apiVersion: gateway.networking.x-k8s.io/v1alpha1
kind: XTelemetryPolicy
metadata:
  name: traces
spec:
  targetRefs:
  - {group: gateway.networking.k8s.io, kind: Gateway, name: edge}
  tracing:
    mode: Enabled
    provider:
      backendRef: {name: collector, port: 4317}
      headers: [{name: x-scope-orgid, value: retail}]
    samplingRate: {numerator: 5}
    parentBasedSampling: {mode: Enabled, samplingRate: {numerator: 50}}
    serviceName: shop-edge
    attributes:
    - {name: tenant, sourceType: Header, headerName: x-tenant}
    - {name: region, sourceType: Literal, literalValue: north}
    - {name: url.path, sourceType: Attribute, attributeKey: url.path}
---
apiVersion: v1
kind: Service
metadata:
  name: collector
spec:
  ports: [{name: otlp, port: 4317}]
