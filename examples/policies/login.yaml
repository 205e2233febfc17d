# A browser login. Register https://shop.example.com/oauth2/callback with the provider.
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
