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
      name: http
      supportedKinds:
      - group: gateway.networking.k8s.io
        kind: HTTPRoute
      - group: gateway.networking.k8s.io
        kind: GRPCRoute
- apiVersion: gateway.networking.k8s.io/v1
  kind: HTTPRoute
  metadata:
    name: other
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
  kind: HTTPRoute
  metadata:
    name: shop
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
      - message: requests get 500, because TrafficPolicy default/no-secret is not accepted; its conditions say why
        observedGeneration: 1
        reason: Invalid
        status: "False"
        type: Programmed
      controllerName: gatewright.dev/gateway-controller
      parentRef:
        group: gateway.networking.k8s.io
        kind: Gateway
        name: edge
- apiVersion: gatewright.dev/v1alpha1
  kind: TrafficPolicy
  metadata:
    name: bad-pattern
    namespace: default
  status:
    ancestors:
    - ancestorRef:
        group: gateway.networking.k8s.io
        kind: Gateway
        name: edge
        namespace: default
      conditions:
      - message: "spec.pathRewrite.pattern: the value \"(\" is not an RE2 regular expression that Envoy takes: at character 1, this ( is never closed; write \\( to match one"
        observedGeneration: 1
        reason: Invalid
        status: "False"
        type: Accepted
      - message: All references are resolved
        observedGeneration: 1
        reason: ResolvedRefs
        status: "True"
        type: ResolvedRefs
      - message: "spec.pathRewrite.pattern: the value \"(\" is not an RE2 regular expression that Envoy takes: at character 1, this ( is never closed; write \\( to match one"
        observedGeneration: 1
        reason: Invalid
        status: "False"
        type: Programmed
      controllerName: gatewright.dev/gateway-controller
    conditions:
    - message: "spec.pathRewrite.pattern: the value \"(\" is not an RE2 regular expression that Envoy takes: at character 1, this ( is never closed; write \\( to match one"
      observedGeneration: 1
      reason: Invalid
      status: "False"
      type: Ready
    - message: "spec.pathRewrite.pattern: the value \"(\" is not an RE2 regular expression that Envoy takes: at character 1, this ( is never closed; write \\( to match one"
      observedGeneration: 1
      reason: Invalid
      status: "False"
      type: Reconciling
    - message: "spec.pathRewrite.pattern: the value \"(\" is not an RE2 regular expression that Envoy takes: at character 1, this ( is never closed; write \\( to match one"
      observedGeneration: 1
      reason: Invalid
      status: "True"
      type: Stalled
    observedGeneration: 1
- apiVersion: gatewright.dev/v1alpha1
  kind: TrafficPolicy
  metadata:
    name: no-rule
    namespace: default
  status:
    ancestors:
    - ancestorRef:
        group: gateway.networking.k8s.io
        kind: Gateway
        name: edge
        namespace: default
      conditions:
      - message: "spec.targetRefs: HTTPRoute default/other has no section \"absent\"; correct the name"
        observedGeneration: 1
        reason: TargetNotFound
        status: "False"
        type: Accepted
      - message: All references are resolved
        observedGeneration: 1
        reason: ResolvedRefs
        status: "True"
        type: ResolvedRefs
      - message: "spec.targetRefs: HTTPRoute default/other has no section \"absent\"; correct the name"
        observedGeneration: 1
        reason: Invalid
        status: "False"
        type: Programmed
      controllerName: gatewright.dev/gateway-controller
    conditions:
    - message: "spec.targetRefs: HTTPRoute default/other has no section \"absent\"; correct the name"
      observedGeneration: 1
      reason: TargetNotFound
      status: "False"
      type: Ready
    - message: "spec.targetRefs: HTTPRoute default/other has no section \"absent\"; correct the name"
      observedGeneration: 1
      reason: TargetNotFound
      status: "False"
      type: Reconciling
    - message: "spec.targetRefs: HTTPRoute default/other has no section \"absent\"; correct the name"
      observedGeneration: 1
      reason: TargetNotFound
      status: "True"
      type: Stalled
    observedGeneration: 1
- apiVersion: gatewright.dev/v1alpha1
  kind: TrafficPolicy
  metadata:
    name: no-secret
    namespace: default
  status:
    ancestors:
    - ancestorRef:
        group: gateway.networking.k8s.io
        kind: Gateway
        name: edge
        namespace: default
      conditions:
      - message: "spec.basicAuth.secretRef: Secret default/users does not exist; create it or correct the reference"
        observedGeneration: 1
        reason: InvalidSecretRef
        status: "False"
        type: Accepted
      - message: All references are resolved
        observedGeneration: 1
        reason: ResolvedRefs
        status: "True"
        type: ResolvedRefs
      - message: "spec.basicAuth.secretRef: Secret default/users does not exist; create it or correct the reference"
        observedGeneration: 1
        reason: Invalid
        status: "False"
        type: Programmed
      controllerName: gatewright.dev/gateway-controller
    conditions:
    - message: "spec.basicAuth.secretRef: Secret default/users does not exist; create it or correct the reference"
      observedGeneration: 1
      reason: InvalidSecretRef
      status: "False"
      type: Ready
    - message: "spec.basicAuth.secretRef: Secret default/users does not exist; create it or correct the reference"
      observedGeneration: 1
      reason: InvalidSecretRef
      status: "False"
      type: Reconciling
    - message: "spec.basicAuth.secretRef: Secret default/users does not exist; create it or correct the reference"
      observedGeneration: 1
      reason: InvalidSecretRef
      status: "True"
      type: Stalled
    observedGeneration: 1
- apiVersion: gatewright.dev/v1alpha1
  kind: TrafficPolicy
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
