# Each host has a listener. They share one route, one policy and one redirect.
kind: Ingress
metadata: {name: shop}
spec:
  tls: [{hosts: [shop.example.com, shop.example.org], secretName: shop-tls}]
  rules:
  - host: shop.example.com
    http: &paths
      paths:
      - {path: /, pathType: Prefix, backend: {service: {name: shop, port: {name: web}}}}
      - {path: /api, pathType: ImplementationSpecific, backend: {service: {name: api, port: {number: 80}}}}
      - {path: /api/docs, pathType: Prefix, backend: {service: {name: shop, port: {name: web}}}}
  - {host: shop.example.org, http: *paths}
---
kind: Service
metadata: {name: shop}
spec: {ports: [{name: web, port: 8080}]}
