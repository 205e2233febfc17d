# Sessions by cookie and by header, in the shapes of v1.6 and v1.7. One with no name gets its own.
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
  - matches: [{path: {value: /cookie}}]
    sessionPersistence: {absoluteTimeout: 1h, cookieConfig: {lifetimeType: Permanent}}
    backendRefs: [{name: app, port: 80}]
  - matches: [{path: {value: /header}}]
    sessionPersistence: {type: Header, sessionName: X-Session}
    backendRefs: [{name: app, port: 80}]
  - matches: [{path: {value: /shop}}]
    sessionPersistence: {cookie: {name: cart, path: /shop/cart}}
    backendRefs: [{name: app, port: 80}]
---
apiVersion: v1
kind: Service
metadata: {name: app}
spec:
  ports: [{port: 80}]
