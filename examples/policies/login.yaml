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
    callbackPath: /oauth2/callback
    logoutPath: /logout
    forwardAccessToken: true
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
    # Leave this out if a public authority vouches for the provider.
    caCertificateRef: {name: company-ca}
---
apiVersion: v1
kind: Secret
metadata:
  name: sso-client
stringData:
  client-secret: replace-this-secret
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: company-ca
data:
  # Replace this with your own authority's certificate.
  ca.crt: |
    -----BEGIN CERTIFICATE-----
    MIIBhzCCAS6gAwIBAgIUQSjRVYNiEb6Q+vjoIwf4sUgx3tUwCgYIKoZIzj0EAwIw
    FjEUMBIGA1UEAwwLZXhhbXBsZS5jb20wIBcNMjYxMjI1MTI0MTQzWhgPMjEyNjEy
    MDExMjQxNDNaMBYxFDASBgNVBAMMC2V4YW1wbGUuY29tMFkwEwYHKoZIzj0CAQYI
    KoZIzj0DAQcDQgAEyqc7TCTa/HxGVQ+ko0hXBQUcunpoCVZ+FSAnFbynFrrQ0z+u
    frn9PsNivIpvj/HgjTfFHJxVucV+XYsfy6wlaKNYMFYwJQYDVR0RBB4wHIILZXhh
    bXBsZS5jb22CDSouZXhhbXBsZS5jb20wDgYDVR0PAQH/BAQDAgeAMB0GA1UdDgQW
    BBT46xmcYh8c1+FGWs9oUJIJB3UWIDAKBggqhkjOPQQDAgNHADBEAiBbSCA7JszQ
    ThzYqlbyKzt/kKPgclcUFSCYyvgPSsLOUgIgeme6rCtYDG4UFjy+TliKwLnlgF9a
    PeFkRXynJneYb3M=
    -----END CERTIFICATE-----
