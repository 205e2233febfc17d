# Until its provider has been looked up, a login answers 500.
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
  name: login
spec:
  targetRefs:
  - {group: gateway.networking.k8s.io, kind: HTTPRoute, name: shop}
  oidc:
    extensionRef: {name: sso}
    claimsToHeaders: [{claim: email, header: x-email}]
  csrf: {}
---
apiVersion: gatewright.dev/v1alpha1
kind: GatewayExtension
metadata:
  name: sso
spec:
  oidc:
    issuer: https://id.example.com
    clientID: shop
    clientSecretRef: {name: sso-client}
    scopes: [email, offline_access]
---
apiVersion: v1
kind: Secret
metadata:
  name: sso-client
stringData:
  client-secret: replace-this-secret
