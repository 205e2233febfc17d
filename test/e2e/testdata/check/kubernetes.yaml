# Kubernetes' own kinds, which have no schema to make variations from. Some are valid.
---
{apiVersion: v1, kind: Service, metadata: {}, spec: {ports: [{port: 80}]}}
---
{apiVersion: v1, kind: Service, metadata: {}, spec: {ports: []}}
---
{apiVersion: v1, kind: Service, metadata: {}, spec: {clusterIP: None}}
---
{apiVersion: v1, kind: Service, metadata: {}, spec: {type: ExternalName}}
---
{apiVersion: v1, kind: Service, metadata: {}, spec: {type: ExternalName, externalName: a.test}}
---
{apiVersion: v1, kind: Service, metadata: {}, spec: {type: Nodeport, ports: [{port: 80}]}}
---
{apiVersion: v1, kind: Service, metadata: {}, spec: {ports: [{port: 0}]}}
---
{apiVersion: v1, kind: Service, metadata: {}, spec: {ports: [{port: 65536}]}}
---
{apiVersion: v1, kind: Service, metadata: {}, spec: {ports: [{port: '80'}]}}
---
{apiVersion: v1, kind: Service, metadata: {}, spec: {ports: [{name: a}]}}
---
{apiVersion: v1, kind: Service, metadata: {}, spec: {ports: [{port: 80, protocol: tcp}]}}
---
{apiVersion: v1, kind: Service, metadata: {}, spec: {ports: [{port: 80, name: HTTP}]}}
---
{apiVersion: v1, kind: Service, metadata: {}, spec: {ports: [{port: 80, targetPort: web}]}}
---
{apiVersion: v1, kind: Service, metadata: {}, spec: {ports: [{port: 80, targetPort: 70000}]}}
---
{apiVersion: v1, kind: Service, metadata: {}, spec: {ports: [{port: 80, targetport: 80}]}}
---
{apiVersion: v1, kind: Service, metadata: {}, spec: {ports: [{port: 80}, {port: 81}]}}
---
{apiVersion: v1, kind: Service, metadata: {}, spec: {ports: [{port: 80, name: a}, {port: 81, name: a}]}}
---
{apiVersion: v1, kind: Service, metadata: {}, spec: {ports: [{port: 80, name: a}, {port: 80, name: b}]}}
---
{apiVersion: v1, kind: Service, metadata: {}, spec: {ports: [{port: 80, name: a}, {port: 80, name: b, protocol: UDP}]}}
---
{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {}, addressType: IPv4, endpoints: [{addresses: [192.0.2.1]}], ports: [{port: 80}]}
---
{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {}, endpoints: []}
---
{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {}, addressType: ipv4, endpoints: []}
---
{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {}, addressType: IPv4, endpoints: [{addresses: []}]}
---
{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {}, addressType: IPv4, endpoints: [{addresses: [a.test]}]}
---
{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {}, addressType: IPv4, endpoints: [{addresses: ['2001:db8::1']}]}
---
{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {}, addressType: IPv6, endpoints: [{addresses: ['2001:db8::1']}]}
---
{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {}, addressType: IPv4, endpoints: [], ports: [{port: 80}, {port: 81}]}
---
{apiVersion: v1, kind: Secret, metadata: {}, stringData: {a.b: c}}
---
{apiVersion: v1, kind: Secret, metadata: {}, stringData: {a/b: c}}
---
{apiVersion: v1, kind: Secret, metadata: {}, stringData: {a: 1}}
---
{apiVersion: v1, kind: Secret, metadata: {}, data: {a: not base64}}
---
{apiVersion: v1, kind: Secret, metadata: {}, type: kubernetes.io/tls, stringData: {tls.crt: a}}
---
{apiVersion: v1, kind: Secret, metadata: {}, type: kubernetes.io/tls, stringData: {tls.crt: a}, data: {tls.key: YQ==}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {}, data: {ca.crt: a}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {}, data: {a b: c}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {}, data: {a: true}}
