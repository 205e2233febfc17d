# Header changes on a rule and on a backend. A value is text, even with a % in it.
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
  - filters:
    - type: RequestHeaderModifier
      requestHeaderModifier:
        set: [{name: X-Set, value: "%START_TIME%"}, {name: x-set, value: ignored}]
        add: [{name: X-Add, value: b}]
        remove: [X-Remove]
    - {type: ResponseHeaderModifier, responseHeaderModifier: {remove: [Server]}}
    backendRefs:
    - name: app
      port: 80
      filters:
      - {type: RequestHeaderModifier, requestHeaderModifier: {set: [{name: X-Backend, value: app}]}}
      - {type: URLRewrite, urlRewrite: {hostname: app.internal}}
---
apiVersion: v1
kind: Service
metadata: {name: app}
spec:
  ports: [{port: 80}]
