# A service says whose request it is before it is routed, and the route goes by its answer.
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  name: tenants
spec:
  gatewayClassName: gatewright
  listeners:
  - name: http
    protocol: HTTP
    port: 8081
    filters:
      requests:
      - type: ExternalAuth
        externalAuth:
          protocol: HTTP
          backendRef: {name: accounts, port: 80}
          http: {allowedResponseHeaders: [x-tenant]}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: retail
spec:
  parentRefs: [{name: tenants}]
  rules:
  - matches: [{headers: [{name: x-tenant, value: retail}]}]
    backendRefs: [{name: shop, port: 80}]
---
apiVersion: v1
kind: Service
metadata:
  name: accounts
spec:
  ports: [{name: main, port: 80}]
