# A static cluster IP is not asked of the load balancer, and an unknown routability refuses nothing.
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: edge}
spec:
  gatewayClassName: gatewright
  addresses:
  - {value: 192.0.2.1}
  - {value: 10.96.0.42, routability: Cluster}
  - {routability: example.com/Vpc}
  listeners: [{name: http, protocol: HTTP, port: 80}]
