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
    - message: "spec.listeners: [\"protocol\", \"reserved\", \"hostname\"] cannot serve; the conditions of each say why"
      observedGeneration: 1
      reason: ListenersNotValid
      status: "False"
      type: Accepted
    - message: "spec.listeners: [\"reserved\"] cannot resolve a reference; the conditions of each say which"
      observedGeneration: 1
      reason: ListenersNotResolved
      status: "False"
      type: ResolvedRefs
    - message: "spec.listeners: [\"protocol\", \"reserved\", \"hostname\"] cannot serve; the conditions of each say why"
      observedGeneration: 1
      reason: Invalid
      status: "False"
      type: Programmed
    listeners:
    - attachedRoutes: 0
      conditions:
      - message: "spec.listeners[0].protocol: the value \"SCTP\" must be HTTP, HTTPS, TLS, TCP or UDP"
        observedGeneration: 1
        reason: UnsupportedProtocol
        status: "False"
        type: Accepted
      - message: All references are resolved
        observedGeneration: 1
        reason: ResolvedRefs
        status: "True"
        type: ResolvedRefs
      - message: "spec.listeners[0].protocol: the value \"SCTP\" must be HTTP, HTTPS, TLS, TCP or UDP"
        observedGeneration: 1
        reason: Invalid
        status: "False"
        type: Programmed
      name: protocol
      supportedKinds: []
    - attachedRoutes: 0
      conditions:
      - message: "spec.listeners[1].port: the proxy itself uses ports 19000 to 19002; choose another"
        observedGeneration: 1
        reason: PortUnavailable
        status: "False"
        type: Accepted
      - message: "spec.listeners[1].allowedRoutes.kinds[0]: \"TCPRoute\" of group \"gateway.networking.k8s.io\" does not suit the protocol; use HTTPRoute or GRPCRoute"
        observedGeneration: 1
        reason: InvalidRouteKinds
        status: "False"
        type: ResolvedRefs
      - message: "spec.listeners[1].port: the proxy itself uses ports 19000 to 19002; choose another"
        observedGeneration: 1
        reason: Invalid
        status: "False"
        type: Programmed
      name: reserved
      supportedKinds: []
    - attachedRoutes: 0
      conditions:
      - message: "spec.listeners[2].hostname: the value \"example.com:80\" must be a lower-case DNS name with no port, such as app.example.com"
        observedGeneration: 1
        reason: UnsupportedValue
        status: "False"
        type: Accepted
      - message: All references are resolved
        observedGeneration: 1
        reason: ResolvedRefs
        status: "True"
        type: ResolvedRefs
      - message: "spec.listeners[2].hostname: the value \"example.com:80\" must be a lower-case DNS name with no port, such as app.example.com"
        observedGeneration: 1
        reason: Invalid
        status: "False"
        type: Programmed
      name: hostname
      supportedKinds:
      - group: gateway.networking.k8s.io
        kind: HTTPRoute
      - group: gateway.networking.k8s.io
        kind: GRPCRoute
