# The fields that ingress-nginx's annotations need: the first rule has those that forward, the second
# takes its path from the policy, and the third lacks its backend and so answers 503.
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: edge}
spec:
  gatewayClassName: gatewright
  listeners: [{name: http, protocol: HTTP, port: 80}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: shop}
spec:
  parentRefs: [{name: edge}]
  hostnames: [shop.example.com]
  rules:
  - backendRefs: [{name: shop, port: 80}]
  - matches: [{path: {value: /old}}]
    filters: [{type: RequestRedirect, requestRedirect: {scheme: https}}]
  - matches: [{path: {value: /lost}}]
    backendRefs: [{name: absent, port: 80}]
---
apiVersion: gatewright.dev/v1alpha1
kind: TrafficPolicy
metadata: {name: shop}
spec:
  targetRefs: [{group: gateway.networking.k8s.io, kind: HTTPRoute, name: shop}]
  failureStatusCode: 503
  hostRewrite: shop.internal:8080
  redirectPath: {pattern: '^/old/(.*)', substitution: '/new/\1'}
  maxResponseRate: 512Ki
  retry: {attempts: 1, methods: [GET]}
  localRateLimit: {requests: 10, statusCode: 503}
  errorResponses: [{codes: [404], page: {backendRef: {name: shop, port: 80}, setsStatus: true}}]
  basicAuth: {secretRef: {name: users}, format: KeyPerUser}
  externalAuth: {extensionRef: {name: judge}}
  exemptions: {clientCIDRs: [192.0.2.0/24]}
---
apiVersion: gatewright.dev/v1alpha1
kind: GatewayExtension
metadata: {name: judge}
spec:
  externalAuth:
    protocol: HTTP
    backendRef: {name: shop, port: 80}
    host: auth.example.com
    setHeaders: [{name: x-site, value: shop}, {name: x-original-uri, template: $(uri)}]
    signInURL: /start
    signInValue: Path
---
apiVersion: v1
kind: Secret
metadata: {name: users}
stringData: {ann: '{SHA}W6ph5Mm5Pz8GgiULbPgzG37mj9g='}
---
apiVersion: gatewright.dev/v1alpha1
kind: BackendConfigPolicy
metadata: {name: shop}
spec:
  targetRefs: [{group: "", kind: Service, name: shop}]
  httpVersion: HTTP2
  loadBalancer: {algorithm: ConsistentHash, hashOn: {type: URI}}
---
apiVersion: v1
kind: Service
metadata: {name: shop}
spec: {ports: [{port: 80}]}
