# A service checks each request's signature, so it needs the body.
apiVersion: gatewright.dev/v1alpha1
kind: TrafficPolicy
metadata:
  name: signed
spec:
  targetRefs:
  - {group: gateway.networking.k8s.io, kind: HTTPRoute, name: shop}
  externalAuth:
    extensionRef: {name: signatures}
---
apiVersion: gatewright.dev/v1alpha1
kind: GatewayExtension
metadata:
  name: signatures
spec:
  externalAuth:
    protocol: HTTP
    backendRef: {name: signatures, port: 80}
    pathPrefix: /verify
    requestHeaders: [x-signature]
    maxBodySize: 64Ki
    timeout: 2s
---
apiVersion: v1
kind: Service
metadata:
  name: signatures
spec:
  ports: [{name: main, port: 80}]
