# The shop's hostnames are its team's. Any other goes to the first namespace that uses it.
apiVersion: gatewright.dev/v1alpha1
kind: ListenerPolicy
metadata:
  name: hostnames
spec:
  targetRefs:
  - {group: gateway.networking.k8s.io, kind: Gateway, name: edge}
  hostnameOwnership:
    owners:
    - hostnames: [shop.example.com, "*.shop.example.com"]
      namespaces: [shop, shop-staging]
    unlisted: FirstClaim
