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
    - message: "spec.listeners: [\"http\", \"tcp\", \"twin-1\", \"twin-2\"] cannot serve; the conditions of each say why"
      observedGeneration: 1
      reason: ListenersNotValid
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
      - message: "spec.listeners[0].port: another listener has port 80 and cannot share it; change one"
        observedGeneration: 1
        reason: ProtocolConflict
        status: "False"
        type: Accepted
      - message: All references are resolved
        observedGeneration: 1
        reason: ResolvedRefs
        status: "True"
        type: ResolvedRefs
      - message: "spec.listeners[0].port: another listener has port 80 and cannot share it; change one"
        observedGeneration: 1
        reason: ProtocolConflict
        status: "True"
        type: Conflicted
      - message: "spec.listeners[0].port: another listener has port 80 and cannot share it; change one"
        observedGeneration: 1
        reason: ProtocolConflict
        status: "False"
        type: Programmed
      name: http
      supportedKinds:
      - group: gateway.networking.k8s.io
        kind: HTTPRoute
      - group: gateway.networking.k8s.io
        kind: GRPCRoute
    - attachedRoutes: 0
      conditions:
      - message: "spec.listeners[1].port: another listener has port 80 and cannot share it; change one"
        observedGeneration: 1
        reason: ProtocolConflict
        status: "False"
        type: Accepted
      - message: All references are resolved
        observedGeneration: 1
        reason: ResolvedRefs
        status: "True"
        type: ResolvedRefs
      - message: "spec.listeners[1].port: another listener has port 80 and cannot share it; change one"
        observedGeneration: 1
        reason: ProtocolConflict
        status: "True"
        type: Conflicted
      - message: "spec.listeners[1].port: another listener has port 80 and cannot share it; change one"
        observedGeneration: 1
        reason: ProtocolConflict
        status: "False"
        type: Programmed
      name: tcp
      supportedKinds:
      - group: gateway.networking.k8s.io
        kind: TCPRoute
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
      name: udp
      supportedKinds:
      - group: gateway.networking.k8s.io
        kind: UDPRoute
    - attachedRoutes: 0
      conditions:
      - message: "spec.listeners[3].hostname: another listener has it on port 81; change one"
        observedGeneration: 1
        reason: HostnameConflict
        status: "False"
        type: Accepted
      - message: All references are resolved
        observedGeneration: 1
        reason: ResolvedRefs
        status: "True"
        type: ResolvedRefs
      - message: "spec.listeners[3].hostname: another listener has it on port 81; change one"
        observedGeneration: 1
        reason: HostnameConflict
        status: "True"
        type: Conflicted
      - message: "spec.listeners[3].hostname: another listener has it on port 81; change one"
        observedGeneration: 1
        reason: HostnameConflict
        status: "False"
        type: Programmed
      name: twin-1
      supportedKinds:
      - group: gateway.networking.k8s.io
        kind: HTTPRoute
      - group: gateway.networking.k8s.io
        kind: GRPCRoute
    - attachedRoutes: 0
      conditions:
      - message: "spec.listeners[4].hostname: another listener has it on port 81; change one"
        observedGeneration: 1
        reason: HostnameConflict
        status: "False"
        type: Accepted
      - message: All references are resolved
        observedGeneration: 1
        reason: ResolvedRefs
        status: "True"
        type: ResolvedRefs
      - message: "spec.listeners[4].hostname: another listener has it on port 81; change one"
        observedGeneration: 1
        reason: HostnameConflict
        status: "True"
        type: Conflicted
      - message: "spec.listeners[4].hostname: another listener has it on port 81; change one"
        observedGeneration: 1
        reason: HostnameConflict
        status: "False"
        type: Programmed
      name: twin-2
      supportedKinds:
      - group: gateway.networking.k8s.io
        kind: HTTPRoute
      - group: gateway.networking.k8s.io
        kind: GRPCRoute
