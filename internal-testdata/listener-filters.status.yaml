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
    - message: "spec.listeners: [\"unknown\"] cannot serve; the conditions of each say why"
      observedGeneration: 1
      reason: ListenersNotValid
      status: "True"
      type: Accepted
    - message: "spec.listeners: [\"broken\"] cannot resolve a reference; the conditions of each say which"
      observedGeneration: 1
      reason: ListenersNotResolved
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
      name: asks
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
      - message: "spec.listeners[1].filters.requests[0].extensionRef: GatewayExtension default/missing does not exist; create it or correct the reference. Until then, every request gets 500"
        observedGeneration: 1
        reason: InvalidExtensionRef
        status: "False"
        type: ResolvedRefs
      - message: No proxy was asked
        observedGeneration: 1
        reason: Pending
        status: Unknown
        type: Programmed
      name: broken
      supportedKinds:
      - group: gateway.networking.k8s.io
        kind: HTTPRoute
      - group: gateway.networking.k8s.io
        kind: GRPCRoute
    - attachedRoutes: 0
      conditions:
      - message: "spec.listeners[2].filters.requests[0].extensionRef: \"Other\" of group \"example.com\" is not supported; use GatewayExtension of group \"gatewright.dev\""
        observedGeneration: 1
        reason: UnsupportedValue
        status: "False"
        type: Accepted
      - message: All references are resolved
        observedGeneration: 1
        reason: ResolvedRefs
        status: "True"
        type: ResolvedRefs
      - message: "spec.listeners[2].filters.requests[0].extensionRef: \"Other\" of group \"example.com\" is not supported; use GatewayExtension of group \"gatewright.dev\""
        observedGeneration: 1
        reason: Invalid
        status: "False"
        type: Programmed
      name: unknown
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
      parentRef:
        group: gateway.networking.k8s.io
        kind: Gateway
        name: edge
        sectionName: asks
