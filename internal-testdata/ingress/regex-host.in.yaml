# One rewrite makes regexes of another namespace's paths, and the older Ingress keeps its own.
kind: Ingress
metadata:
  name: api
  creationTimestamp: 2024-01-01T00:00:00Z
  annotations: {nginx.ingress.kubernetes.io/rewrite-target: /$2}
spec:
  rules:
  - host: example.com
    http:
      paths:
      - {path: /v1(/|$)(.*), pathType: ImplementationSpecific, backend: {service: {name: one, port: {number: 80}}}}
      - {path: /v2(/|$)(.*), pathType: ImplementationSpecific, backend: {service: {name: two, port: {number: 80}}}}
---
kind: Ingress
metadata: {name: site, namespace: web, creationTimestamp: 2025-01-01T00:00:00Z}
spec:
  rules:
  - host: example.com
    http:
      paths:
      - {path: /About, pathType: Exact, backend: {service: {name: site, port: {number: 80}}}}
      - {path: /v1(/|$)(.*), pathType: ImplementationSpecific, backend: {service: {name: site, port: {number: 80}}}}
