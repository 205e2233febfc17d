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
- apiVersion: gatewright.dev/v1alpha1
  kind: ListenerPolicy
  metadata:
    name: owners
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
- apiVersion: networking.k8s.io/v1
  kind: Ingress
  metadata:
    name: intruder
    namespace: blog
  status:
    conditions:
    - message: "spec.rules: namespace blog does not own shop.test on Gateway default/edge; use another hostname, or have it listed for this namespace in spec.hostnameOwnership of ListenerPolicy default/owners"
      reason: HostnameNotOwned
      status: "False"
      type: Accepted
- apiVersion: networking.k8s.io/v1
  kind: Ingress
  metadata:
    name: shop
    namespace: shop
  status:
    conditions:
    - message: Gateway default/edge takes it
      reason: Accepted
      status: "True"
      type: Accepted
