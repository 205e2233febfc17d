# A listener's filters come before its routes. One that is broken answers 500, and one that is unknown is refused.
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: edge}
spec:
  gatewayClassName: gatewright
  listeners:
  - name: asks
    protocol: HTTP
    port: 80
    filters:
      requests:
      - type: ExternalAuth
        externalAuth: {protocol: HTTP, backendRef: {name: app, port: 80}, http: {allowedResponseHeaders: [x-tenant]}}
  - name: broken
    protocol: HTTP
    port: 80
    hostname: broken.example.com
    filters:
      requests:
      - type: ExtensionRef
        extensionRef: {group: gatewright.dev, kind: GatewayExtension, name: missing}
  - name: unknown
    protocol: HTTP
    port: 80
    hostname: unknown.example.com
    filters:
      requests:
      - type: ExtensionRef
        extensionRef: {group: example.com, kind: Other, name: other}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: app}
spec:
  parentRefs: [{name: edge, sectionName: asks}]
  rules:
  - matches: [{headers: [{name: x-tenant, value: retail}]}]
    backendRefs: [{name: app, port: 80}]
---
apiVersion: v1
kind: Service
metadata: {name: app}
spec:
  ports: [{port: 80}]
