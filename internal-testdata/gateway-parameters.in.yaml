# Invalid parameters are reported on both objects, and the Gateway's config goes on.
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: edge}
spec:
  gatewayClassName: gatewright
  infrastructure: {parametersRef: {group: gatewright.dev, kind: GatewayParameters, name: bad}}
  listeners: [{name: http, protocol: HTTP, port: 80}]
---
apiVersion: gatewright.dev/v1alpha1
kind: GatewayParameters
metadata: {name: bad}
spec:
  replicas: -1
---
apiVersion: gatewright.dev/v1alpha1
kind: GatewayParameters
metadata: {name: unused}
spec:
  replicas: 2
