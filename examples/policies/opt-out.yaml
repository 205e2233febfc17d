# The Gateway is for the office alone. One route is public, with a limit for each tenant.
apiVersion: gatewright.dev/v1alpha1
kind: TrafficPolicy
metadata:
  name: office
spec:
  targetRefs:
  - {group: gateway.networking.k8s.io, kind: Gateway, name: edge}
  authorization:
    rules: [{action: Allow, clientCIDRs: [192.0.2.0/24]}]
  exemptions: {optOut: true}
---
apiVersion: gatewright.dev/v1alpha1
kind: TrafficPolicy
metadata:
  name: public
spec:
  targetRefs:
  - {group: gateway.networking.k8s.io, kind: HTTPRoute, name: shop}
  optOutOfInheritedProtection: true
  localRateLimit: {requests: 100, period: 1m, by: Header, header: x-tenant}
