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
- apiVersion: gateway.networking.k8s.io/v1
  kind: BackendTLSPolicy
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
      - message: "spec.targetRefs: BackendTLSPolicy default/older has precedence on Service default/app; keep only one of them"
        observedGeneration: 1
        reason: Conflicted
        status: "False"
        type: Accepted
      - message: All references are resolved
        observedGeneration: 1
        reason: ResolvedRefs
        status: "True"
        type: ResolvedRefs
      - message: "spec.targetRefs: BackendTLSPolicy default/older has precedence on Service default/app; keep only one of them"
        observedGeneration: 1
        reason: Invalid
        status: "False"
        type: Programmed
      controllerName: gatewright.dev/gateway-controller
- apiVersion: gateway.networking.k8s.io/v1
  kind: BackendTLSPolicy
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
      - message: "spec.targetRefs: BackendTLSPolicy default/port names the section of Service default/app that is in use"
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
- apiVersion: gateway.networking.k8s.io/v1
  kind: BackendTLSPolicy
  metadata:
    name: port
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
- apiVersion: gateway.networking.k8s.io/v1
  kind: BackendTLSPolicy
  metadata:
    name: typo
    namespace: default
  status:
    ancestors:
    - ancestorRef:
        group: gateway.networking.k8s.io
        kind: Gateway
        name: edge
        namespace: default
      conditions:
      - message: "spec.targetRefs: Service default/app has no section \"c\"; correct the name"
        observedGeneration: 1
        reason: TargetNotFound
        status: "False"
        type: Accepted
      - message: All references are resolved
        observedGeneration: 1
        reason: ResolvedRefs
        status: "True"
        type: ResolvedRefs
      - message: "spec.targetRefs: Service default/app has no section \"c\"; correct the name"
        observedGeneration: 1
        reason: Invalid
        status: "False"
        type: Programmed
      controllerName: gatewright.dev/gateway-controller
