apiVersion: v1
kind: List
items:
- apiVersion: gateway.networking.k8s.io/v1
  kind: GatewayClass
  metadata:
    name: tuned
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
    - message: "spec.infrastructure.parametersRef: GatewayParameters default/bad is invalid: spec.replicas: must be at least 0"
      observedGeneration: 1
      reason: InvalidParameters
      status: "False"
      type: Accepted
    - message: All references are resolved
      observedGeneration: 1
      reason: ResolvedRefs
      status: "True"
      type: ResolvedRefs
    - message: "spec.infrastructure.parametersRef: GatewayParameters default/bad is invalid: spec.replicas: must be at least 0"
      observedGeneration: 1
      reason: Invalid
      status: "False"
      type: Programmed
    listeners:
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
      name: http
      supportedKinds:
      - group: gateway.networking.k8s.io
        kind: HTTPRoute
      - group: gateway.networking.k8s.io
        kind: GRPCRoute
- apiVersion: gatewright.dev/v1alpha1
  kind: GatewayParameters
  metadata:
    name: bad
    namespace: default
  status:
    ancestors:
    - ancestorRef:
        group: gateway.networking.k8s.io
        kind: Gateway
        name: edge
        namespace: default
      conditions:
      - message: "spec.replicas: must be at least 0"
        observedGeneration: 1
        reason: Invalid
        status: "False"
        type: Accepted
      - message: "spec.replicas: must be at least 0"
        observedGeneration: 1
        reason: Invalid
        status: "False"
        type: Programmed
      controllerName: gatewright.dev/gateway-controller
    conditions:
    - message: "spec.replicas: must be at least 0"
      observedGeneration: 1
      reason: Invalid
      status: "False"
      type: Ready
    - message: "spec.replicas: must be at least 0"
      observedGeneration: 1
      reason: Invalid
      status: "False"
      type: Reconciling
    - message: "spec.replicas: must be at least 0"
      observedGeneration: 1
      reason: Invalid
      status: "True"
      type: Stalled
    observedGeneration: 1
- apiVersion: gatewright.dev/v1alpha1
  kind: GatewayParameters
  metadata:
    name: of-a-class
    namespace: default
  status:
    ancestors:
    - ancestorRef:
        group: gateway.networking.k8s.io
        kind: GatewayClass
        name: tuned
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
  kind: GatewayParameters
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
