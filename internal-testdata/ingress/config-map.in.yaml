# Behind a load balancer that ends TLS, the redirect looks at x-forwarded-proto.
kind: ConfigMap
metadata: {name: nginx, namespace: edge}
data:
  use-forwarded-headers: "true"
  proxy-real-ip-cidr: 10.0.0.0/8
  force-ssl-redirect: "true"
  proxy-body-size: "0"
  proxy-read-timeout: 60s
  use-geoip2: "true"
  worker-processes: "4"
---
kind: Ingress
metadata: {name: shop}
spec:
  rules:
  - host: "*.example.com"
    http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: shop, port: {number: 80}}}}]}
