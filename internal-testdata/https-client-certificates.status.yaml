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
    - message: "spec.listeners: [\"broken\"] cannot serve; the conditions of each say why"
      observedGeneration: 1
      reason: ListenersNotValid
      status: "True"
      type: Accepted
    - message: "spec.listeners: [\"broken\"] cannot resolve a reference; the conditions of each say which"
      observedGeneration: 1
      reason: ListenersNotResolved
      status: "False"
      type: ResolvedRefs
    - message: "spec.tls.frontend: AllowInsecureFallback lets in clients that have no valid certificate; use AllowValidOnly to turn them away"
      observedGeneration: 1
      reason: ConfigurationChanged
      status: "True"
      type: InsecureFrontendValidationMode
    - message: No proxy was asked
      observedGeneration: 1
      reason: Pending
      status: Unknown
      type: Programmed
    listeners:
    - attachedRoutes: 0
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
      name: required
      supportedKinds:
      - group: gateway.networking.k8s.io
        kind: HTTPRoute
      - group: gateway.networking.k8s.io
        kind: GRPCRoute
    - attachedRoutes: 0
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
      name: optional
      supportedKinds:
      - group: gateway.networking.k8s.io
        kind: HTTPRoute
      - group: gateway.networking.k8s.io
        kind: GRPCRoute
    - attachedRoutes: 0
      conditions:
      - message: "spec.tls.frontend.perPort[1].tls.validation.caCertificateRefs: none is usable; ResolvedRefs says why"
        observedGeneration: 1
        reason: NoValidCACertificate
        status: "False"
        type: Accepted
      - message: "spec.tls.frontend.perPort[1].tls.validation.caCertificateRefs[0]: ConfigMap default/missing does not exist; create it or correct the reference"
        observedGeneration: 1
        reason: InvalidCACertificateRef
        status: "False"
        type: ResolvedRefs
      - message: "spec.tls.frontend.perPort[1].tls.validation.caCertificateRefs: none is usable; ResolvedRefs says why"
        observedGeneration: 1
        reason: Invalid
        status: "False"
        type: Programmed
      name: broken
      supportedKinds:
      - group: gateway.networking.k8s.io
        kind: HTTPRoute
      - group: gateway.networking.k8s.io
        kind: GRPCRoute
