# What no example has, and no change of one field leads to. Some is valid.
---
{apiVersion: gatewright.dev/v1alpha1, kind: GatewayParameters, metadata: {}, spec: {}}
---
{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {}, spec: {rules: [{filters: [{type: ExternalAuth, externalAuth: {protocol: HTTP, http: {}, backendRef: {name: a, port: 80}}}]}]}}
---
{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {}, spec: {rules: [{timeouts: {request: 1s, backendRequest: 2s}}]}}
---
{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {}, spec: {rules: [{timeouts: {request: 0s, backendRequest: 1h1m}}]}}
---
{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {}, spec: {rules: [{timeouts: {request: 1m, backendRequest: 60000ms}}]}}
---
{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {}, spec: {rules: [{matches: [{path: {type: RegularExpression, value: '/a//[b]#'}}]}]}}
---
{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {}, spec: {rules: [{matches: [{path: {value: /a%2fb}}]}]}}
---
{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {}, spec: {rules: [{filters: [{type: RequestMirror, requestMirror: {backendRef: {name: a, port: 80}, fraction: {numerator: 101}}}]}]}}
---
{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {}, spec: {parentRefs: [{name: a, namespace: b}, {name: a, namespace: c}]}}
---
{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {}, spec: {parentRefs: [{name: a, sectionName: b}, {name: a}]}}
---
{apiVersion: gateway.networking.k8s.io/v1, kind: TLSRoute, metadata: {}, spec: {hostnames: [192.0.2.1], rules: [{backendRefs: [{name: a, port: 1}]}]}}
---
{apiVersion: gateway.networking.k8s.io/v1, kind: Gateway, metadata: {}, spec: {gatewayClassName: a, listeners: [{name: a, port: 1, protocol: HTTPS, tls: {options: {a: b}}}]}}
---
{apiVersion: gateway.networking.k8s.io/v1, kind: Gateway, metadata: {}, spec: {gatewayClassName: a, listeners: [{name: a, port: 1, protocol: HTTPS, tls: {}}]}}
---
{apiVersion: gateway.networking.k8s.io/v1, kind: Gateway, metadata: {}, spec: {gatewayClassName: a, listeners: [{name: a, port: 1, protocol: HTTP}], addresses: [{value: a.test}]}}
---
{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {}, spec: {rules: [{sessionPersistence: {absoluteTimeout: 1h, cookie: {lifetimeType: Permanent}}}, {sessionPersistence: {type: Header, header: {name: a}}}]}}
---
{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {}, spec: {rules: [{sessionPersistence: {sessionName: a}}]}}
---
{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {}, spec: {rules: [{backendRefs: [{group: gateway.networking.x-k8s.io, kind: XBackend, name: a, port: 80}]}]}}
---
{apiVersion: gateway.networking.k8s.io/v1, kind: Gateway, metadata: {}, spec: {gatewayClassName: a, listeners: [{name: a, port: 1, protocol: TCP, filters: {}}]}}
---
{apiVersion: gateway.networking.k8s.io/v1, kind: Gateway, metadata: {}, spec: {gatewayClassName: a, listeners: [{name: a, port: 1, protocol: HTTP}], addresses: [{routability: Cluster}, {routability: a.test/b}]}}
---
{apiVersion: gateway.networking.k8s.io/v1, kind: Gateway, metadata: {}, spec: {gatewayClassName: a, listeners: [{name: a, port: 1, protocol: HTTP}], addresses: [{routability: a.k8s.io/b}]}}
---
{apiVersion: gateway.networking.k8s.io/v1, kind: Gateway, metadata: {}, spec: {gatewayClassName: a, listeners: [{name: a, port: 1, protocol: HTTP}], tls: {frontend: {default: {validation: {caCertificateRefs: [{group: certificates.k8s.io, kind: ClusterTrustBundle, name: a, namespace: b}]}}}}}}
---
{apiVersion: gateway.networking.x-k8s.io/v1alpha1, kind: XBackend, metadata: {}, spec: {type: ExternalHostname, port: {number: 1}, externalHostname: {hostname: a.test}, protocol: HTTP2, tls: {mode: ClientAndServer, clientCertificateRef: {name: a}, validation: {hostname: a.test, wellKnownCACertificates: System}}}}
---
{apiVersion: gateway.networking.x-k8s.io/v1alpha1, kind: XBackend, metadata: {}, spec: {type: ExternalHostname, port: {number: 1}, externalHostname: {hostname: a.svc.cluster.local}}}
---
{apiVersion: gateway.networking.x-k8s.io/v1alpha1, kind: XBackend, metadata: {}, spec: {type: EndpointSelector, port: {number: 1}, endpointSelector: {matchLabels: {a: b}}, protocol: WSS}}
---
{apiVersion: gateway.networking.x-k8s.io/v1alpha1, kind: XBackendTrafficPolicy, metadata: {}, spec: {targetRefs: [{group: "", kind: Service, name: a}], retryConstraint: {budget: {interval: 999ms}}}}
---
{apiVersion: gateway.networking.x-k8s.io/v1alpha1, kind: XBackendTrafficPolicy, metadata: {}, spec: {targetRefs: [{group: "", kind: Service, name: a}], retryConstraint: {budget: {interval: 1h}, minRetryRate: {interval: 1ms}}}}
