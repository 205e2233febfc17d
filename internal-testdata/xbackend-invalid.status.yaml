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
      - message: "spec.rules[0].backendRefs[0]: XBackend other/ungranted is in another namespace; create a ReferenceGrant in other from HTTPRoute in default. spec.rules[0].backendRefs[1]: XBackend default/older is unusable: spec.port: has the fields of Gateway API v1.6, which v1.7 drops; install v1.7's CRDs, and set port.number. spec.rules[0].backendRefs[2]: XBackend default/inside is unusable: spec.externalHostname.hostname: the value \"db.other.svc.cluster.local\" is inside the cluster; name its Service in the route"
        observedGeneration: 1
        reason: RefNotPermitted
        status: "False"
        type: ResolvedRefs
      - message: "spec.rules[0].backendRefs[0]: XBackend other/ungranted is in another namespace; create a ReferenceGrant in other from HTTPRoute in default. spec.rules[0].backendRefs[1]: XBackend default/older is unusable: spec.port: has the fields of Gateway API v1.6, which v1.7 drops; install v1.7's CRDs, and set port.number. spec.rules[0].backendRefs[2]: XBackend default/inside is unusable: spec.externalHostname.hostname: the value \"db.other.svc.cluster.local\" is inside the cluster; name its Service in the route"
        observedGeneration: 1
        reason: Invalid
        status: "False"
        type: Programmed
      controllerName: gatewright.dev/gateway-controller
      parentRef:
        group: gateway.networking.k8s.io
        kind: Gateway
        name: edge
- apiVersion: gateway.networking.x-k8s.io/v1alpha1
  kind: XBackend
  metadata:
    name: inside
    namespace: default
  status:
    ancestors:
    - ancestorRef:
        group: gateway.networking.k8s.io
        kind: Gateway
        name: edge
        namespace: default
      conditions:
      - message: "spec.externalHostname.hostname: the value \"db.other.svc.cluster.local\" is inside the cluster; name its Service in the route"
        observedGeneration: 1
        reason: Invalid
        status: "False"
        type: Accepted
      - message: All references are resolved
        observedGeneration: 1
        reason: ResolvedRefs
        status: "True"
        type: ResolvedRefs
      - message: "spec.externalHostname.hostname: the value \"db.other.svc.cluster.local\" is inside the cluster; name its Service in the route"
        observedGeneration: 1
        reason: Invalid
        status: "False"
        type: Programmed
      controllerName: gatewright.dev/gateway-controller
- apiVersion: gateway.networking.x-k8s.io/v1alpha1
  kind: XBackend
  metadata:
    name: older
    namespace: default
  status:
    parents:
    - conditions:
      - message: "spec.port: has the fields of Gateway API v1.6, which v1.7 drops; install v1.7's CRDs, and set port.number"
        observedGeneration: 1
        reason: Invalid
        status: "False"
        type: Accepted
      - message: All references are resolved
        observedGeneration: 1
        reason: ResolvedRefs
        status: "True"
        type: ResolvedRefs
      - message: "spec.port: has the fields of Gateway API v1.6, which v1.7 drops; install v1.7's CRDs, and set port.number"
        observedGeneration: 1
        reason: Invalid
        status: "False"
        type: Programmed
      controllerName: gatewright.dev/gateway-controller
      parentRef:
        group: gateway.networking.k8s.io
        kind: Gateway
        name: edge
        namespace: default
