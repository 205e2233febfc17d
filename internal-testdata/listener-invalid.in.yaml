# A Gateway with no acceptable listener is not accepted.
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: edge}
spec:
  gatewayClassName: gatewright
  listeners:
  - {name: protocol, protocol: SCTP, port: 80}
  - {name: reserved, protocol: HTTP, port: 19001, allowedRoutes: {kinds: [{kind: TCPRoute}]}}
  - {name: hostname, protocol: HTTP, port: 80, hostname: "example.com:80"}
