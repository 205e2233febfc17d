apiVersion: v1
kind: List
items:
- apiVersion: gateway.networking.k8s.io/v1
  kind: GatewayClass
  metadata:
    name: small
  status:
    conditions:
    - message: The configuration is accepted
      observedGeneration: 1
      reason: Accepted
      status: "True"
      type: Accepted
    supportedFeatures:
    - name: BackendTLSPolicy
    - name: BackendTLSPolicySANValidation
    - name: ClusterTrustBundle
    - name: GRPCRoute
    - name: GRPCRouteNamedRouteRule
    - name: GRPCRouteRequestHeaderModifier
    - name: Gateway
    - name: GatewayAddressEmpty
    - name: GatewayAddressRoutability
    - name: GatewayAddressRoutabilityCluster
    - name: GatewayBackendClientCertificate
    - name: GatewayFrontendClientCertificateValidation
    - name: GatewayFrontendClientCertificateValidationInsecureFallback
    - name: GatewayHTTPListenerIsolation
    - name: GatewayHTTPSListenerDetectMisdirectedRequests
    - name: GatewayInfrastructure
    - name: GatewayListenerFilters
    - name: GatewayPort8080
    - name: GatewayRouteHostnameIntersectionPrecedence
    - name: GatewayStaticAddresses
    - name: HTTPRoute
    - name: HTTPRoute303RedirectStatusCode
    - name: HTTPRoute307RedirectStatusCode
    - name: HTTPRoute308RedirectStatusCode
    - name: HTTPRouteBackendProtocolH2C
    - name: HTTPRouteBackendProtocolWebSocket
    - name: HTTPRouteBackendRequestHeaderModification
    - name: HTTPRouteBackendTimeout
    - name: HTTPRouteBackendURLRewrite
    - name: HTTPRouteCORS
    - name: HTTPRouteDestinationPortMatching
    - name: HTTPRouteExternalAuth
    - name: HTTPRouteExternalAuthForwardBody
    - name: HTTPRouteExternalAuthHTTP
    - name: HTTPRouteHostRewrite
    - name: HTTPRouteMethodMatching
    - name: HTTPRouteNamedRouteRule
    - name: HTTPRouteParentRefPort
    - name: HTTPRoutePathRedirect
    - name: HTTPRoutePathRewrite
    - name: HTTPRoutePortRedirect
    - name: HTTPRouteQueryParamMatching
    - name: HTTPRouteRequestMirror
    - name: HTTPRouteRequestMultipleMirrors
    - name: HTTPRouteRequestPercentageMirror
    - name: HTTPRouteRequestTimeout
    - name: HTTPRouteResponseHeaderModification
    - name: HTTPRouteRetryCodes
    - name: HTTPRouteRetryConnectionError
    - name: HTTPRouteSchemeRedirect
    - name: ListenerSet
    - name: ReferenceGrant
    - name: TCPRoute
    - name: TLSRoute
    - name: TLSRouteModeMixed
    - name: TLSRouteModeTerminate
    - name: UDPRoute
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
    name: large
    namespace: default
  status:
    parents:
    - conditions:
      - message: "spec.rules: this route needs 277.3 KiB on Gateway default/edge, and a route's budget is 64 KiB (237.3 KiB for its rules and policies on each of 1 pairs of hostname and listener, 40 KiB for backends); split it, use fewer or smaller matches, regexes and filters, name a listener in sectionName, or ask the GatewayClass's owner to raise budgets.route"
        observedGeneration: 1
        reason: OverBudget
        status: "False"
        type: Accepted
      - message: All references are resolved
        observedGeneration: 1
        reason: ResolvedRefs
        status: "True"
        type: ResolvedRefs
      - message: "spec.rules: this route needs 277.3 KiB on Gateway default/edge, and a route's budget is 64 KiB (237.3 KiB for its rules and policies on each of 1 pairs of hostname and listener, 40 KiB for backends); split it, use fewer or smaller matches, regexes and filters, name a listener in sectionName, or ask the GatewayClass's owner to raise budgets.route"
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
    name: new
    namespace: default
  status:
    parents:
    - conditions:
      - message: "spec.rules: this route needs 48.9 KiB, so with its older routes namespace default would need 95.8 KiB on Gateway default/edge, and a namespace's budget is 80 KiB; remove or shrink some routes, or ask the GatewayClass's owner to raise budgets.namespace. What is left out is protected, so requests get 500 for [\"/admin\"]"
        observedGeneration: 1
        reason: OverBudget
        status: "False"
        type: Accepted
      - message: All references are resolved
        observedGeneration: 1
        reason: ResolvedRefs
        status: "True"
        type: ResolvedRefs
      - message: "spec.rules: this route needs 48.9 KiB, so with its older routes namespace default would need 95.8 KiB on Gateway default/edge, and a namespace's budget is 80 KiB; remove or shrink some routes, or ask the GatewayClass's owner to raise budgets.namespace. What is left out is protected, so requests get 500 for [\"/admin\"]"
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
    name: old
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
- apiVersion: gatewright.dev/v1alpha1
  kind: GatewayParameters
  metadata:
    name: small
    namespace: default
  status:
    ancestors:
    - ancestorRef:
        group: gateway.networking.k8s.io
        kind: GatewayClass
        name: small
      conditions:
      - message: The configuration is accepted
        observedGeneration: 1
        reason: Accepted
        status: "True"
        type: Accepted
      controllerName: gatewright.dev/gateway-controller
    conditions:
    - message: It is valid, and a GatewayClass uses it
      observedGeneration: 1
      reason: Accepted
      status: "True"
      type: Ready
    - message: It is valid, and a GatewayClass uses it
      observedGeneration: 1
      reason: Accepted
      status: "False"
      type: Reconciling
    - message: It is valid, and a GatewayClass uses it
      observedGeneration: 1
      reason: Accepted
      status: "False"
      type: Stalled
    observedGeneration: 1
