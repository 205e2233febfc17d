# The default class gives `shop` to us. `other` is another controller's, and `intruder` is too late for the hostname.
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: edge}
spec:
  gatewayClassName: gatewright
  listeners: [{name: http, protocol: HTTP, port: 80, allowedRoutes: {namespaces: {from: All}}}]
---
apiVersion: gatewright.dev/v1alpha1
kind: ListenerPolicy
metadata: {name: owners}
spec:
  targetRefs: [{group: gateway.networking.k8s.io, kind: Gateway, name: edge}]
  hostnameOwnership: {}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: nginx}
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: {name: main, annotations: {ingressclass.kubernetes.io/is-default-class: "true"}}
spec: {controller: gatewright.dev/gateway-controller}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: shop, namespace: shop, creationTimestamp: "2024-01-01T00:00:00Z"}
spec:
  rules:
  - host: shop.test
    http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {name: http}}}}]}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: other, namespace: shop}
spec:
  ingressClassName: other
  defaultBackend: {service: {name: web, port: {number: 80}}}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: intruder, namespace: blog, annotations: {kubernetes.io/ingress.class: main}}
spec:
  rules:
  - host: shop.test
    http: {paths: [{path: /cart, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}]}
---
apiVersion: v1
kind: Service
metadata: {name: web, namespace: shop}
spec: {ports: [{name: http, port: 80}]}
