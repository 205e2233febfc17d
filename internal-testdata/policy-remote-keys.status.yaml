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
    name: shop
    namespace: default
  status:
    parents:
    - conditions:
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
      - message: requests get 500, because TrafficPolicy default/remote-keys is not accepted; its conditions say why
        observedGeneration: 1
        reason: Invalid
        status: "False"
        type: Programmed
      controllerName: gatewright.dev/gateway-controller
      parentRef:
        group: gateway.networking.k8s.io
        kind: Gateway
        name: edge
- apiVersion: gatewright.dev/v1alpha1
  kind: TrafficPolicy
  metadata:
    name: remote-keys
    namespace: default
  status:
    ancestors:
    - ancestorRef:
        group: gateway.networking.k8s.io
        kind: Gateway
        name: edge
        namespace: default
      conditions:
      - message: "spec.jwt.extensionRefs[0]: GatewayExtension default/company is unusable: spec.jwt.jwks.url: https://id.example.com/keys has not been looked up yet"
        observedGeneration: 1
        reason: Pending
        status: "False"
        type: Accepted
      - message: All references are resolved
        observedGeneration: 1
        reason: ResolvedRefs
        status: "True"
        type: ResolvedRefs
      - message: "spec.jwt.extensionRefs[0]: GatewayExtension default/company is unusable: spec.jwt.jwks.url: https://id.example.com/keys has not been looked up yet"
        observedGeneration: 1
        reason: Pending
        status: "False"
        type: Programmed
      controllerName: gatewright.dev/gateway-controller
    conditions:
    - message: "spec.jwt.extensionRefs[0]: GatewayExtension default/company is unusable: spec.jwt.jwks.url: https://id.example.com/keys has not been looked up yet"
      observedGeneration: 1
      reason: Pending
      status: "False"
      type: Ready
    - message: "spec.jwt.extensionRefs[0]: GatewayExtension default/company is unusable: spec.jwt.jwks.url: https://id.example.com/keys has not been looked up yet"
      observedGeneration: 1
      reason: Pending
      status: "True"
      type: Reconciling
    - message: "spec.jwt.extensionRefs[0]: GatewayExtension default/company is unusable: spec.jwt.jwks.url: https://id.example.com/keys has not been looked up yet"
      observedGeneration: 1
      reason: Pending
      status: "False"
      type: Stalled
    observedGeneration: 1
- apiVersion: gatewright.dev/v1alpha1
  kind: GatewayExtension
  metadata:
    name: company
    namespace: default
  status:
    ancestors: []
    conditions:
    - message: "spec.jwt.jwks.url: https://id.example.com/keys has not been looked up yet"
      observedGeneration: 1
      reason: Pending
      status: "False"
      type: Ready
    - message: "spec.jwt.jwks.url: https://id.example.com/keys has not been looked up yet"
      observedGeneration: 1
      reason: Pending
      status: "True"
      type: Reconciling
    - message: "spec.jwt.jwks.url: https://id.example.com/keys has not been looked up yet"
      observedGeneration: 1
      reason: Pending
      status: "False"
      type: Stalled
    observedGeneration: 1