- apiVersion: gatewright.dev/v1alpha1
  kind: TrafficPolicy
  metadata:
    name: headers
    namespace: default
  status:
    ancestors:
    - ancestorRef:
        group: gateway.networking.k8s.io
        kind: Gateway
        name: edge
        namespace: default
      conditions:
      - message: "spec.targetRefs: with this policy each match would inherit 1.1 KiB of headers, CORS and path rewrite, and the budget for that is 1 KiB, so those fields of it are ignored; shorten them, attach them to the routes that need them, or ask the GatewayClass's owner to raise budgets.inherited"
        observedGeneration: 1
        reason: OverBudget
        status: "False"
        type: Accepted
      - message: All references are resolved
        observedGeneration: 1
        reason: ResolvedRefs
        status: "True"
        type: ResolvedRefs
      - message: "spec.targetRefs: with this policy each match would inherit 1.1 KiB of headers, CORS and path rewrite, and the budget for that is 1 KiB, so those fields of it are ignored; shorten them, attach them to the routes that need them, or ask the GatewayClass's owner to raise budgets.inherited"
        observedGeneration: 1
        reason: Invalid
        status: "False"
        type: Programmed
      controllerName: gatewright.dev/gateway-controller
    conditions:
    - message: "spec.targetRefs: with this policy each match would inherit 1.1 KiB of headers, CORS and path rewrite, and the budget for that is 1 KiB, so those fields of it are ignored; shorten them, attach them to the routes that need them, or ask the GatewayClass's owner to raise budgets.inherited"
      observedGeneration: 1
      reason: OverBudget
      status: "False"
      type: Ready
    - message: "spec.targetRefs: with this policy each match would inherit 1.1 KiB of headers, CORS and path rewrite, and the budget for that is 1 KiB, so those fields of it are ignored; shorten them, attach them to the routes that need them, or ask the GatewayClass's owner to raise budgets.inherited"
      observedGeneration: 1
      reason: OverBudget
      status: "False"
      type: Reconciling
    - message: "spec.targetRefs: with this policy each match would inherit 1.1 KiB of headers, CORS and path rewrite, and the budget for that is 1 KiB, so those fields of it are ignored; shorten them, attach them to the routes that need them, or ask the GatewayClass's owner to raise budgets.inherited"
      observedGeneration: 1
      reason: OverBudget
      status: "True"
      type: Stalled
    observedGeneration: 1
- apiVersion: gatewright.dev/v1alpha1
  kind: TrafficPolicy
  metadata:
    name: protection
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
