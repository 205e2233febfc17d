# A password or an API key for the whole Gateway, but for ACME challenges and the office.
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
  # The password is "password". Make your own line with: htpasswd -nB NAME
  # In a cluster, a salted hash needs passwordVerifier in the Gateway's parameters.
  .htpasswd: |
    demo:$2y$05$dKYdCkPqVJCcP7GhCLZWh.ZIkA0ZFfx4MlRrGXKNdvxmdkA4q9.A.
---
apiVersion: v1
kind: Secret
metadata:
  name: api-keys
stringData:
  billing: replace-this-key
