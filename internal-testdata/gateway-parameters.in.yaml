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
---
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata: {name: tuned}
spec:
  controllerName: gatewright.dev/gateway-controller
  parametersRef: {group: gatewright.dev, kind: GatewayParameters, namespace: default, name: of-a-class}
---
apiVersion: gatewright.dev/v1alpha1
kind: GatewayParameters
metadata: {name: of-a-class}
spec:
  replicas: 3
