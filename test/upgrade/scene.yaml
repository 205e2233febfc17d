# Every kind of ours, in use, as the last release takes it. The test adds the Secret `tls`, the
# backends `web` and `outside`, and the GatewayExtension `issuer` with its ConfigMap.
apiVersion: gatewright.dev/v1alpha1
kind: GatewayParameters
metadata: {name: pair}
spec: {replicas: 2}
---
apiVersion: gatewright.dev/v1alpha1
kind: GatewayParameters
metadata: {name: own}
spec: {selfManaged: true}
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: edge}
spec:
  gatewayClassName: gatewright
  infrastructure:
    parametersRef: {group: gatewright.dev, kind: GatewayParameters, name: pair}
  listeners:
  - {name: http, protocol: HTTP, port: 80}
  - {name: https, protocol: HTTPS, port: 443, hostname: shop.example.com, tls: {certificateRefs: [{name: tls}]}}
  - {name: tcp, protocol: TCP, port: 9000}
---
# Its proxy never rolls, so it meets both releases' controllers.
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: own}
spec:
  gatewayClassName: gatewright
  infrastructure:
    parametersRef: {group: gatewright.dev, kind: GatewayParameters, name: own}
  allowedListeners: {namespaces: {from: Same}}
  listeners: [{name: http, protocol: HTTP, port: 18480}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: ListenerSet
metadata: {name: tenant}
spec:
  parentRef: {name: own}
  listeners:
  - {name: https, protocol: HTTPS, port: 18443, hostname: shop.example.com, tls: {certificateRefs: [{name: tls}]}}
---
apiVersion: gatewright.dev/v1alpha1
kind: ListenerPolicy
metadata: {name: listener}
spec:
  targetRefs: [{group: gateway.networking.k8s.io, kind: Gateway, name: edge}]
  headers: {maxCount: 50}
  accessLog: {stdout: false}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: shop}
spec:
  parentRefs: [{name: edge}, {name: own}, {kind: ListenerSet, name: tenant}]
  hostnames: [shop.example.com]
  rules:
  - name: open
    backendRefs: [{name: web, port: 80}]
  - name: password
    matches: [{path: {value: /password}}]
    backendRefs: [{name: web, port: 80}]
  - name: token
    matches: [{path: {value: /token}}]
    backendRefs: [{name: web, port: 80}]
  - name: outside
    matches: [{path: {value: /outside}}]
    backendRefs: [{group: gatewright.dev, kind: Backend, name: outside}]
  - name: robots
    matches: [{path: {type: Exact, value: /robots.txt}}]
    filters:
    - type: ExtensionRef
      extensionRef: {group: gatewright.dev, kind: DirectResponse, name: robots}
---
apiVersion: gateway.networking.k8s.io/v1
kind: TCPRoute
metadata: {name: relay}
spec:
  parentRefs: [{name: edge, sectionName: tcp}]
  rules: [{backendRefs: [{name: web, port: 80}]}]
---
apiVersion: gatewright.dev/v1alpha1
kind: TrafficPolicy
metadata: {name: shaping}
spec:
  targetRefs: [{group: gateway.networking.k8s.io, kind: HTTPRoute, name: shop}]
  timeouts: {request: 30s}
  maxRequestBodySize: 1Mi
  localRateLimit: {requests: 100000}
  compression: {algorithms: [Gzip]}
  cors: {allowOrigins: ["https://*.example.com"]}
  responseHeaders: {set: [{name: x-site, value: shop}]}
---
apiVersion: gatewright.dev/v1alpha1
kind: TrafficPolicy
metadata: {name: password}
spec:
  targetRefs: [{group: gateway.networking.k8s.io, kind: HTTPRoute, name: shop, sectionName: password}]
  timeouts: {request: 20s}
  basicAuth: {secretRef: {name: users}, key: .htpasswd}
---
apiVersion: v1
kind: Secret
metadata: {name: users}
stringData:
  # The password is "password".
  .htpasswd: "demo:{SHA}W6ph5Mm5Pz8GgiULbPgzG37mj9g="
---
apiVersion: gatewright.dev/v1alpha1
kind: TrafficPolicy
metadata: {name: token}
spec:
  targetRefs: [{group: gateway.networking.k8s.io, kind: HTTPRoute, name: shop, sectionName: token}]
  jwt: {extensionRefs: [{name: issuer}]}
---
apiVersion: gatewright.dev/v1alpha1
kind: DirectResponse
metadata: {name: robots}
spec: {statusCode: 200, body: "User-agent: *"}
---
# The test points it at the Service `outside`, by its DNS name.
apiVersion: gatewright.dev/v1alpha1
kind: Backend
metadata: {name: outside}
spec:
  endpoints: [{host: 192.0.2.1, port: 80}]
---
apiVersion: gatewright.dev/v1alpha1
kind: BackendConfigPolicy
metadata: {name: balancing}
spec:
  targetRefs: [{group: "", kind: Service, name: web}]
  loadBalancer: {algorithm: RoundRobin}
  connectTimeout: 10s
