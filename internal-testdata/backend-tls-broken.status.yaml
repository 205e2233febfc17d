apiVersion: v1
kind: List
items:
- apiVersion: gateway.networking.k8s.io/v1
  kind: Gateway
  metadata:
    name: edge
    namespace: default
  status:
    attachedListenerSets: 0
    conditions:
    - message: The configuration is accepted
      observedGeneration: 1
      reason: Accepted
      status: "True"
      type: Accepted
    - message: "spec.tls.backend.clientCertificateRef: Secret default/missing does not exist; create it or correct the reference"
      observedGeneration: 1
      reason: InvalidClientCertificateRef
      status: "False"
      type: ResolvedRefs
    - message: No proxy was asked
      observedGeneration: 1
      reason: Pending
      status: Unknown
      type: Programmed
    listeners:
    - attachedRoutes: 1
      conditions:
      - message: The configuration is accepted
        observedGeneration: 1
        reason: Accepted
        status: "True"
        type: Accepted
      - message: All references are resolved
        observedGeneration: 1
        reason: ResolvedRefs
        status: "True"
        type: ResolvedRefs
      - message: No proxy was asked
        observedGeneration: 1
        reason: Pending
        status: Unknown
        type: Programmed
      name: http
      supportedKinds:
      - group: gateway.networking.k8s.io
        kind: HTTPRoute
      - group: gateway.networking.k8s.io
        kind: GRPCRoute
- apiVersion: gateway.networking.k8s.io/v1
  kind: HTTPRoute
  metadata:
    name: app
    namespace: default
  status:
    parents:
    - conditions:
      - message: The configuration is accepted
        observedGeneration: 1
        reason: Accepted
        status: "True"
        type: Accepted
      - message: "spec.rules[0].backendRefs[0]: BackendTLSPolicy default/no-ca is not accepted; its conditions say why. spec.rules[0].backendRefs[1]: the Gateway's client certificate is unusable; its conditions say why"
        observedGeneration: 1
        reason: InvalidBackendTLS
        status: "False"
        type: ResolvedRefs
      - message: "spec.rules[0].backendRefs[0]: BackendTLSPolicy default/no-ca is not accepted; its conditions say why. spec.rules[0].backendRefs[1]: the Gateway's client certificate is unusable; its conditions say why"
        observedGeneration: 1
        reason: Invalid
        status: "False"
        type: Programmed
      controllerName: gatewright.dev/gateway-controller
      parentRef:
        group: gateway.networking.k8s.io
        kind: Gateway
        name: edge
- apiVersion: gateway.networking.k8s.io/v1
  kind: BackendTLSPolicy
  metadata:
    name: app
    namespace: default
  status:
    ancestors:
    - ancestorRef:
        group: gateway.networking.k8s.io
        kind: Gateway
        name: edge
        namespace: default
      conditions:
      - message: The configuration is accepted
        observedGeneration: 1
        reason: Accepted
        status: "True"
        type: Accepted
      - message: All references are resolved
        observedGeneration: 1
        reason: ResolvedRefs
        status: "True"
        type: ResolvedRefs
      - message: the Gateway's client certificate is unusable; its conditions say why
        observedGeneration: 1
        reason: Invalid
        status: "False"
        type: Programmed
      controllerName: gatewright.dev/gateway-controller
- apiVersion: gateway.networking.k8s.io/v1
  kind: BackendTLSPolicy
  metadata:
    name: no-ca
    namespace: default
  status:
    ancestors:
    - ancestorRef:
        group: gateway.networking.k8s.io
        kind: Gateway
        name: edge
        namespace: default
      conditions:
      - message: "spec.validation.caCertificateRefs: none is usable; ResolvedRefs says why"
        observedGeneration: 1
        reason: NoValidCACertificate
        status: "False"
        type: Accepted
      - message: "spec.validation.caCertificateRefs[0]: ConfigMap default/missing does not exist; create it or correct the reference"
        observedGeneration: 1
        reason: InvalidCACertificateRef
        status: "False"
        type: ResolvedRefs
      - message: "spec.validation.caCertificateRefs: none is usable; ResolvedRefs says why"
        observedGeneration: 1
        reason: Invalid
        status: "False"
        type: Programmed
      controllerName: gatewright.dev/gateway-controller
