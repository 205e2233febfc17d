# Of one Gateway's conflicting listeners none wins. TCP and UDP can share a port number.
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: edge}
spec:
  gatewayClassName: gatewright
  listeners:
  - {name: http, protocol: HTTP, port: 80}
  - {name: tcp, protocol: TCP, port: 80}
  - {name: udp, protocol: UDP, port: 80}
  - {name: twin-1, protocol: HTTP, port: 81, hostname: a.example.com}
  - {name: twin-2, protocol: HTTP, port: 81, hostname: a.example.com}
