# A port's appProtocol says how to speak to it.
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
  - {matches: [{path: {value: /h2c}}], backendRefs: [{name: app, port: 81}]}
  - {matches: [{path: {value: /ws}}], backendRefs: [{name: app, port: 82}]}
  - {matches: [{path: {value: /wss}}], backendRefs: [{name: app, port: 83}]}
---
apiVersion: v1
kind: Service
metadata: {name: app}
spec:
  ports:
  - {name: h2c, port: 81, appProtocol: kubernetes.io/h2c}
  - {name: ws, port: 82, appProtocol: kubernetes.io/ws}
  - {name: wss, port: 83, appProtocol: kubernetes.io/wss}
