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
    - message: "spec.infrastructure.parametersRef: GatewayParameters default/bad is invalid: spec.replicas: must be at least 0"
      observedGeneration: 1
      reason: InvalidParameters
      status: "False"
      type: Accepted
    - message: All references are resolved
      observedGeneration: 1
      reason: ResolvedRefs
      status: "True"
      type: ResolvedRefs
    - message: "spec.infrastructure.parametersRef: GatewayParameters default/bad is invalid: spec.replicas: must be at least 0"
      observedGeneration: 1
      reason: Invalid
      status: "False"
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
      name: http
      supportedKinds:
      - group: gateway.networking.k8s.io
        kind: HTTPRoute
      - group: gateway.networking.k8s.io
        kind: GRPCRoute
- apiVersion: gatewright.dev/v1alpha1
  kind: GatewayParameters
  metadata:
    name: bad
    namespace: default
  status:
    ancestors:
    - ancestorRef:
        group: gateway.networking.k8s.io
        kind: Gateway
        name: edge
        namespace: default
      conditions:
      - message: "spec.replicas: must be at least 0"
        observedGeneration: 1
        reason: Invalid
        status: "False"
        type: Accepted
      - message: "spec.replicas: must be at least 0"
        observedGeneration: 1
        reason: Invalid
        status: "False"
        type: Programmed
      controllerName: gatewright.dev/gateway-controller
    conditions:
    - message: "spec.replicas: must be at least 0"
      observedGeneration: 1
      reason: Invalid
      status: "False"
      type: Ready
    - message: "spec.replicas: must be at least 0"
      observedGeneration: 1
      reason: Invalid
      status: "False"
      type: Reconciling
    - message: "spec.replicas: must be at least 0"
      observedGeneration: 1
      reason: Invalid
      status: "True"
      type: Stalled
    observedGeneration: 1
- apiVersion: gatewright.dev/v1alpha1
  kind: GatewayParameters
  metadata:
    name: unused
    namespace: default
  status:
    ancestors: []
    conditions:
    - message: It is valid, and no Gateway uses it
      observedGeneration: 1
      reason: Unused
      status: "True"
      type: Ready
    - message: It is valid, and no Gateway uses it
      observedGeneration: 1
      reason: Unused
      status: "False"
      type: Reconciling
    - message: It is valid, and no Gateway uses it
      observedGeneration: 1
      reason: Unused
      status: "False"
      type: Stalled
    observedGeneration: 1
