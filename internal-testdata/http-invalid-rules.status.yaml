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
    name: partly
    namespace: default
  status:
    parents:
    - conditions:
      - message: The configuration is accepted
        observedGeneration: 1
        reason: Accepted
        status: "True"
        type: Accepted
      - message: "spec.rules[2].filters[0].extensionRef: \"Guard\" of group \"example.com\" is not supported; use DirectResponse of group \"gatewright.dev\""
        observedGeneration: 1
        reason: InvalidKind
        status: "False"
        type: ResolvedRefs
      - message: "Dropped Rule: spec.rules[0].matches[0].path.value: the value \"/(\" is not an RE2 regular expression that Envoy takes: at character 2, this ( is never closed; write \\( to match one. spec.rules[1].filters[0].requestHeaderModifier.set[0].name: the value \"Host\" must not be Host: use a URLRewrite filter for that"
        observedGeneration: 1
        reason: UnsupportedValue
        status: "True"
        type: PartiallyInvalid
      - message: "spec.rules[2].filters[0].extensionRef: \"Guard\" of group \"example.com\" is not supported; use DirectResponse of group \"gatewright.dev\""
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
  kind: HTTPRoute
  metadata:
    name: wholly
    namespace: default
  status:
    parents:
    - conditions:
      - message: "spec.rules[0].filters[1].type: RequestRedirect cannot be combined with URLRewrite or RequestMirror; remove one"
        observedGeneration: 1
        reason: IncompatibleFilters
        status: "False"
        type: Accepted
      - message: All references are resolved
        observedGeneration: 1
        reason: ResolvedRefs
        status: "True"
        type: ResolvedRefs
      - message: "spec.rules[0].filters[1].type: RequestRedirect cannot be combined with URLRewrite or RequestMirror; remove one"
        observedGeneration: 1
        reason: Invalid
        status: "False"
        type: Programmed
      controllerName: gatewright.dev/gateway-controller
      parentRef:
        group: gateway.networking.k8s.io
        kind: Gateway
        name: edge
