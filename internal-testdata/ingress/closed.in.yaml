# A firewall and an unknown directive close the Ingress, but for its certificate's challenge.
kind: Ingress
metadata:
  name: admin
  annotations:
    nginx.ingress.kubernetes.io/enable-modsecurity: "true"
    nginx.ingress.kubernetes.io/configuration-snippet: auth_request /check;
    nginx.ingress.kubernetes.io/proxy-body-sise: 8m
    nginx.ingress.kubernetes.io/proxy-buffering: "on"
spec:
  rules:
  - host: admin.example.com
    http:
      paths:
      - {path: /, pathType: Prefix, backend: {service: {name: admin, port: {number: 80}}}}
      - path: /.well-known/acme-challenge/token
        pathType: ImplementationSpecific
        backend: {service: {name: solver, port: {number: 8089}}}
