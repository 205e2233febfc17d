# Ready endpoints of both families, merged. Terminating ones serve only when no other is left.
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: edge}
spec:
  gatewayClassName: gatewright
  listeners: [{name: http, protocol: HTTP, port: 80}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: app}
spec:
  parentRefs: [{name: edge}]
  rules: [{backendRefs: [{name: app, port: 80}, {name: leaving, port: 80}]}]
---
apiVersion: v1
kind: Service
metadata: {name: app}
spec:
  ports: [{name: web, port: 80}]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: app-1, labels: {kubernetes.io/service-name: app}}
addressType: IPv4
ports: [{name: metrics, port: 9090}, {name: web, port: 8080}]
endpoints:
- {addresses: [192.0.2.1], zone: a}
- {addresses: [192.0.2.2], conditions: {ready: false}}
- {addresses: [192.0.2.3], conditions: {ready: false, serving: true, terminating: true}}
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: app-2, labels: {kubernetes.io/service-name: app}}
addressType: IPv4
ports: [{name: web, port: 8080}]
endpoints: [{addresses: [192.0.2.1], zone: a}]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: app-3, labels: {kubernetes.io/service-name: app}}
addressType: IPv6
ports: [{name: web, port: 8080}]
endpoints: [{addresses: ["2001:db8::1"]}]
---
apiVersion: v1
kind: Service
metadata: {name: leaving}
spec:
  ports: [{port: 80}]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: leaving-1, labels: {kubernetes.io/service-name: leaving}}
addressType: IPv4
ports: [{port: 8080}]
endpoints:
- {addresses: [192.0.2.4], conditions: {ready: false, serving: true, terminating: true}}
- {addresses: [192.0.2.5], conditions: {ready: false, serving: false, terminating: true}}
