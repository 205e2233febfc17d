apiVersion: v1
kind: List
items:
- apiVersion: gateway.networking.k8s.io/v1
  kind: GatewayClass
  metadata:
    name: broken
  status:
    conditions:
    - message: "spec.parametersRef: GatewayParameters ops/missing does not exist; create it or correct the reference"
      observedGeneration: 1
      reason: InvalidParameters
      status: "False"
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
