# A bearer token, and rules on its claims, the method and the client's address.
apiVersion: gatewright.dev/v1alpha1
kind: TrafficPolicy
metadata:
  name: tokens
spec:
  targetRefs:
  - {group: gateway.networking.k8s.io, kind: HTTPRoute, name: shop}
  jwt:
    extensionRefs: [{name: issuer}]
    audiences: [shop]
    claimsToHeaders: [{claim: sub, header: x-subject}]
  authorization:
    rules:
    - {action: Deny, clientCIDRs: [192.0.2.0/24]}
    - action: Allow
      methods: [GET]
      headers: [{name: accept, values: [application/json]}]
    - action: Allow
      claims: [{name: groups, values: [staff]}]
    defaultAction: Deny
---
apiVersion: gatewright.dev/v1alpha1
kind: GatewayExtension
metadata:
  name: issuer
spec:
  jwt:
    issuer: https://id.example.com
    audiences: [shop, warehouse]
    jwks:
      # Or url: https://id.example.com/keys
      inline: |
        {"keys": [{"kty": "EC", "crv": "P-256", "x": "axfR8uEsQkf4vOblY6RA8ncDfYEt6zOg9KE5RdiYwpY", "y": "T-NC4v4af5uO5-tKfA-eFivOM1drMV7Oy7ZAaDe_UfU"}]}
