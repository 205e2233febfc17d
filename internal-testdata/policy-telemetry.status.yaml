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
  kind: ListenerPolicy
  metadata:
    name: own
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
      - message: spec.tracing is overridden by XTelemetryPolicy default/older
        observedGeneration: 1
        reason: Overridden
        status: "True"
        type: Overridden
      - message: No proxy was asked
        observedGeneration: 1
        reason: Pending
        status: Unknown
        type: Programmed
      controllerName: gatewright.dev/gateway-controller
    conditions:
    - message: No proxy was asked
      observedGeneration: 1
      reason: Pending
      status: "False"
      type: Ready
    - message: No proxy was asked
      observedGeneration: 1
      reason: Pending
      status: "True"
      type: Reconciling
    - message: No proxy was asked
      observedGeneration: 1
      reason: Pending
      status: "False"
      type: Stalled
    observedGeneration: 1
- apiVersion: gateway.networking.x-k8s.io/v1alpha1
  kind: XTelemetryPolicy
  metadata:
    name: newer
    namespace: default
  status:
    ancestors:
    - ancestorRef:
        group: gateway.networking.k8s.io
        kind: Gateway
        name: edge
        namespace: default
      conditions:
      - message: "spec.targetRefs: XTelemetryPolicy default/older has precedence on Gateway default/edge; keep only one of them"
        observedGeneration: 1
        reason: Conflicted
        status: "False"
        type: Accepted
      - message: All references are resolved
        observedGeneration: 1
        reason: ResolvedRefs
        status: "True"
        type: ResolvedRefs
      - message: "spec.targetRefs: XTelemetryPolicy default/older has precedence on Gateway default/edge; keep only one of them"
        observedGeneration: 1
        reason: Invalid
        status: "False"
        type: Programmed
      controllerName: gatewright.dev/gateway-controller
- apiVersion: gateway.networking.x-k8s.io/v1alpha1
  kind: XTelemetryPolicy
  metadata:
    name: older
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
      - message: No proxy was asked
        observedGeneration: 1
        reason: Pending
        status: Unknown
        type: Programmed
      controllerName: gatewright.dev/gateway-controller
