# TLS hostnames have owners too: one is listed, and one is claimed by a route.
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: edge}
spec:
  gatewayClassName: gatewright
  allowedListeners: {namespaces: {from: All}}
  listeners:
  - {name: tls, protocol: TLS, port: 443, tls: {mode: Passthrough}, allowedRoutes: {namespaces: {from: All}}}
---
apiVersion: gatewright.dev/v1alpha1
kind: ListenerPolicy
metadata: {name: hostnames}
spec:
  targetRefs: [{group: gateway.networking.k8s.io, kind: Gateway, name: edge}]
  hostnameOwnership:
    owners: [{hostnames: [listed.example.com], namespaces: [shop]}]
    unlisted: FirstClaim
---
apiVersion: gateway.networking.k8s.io/v1
kind: TLSRoute
metadata: {namespace: shop, name: first, creationTimestamp: "2020-01-01T00:00:00Z"}
spec:
  parentRefs: [{namespace: default, name: edge}]
  hostnames: [claimed.example.org]
  rules: [{backendRefs: [{name: shop, port: 443}]}]
---
# It keeps the wildcard, but for the listed name under it.
apiVersion: gateway.networking.k8s.io/v1
kind: TLSRoute
metadata: {namespace: other, name: second, creationTimestamp: "2021-01-01T00:00:00Z"}
spec:
  parentRefs: [{namespace: default, name: edge}]
  hostnames: [claimed.example.org, "*.example.com"]
  rules: [{backendRefs: [{name: other, port: 443}]}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: ListenerSet
metadata: {namespace: other, name: narrower, creationTimestamp: "2021-01-01T00:00:00Z"}
spec:
  parentRef: {namespace: default, name: edge}
  listeners:
  - {name: exact, protocol: TLS, port: 443, hostname: listed.example.com, tls: {mode: Passthrough}}
  - {name: wildcard, protocol: TLS, port: 443, hostname: "*.example.org", tls: {mode: Passthrough}}
