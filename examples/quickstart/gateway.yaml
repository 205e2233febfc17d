apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  name: quickstart
spec:
  gatewayClassName: gatewright
  listeners:
    - name: http
      protocol: HTTP
      port: 8080
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: hello
spec:
  parentRefs:
    - name: quickstart
  rules:
    - matches:
        - path:
            type: PathPrefix
            value: /hello
      backendRefs:
        - name: hello
          port: 80
