# oauth2-proxy decides on each request. Its 401 sends the browser to sign in.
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
    signInParameter: rd
    signInValue: URL
---
apiVersion: v1
kind: Service
metadata:
  name: auth
spec:
  ports: [{name: main, port: 4180}]
