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
    - attachedRoutes: 2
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
      name: tls
      supportedKinds:
      - group: gateway.networking.k8s.io
        kind: TLSRoute
- apiVersion: gateway.networking.k8s.io/v1
  kind: ListenerSet
  metadata:
    name: narrower
    namespace: other
  status:
    conditions:
    - message: "spec.listeners: [\"exact\", \"wildcard\"] cannot serve; the conditions of each say why"
      observedGeneration: 1
      reason: ListenersNotValid
      status: "False"
      type: Accepted
    - message: "spec.listeners: [\"exact\", \"wildcard\"] cannot serve; the conditions of each say why"
      observedGeneration: 1
      reason: ListenersNotValid
      status: "False"
      type: Programmed
    listeners:
    - attachedRoutes: 0
      conditions:
      - message: "spec.listeners[0].hostname: namespace other does not own listed.example.com on Gateway default/edge; use another hostname, or have it listed for this namespace in spec.hostnameOwnership of ListenerPolicy default/hostnames"
        observedGeneration: 1
        reason: HostnameNotOwned
        status: "False"
        type: Accepted
      - message: All references are resolved
        observedGeneration: 1
        reason: ResolvedRefs
        status: "True"
        type: ResolvedRefs
      - message: "spec.listeners[0].hostname: namespace other does not own listed.example.com on Gateway default/edge; use another hostname, or have it listed for this namespace in spec.hostnameOwnership of ListenerPolicy default/hostnames"
        observedGeneration: 1
        reason: HostnameNotOwned
        status: "True"
        type: Conflicted
      - message: "spec.listeners[0].hostname: namespace other does not own listed.example.com on Gateway default/edge; use another hostname, or have it listed for this namespace in spec.hostnameOwnership of ListenerPolicy default/hostnames"
        observedGeneration: 1
        reason: HostnameNotOwned
        status: "False"
        type: Programmed
      name: exact
      supportedKinds:
      - group: gateway.networking.k8s.io
        kind: TLSRoute
    - attachedRoutes: 0
      conditions:
      - message: "spec.listeners[1].hostname: namespace other does not own every hostname that *.example.org would take from a wider listener on Gateway default/edge; use another hostname, or have it listed for this namespace in spec.hostnameOwnership of ListenerPolicy default/hostnames"
        observedGeneration: 1
        reason: HostnameNotOwned
        status: "False"
        type: Accepted
      - message: All references are resolved
        observedGeneration: 1
        reason: ResolvedRefs
        status: "True"
        type: ResolvedRefs
      - message: "spec.listeners[1].hostname: namespace other does not own every hostname that *.example.org would take from a wider listener on Gateway default/edge; use another hostname, or have it listed for this namespace in spec.hostnameOwnership of ListenerPolicy default/hostnames"
        observedGeneration: 1
        reason: HostnameNotOwned
        status: "True"
        type: Conflicted
      - message: "spec.listeners[1].hostname: namespace other does not own every hostname that *.example.org would take from a wider listener on Gateway default/edge; use another hostname, or have it listed for this namespace in spec.hostnameOwnership of ListenerPolicy default/hostnames"
        observedGeneration: 1
        reason: HostnameNotOwned
        status: "False"
        type: Programmed
      name: wildcard
      supportedKinds:
      - group: gateway.networking.k8s.io
        kind: TLSRoute
- apiVersion: gateway.networking.k8s.io/v1
  kind: TLSRoute
  metadata:
    name: second
    namespace: other
  status:
    parents:
    - conditions:
      - message: The configuration is accepted
        observedGeneration: 1
        reason: Accepted
        status: "True"
        type: Accepted
      - message: "spec.rules[0].backendRefs[0]: Service other/other does not exist; create it or correct the reference"
        observedGeneration: 1
        reason: BackendNotFound
        status: "False"
        type: ResolvedRefs
      - message: "spec.hostnames: namespace other does not own claimed.example.org on Gateway default/edge; use another hostname, or have it listed for this namespace in spec.hostnameOwnership of ListenerPolicy default/hostnames"
        observedGeneration: 1
        reason: HostnameNotOwned
        status: "True"
        type: PartiallyInvalid
      - message: "spec.rules[0].backendRefs[0]: Service other/other does not exist; create it or correct the reference"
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
- apiVersion: gateway.networking.k8s.io/v1
  kind: TLSRoute
  metadata:
    name: first
    namespace: shop
  status:
    parents:
    - conditions:
      - message: The configuration is accepted
        observedGeneration: 1
        reason: Accepted
        status: "True"
        type: Accepted
      - message: "spec.rules[0].backendRefs[0]: Service shop/shop does not exist; create it or correct the reference"
        observedGeneration: 1
        reason: BackendNotFound
        status: "False"
        type: ResolvedRefs
      - message: "spec.rules[0].backendRefs[0]: Service shop/shop does not exist; create it or correct the reference"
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
- apiVersion: gatewright.dev/v1alpha1
  kind: ListenerPolicy
  metadata:
    name: hostnames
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
