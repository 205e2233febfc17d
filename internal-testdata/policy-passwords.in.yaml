# A password or an API key for the whole Gateway, but for ACME challenges.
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
  name: passwords
spec:
  targetRefs:
  - {group: gateway.networking.k8s.io, kind: Gateway, name: edge}
  basicAuth:
    secretRef: {name: users}
    format: Htpasswd
    key: .htpasswd
    userHeader: x-user
    realm: Shop staff
  apiKey:
    secretRef: {name: api-keys}
    header: x-key
    clientHeader: x-client
  authenticationMode: Any
  exemptions: {acmeChallenges: true, clientCIDRs: [192.0.2.0/24]}
---
apiVersion: v1
kind: Secret
metadata:
  name: users
stringData:
  # The password is "password". Make your own line with: htpasswd -ns NAME
  .htpasswd: |
    demo:{SHA}W6ph5Mm5Pz8GgiULbPgzG37mj9g=
---
apiVersion: v1
kind: Secret
metadata:
  name: api-keys
stringData:
  billing: replace-this-key
