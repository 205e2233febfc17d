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
