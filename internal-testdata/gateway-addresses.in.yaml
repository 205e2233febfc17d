# Only IP addresses can be asked for.
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: edge}
spec:
  gatewayClassName: gatewright
  addresses: [{type: Hostname, value: edge.example.com}]
  listeners: [{name: http, protocol: HTTP, port: 80}]
