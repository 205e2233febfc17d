apiVersion: v1
kind: Service
metadata:
  name: hello
spec:
  ports:
    - name: http
      port: 80
---
# In a cluster, Kubernetes writes this from the Service's pods.
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata:
  name: hello
  labels:
    kubernetes.io/service-name: hello
addressType: IPv4
ports:
  - name: http
    port: 8081
endpoints:
  - addresses: [127.0.0.1]
