# A service decides on each request. Its 401 sends the browser to sign in.
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  name: edge
spec:
  gatewayClassName: gatewright
  listeners:
  - {name: http, protocol: HTTP, port: 8080}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: shop
spec:
  parentRefs: [{name: edge}]
  hostnames: [shop.example.com]
  rules:
  - name: all
    backendRefs: [{name: shop, port: 80}]
---
apiVersion: v1
kind: Service
metadata:
  name: shop
spec:
  ports: [{name: main, port: 80}]
---
apiVersion: gatewright.dev/v1alpha1
kind: TrafficPolicy
metadata:
  name: external-auth
spec:
  targetRefs:
  - {group: gateway.networking.k8s.io, kind: HTTPRoute, name: shop}
  externalAuth:
    extensionRef: {name: auth}
  csrf: {additionalOrigins: ["https://pay.example.com"]}
---
apiVersion: gatewright.dev/v1alpha1
kind: GatewayExtension
metadata:
  name: auth
spec:
  externalAuth:
    protocol: HTTP
    backendRef: {name: auth, port: 4180}
    path: /oauth2/auth
    method: GET
    host: sso.example.com
    setHeaders:
    - {name: x-auth-request-redirect, template: $(uri)}
    - {name: x-app, value: shop}
    allowAny2xx: true
    responseHeaders: [x-auth-request-email]
    signInURL: https://sso.example.com/oauth2/start
    signInParameter: next
    signInValue: Path
---
apiVersion: v1
kind: Service
metadata:
  name: auth
spec:
  ports: [{name: main, port: 4180}]
