# Generated from src/api. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
    helm.sh/resource-policy: keep
  name: backendconfigpolicies.gatewright.dev
spec:
  group: gatewright.dev
  names:
    categories:
    - gatewright
    kind: BackendConfigPolicy
    listKind: BackendConfigPolicyList
    plural: backendconfigpolicies
    singular: backendconfigpolicy
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.targetRefs[0].kind
      name: Target kind
      type: string
    - jsonPath: .spec.targetRefs[0].name
      name: Target
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: >-
          How proxies choose and treat the endpoints of a Service or Backend. Where
          several policies set a field, one for the port wins over one for the Service, then the
          oldest. It does not apply to UDPRoutes.
        properties:
          spec:
            description: >-
              How proxies choose and treat the endpoints of a Service or Backend. Where
              several policies set a field, one for the port wins over one for the Service, then the
              oldest. It does not apply to UDPRoutes.
            properties:
              circuitBreaker:
                description: >-
                  Limits for each proxy, beyond which requests get 503. Each field is merged by
                  itself.
                properties:
                  maxConnections:
                    description: 65,536 if unset.
                    format: int32
                    minimum: 1
                    type: integer
                  maxPendingRequests:
                    description: Requests that wait for a connection; 65,536 if unset.
                    format: int32
                    minimum: 1
                    type: integer
                  maxRequests:
                    description: Requests in progress; 65,536 if unset.
                    format: int32
                    minimum: 1
                    type: integer
                  maxRetries:
                    description: Retries in progress; 1,024 if unset.
                    format: int32
                    minimum: 0
                    type: integer
                type: object
              connectTimeout:
                description: 5s if unset.
                pattern: ^([0-9]{1,5}(h|m|s|ms)){1,4}$
                type: string
              failover:
                description: Where traffic goes while none of the backend's own endpoints is healthy.
                properties:
                  backendRef:
                    description: "The backup: a Service or a Backend that speaks the same version of HTTP. Its own TLS and `proxyProtocol` apply to it, and this backend's other settings."
                    properties:
                      group:
                        description: >-
                          Empty for a Service, `gatewright.dev` for a Backend,
                          `gateway.networking.x-k8s.io` for an XBackend.
                        maxLength: 253
                        type: string
                      kind:
                        description: "`Service`, the default, `Backend` or `XBackend`."
                        maxLength: 63
                        minLength: 1
                        type: string
                      name:
                        description: The object's name.
                        maxLength: 253
                        minLength: 1
                        type: string
                      namespace:
                        description: The object's namespace, if it is another. That takes a ReferenceGrant there.
                        maxLength: 63
                        minLength: 1
                        type: string
                      port:
                        description: The Service's port. The other kinds have their own.
                        format: int32
                        maximum: 65535
                        minimum: 1
                        type: integer
                    required:
                    - name
                    type: object
                required:
                - backendRef
                type: object
              healthCheck:
                description: Probes each endpoint, and uses only those that pass.
                properties:
                  healthyThreshold:
                    description: How many passes in a row bring an endpoint back; 1 if unset.
                    format: int32
                    maximum: 100
                    minimum: 1
                    type: integer
                  interval:
                    description: 5s if unset. Less than 1s counts as 1s.
                    pattern: ^([0-9]{1,5}(h|m|s|ms)){1,4}$
                    type: string
                  path:
                    description: "`/` if unset."
                    pattern: ^/[^\s?#\\]{0,1000}$
                    type: string
                  timeout:
                    description: At most 10s; 1s if unset.
                    pattern: ^([0-9]{1,5}(h|m|s|ms)){1,4}$
                    type: string
                  type:
                    description: "`HTTP`, the default, wants a 2xx; `TCP` a connection; `GRPC` the standard health service, on a backend that speaks HTTP/2."
                    enum:
                    - HTTP
                    - TCP
                    - GRPC
                    type: string
                  unhealthyThreshold:
                    description: How many timeouts or failed connections in a row take it out; 3 if unset.
                    format: int32
                    maximum: 100
                    minimum: 1
                    type: integer
                type: object
                x-kubernetes-validations:
                - message: path is for type HTTP
                  rule: "!has(self.type) || self.type == 'HTTP' || !has(self.path)"
              httpVersion:
                description: >-
                  What to speak, in place of what the port's `appProtocol` says. A GRPCRoute
                  always speaks HTTP/2.
                enum:
                - HTTP1
                - HTTP2
                type: string
              idleTimeout:
                description: >-
                  Closes an HTTP connection that has had no request for this long; 1h if unset.
                  Keep it below the backend's own limit.
                pattern: ^([0-9]{1,5}(h|m|s|ms)){1,4}$
                type: string
              loadBalancer:
                description: How an endpoint is chosen.
                properties:
                  algorithm:
                    description: "`RoundRobin` if unset."
                    enum:
                    - RoundRobin
                    - LeastRequest
                    - Random
                    - ConsistentHash
                    type: string
                  hashOn:
                    description: What keeps a client on one endpoint.
                    properties:
                      lifetime:
                        description: Of a cookie that we give. If unset, it ends with the browser's session.
                        pattern: ^([0-9]{1,5}(h|m|s|ms)){1,4}$
                        type: string
                      name:
                        description: The header's or the cookie's name.
                        pattern: ^[A-Za-z0-9!#$%&'*+\-.^_`|~]{1,256}$
                        type: string
                      type:
                        description: >-
                          A `Cookie` is given to a client that lacks it. `URI` is the path and the query
                          that the backend gets.
                        enum:
                        - ClientIP
                        - Header
                        - Cookie
                        - URI
                        type: string
                    required:
                    - type
                    type: object
                    x-kubernetes-validations:
                    - message: set name unless type is ClientIP or URI
                      rule: has(self.name) == (self.type in ['Header', 'Cookie'])
                    - message: lifetime is for type Cookie
                      rule: "!has(self.lifetime) || self.type == 'Cookie'"
                  slowStart:
                    description: Raises a new endpoint's share gradually over this time.
                    pattern: ^([0-9]{1,5}(h|m|s|ms)){1,4}$
                    type: string
                type: object
                x-kubernetes-validations:
                - message: set hashOn exactly when algorithm is ConsistentHash
                  rule: has(self.hashOn) == (has(self.algorithm) && self.algorithm == 'ConsistentHash')
                - message: slowStart needs RoundRobin or LeastRequest
                  rule: "!has(self.slowStart) || !has(self.algorithm) || self.algorithm in ['RoundRobin', 'LeastRequest']"
              outlierDetection:
                description: Leaves out for a while an endpoint that keeps failing requests.
                properties:
                  baseEjectionTime:
                    description: For how long, times the number of its ejections; 30s if unset.
                    pattern: ^([0-9]{1,5}(h|m|s|ms)){1,4}$
                    type: string
                  consecutiveErrors:
                    description: >-
                      How many 5xx responses or failed connections in a row eject an endpoint; 5 if
                      unset.
                    format: int32
                    minimum: 1
                    type: integer
                  maxEjectionPercent:
                    description: "The largest share of the endpoints that may be out at once. If unset: 50, or 100 with `failover`."
                    format: int32
                    maximum: 100
                    minimum: 0
                    type: integer
                type: object
              preferSameZone:
                description: >-
                  Uses the endpoints in the proxy's own zone for as long as enough of them are
                  healthy.
                type: boolean
              proxyProtocol:
                description: Starts each connection with a PROXY protocol header of this version.
                enum:
                - V1
                - V2
                type: string
              responseHeaders:
                description: >-
                  Limits on the headers of the backend's responses. A response over one fails.
                  Each is merged by itself.
                properties:
                  maxCount:
                    description: 100 if unset.
                    format: int32
                    maximum: 10000
                    minimum: 1
                    type: integer
                  maxSize:
                    description: "For all of them together, from 1Ki to 8Mi. If unset: 80Ki for HTTP/1, and 60Ki for HTTP/2, where no single one can be over 256Ki."
                    minimum: 1024
                    pattern: ^[0-9]{1,10}(k|M|G|Ki|Mi|Gi)?$
                    x-kubernetes-int-or-string: true
                type: object
              targetRefs:
                description: Services, a named port of one, Backends or XBackends.
                items:
                  properties:
                    group:
                      description: The target's API group; empty for a Service.
                      maxLength: 253
                      type: string
                    kind:
                      description: The target's kind.
                      maxLength: 63
                      minLength: 1
                      type: string
                    name:
                      description: The target's name. It is in the policy's namespace.
                      maxLength: 253
                      minLength: 1
                      type: string
                    optional:
                      description: >-
                        The target, or its listener, may not exist yet, and the policy is Ready without
                        it. Set it to apply a policy before its route. It also hides a misspelt name.
                      type: boolean
                    sectionName:
                      description: Narrows the target to the listener, rule or Service port of this name.
                      maxLength: 253
                      minLength: 1
                      type: string
                  required:
                  - group
                  - kind
                  - name
                  type: object
                maxItems: 16
                minItems: 1
                type: array
                x-kubernetes-validations:
                - message: >-
                    each target must be one of Service, gatewright.dev/Backend,
                    gateway.networking.x-k8s.io/XBackend
                  rule: >-
                    self.all(t, t.group + '/' + t.kind in ['/Service', 'gatewright.dev/Backend',
                    'gateway.networking.x-k8s.io/XBackend'])
              targetSelectors:
                description: The same, chosen by their labels among those of the policy's namespace.
                items:
                  properties:
                    group:
                      description: The targets' API group; empty for Services.
                      maxLength: 253
                      type: string
                    kind:
                      description: The targets' kind.
                      maxLength: 63
                      minLength: 1
                      type: string
                    matchExpressions:
                      description: A target meets all of these.
                      items:
                        properties:
                          key:
                            description: The label's key.
                            maxLength: 317
                            minLength: 1
                            type: string
                          operator:
                            description: As in a Kubernetes label selector.
                            enum:
                            - In
                            - NotIn
                            - Exists
                            - DoesNotExist
                            type: string
                          values:
                            description: For `In` and `NotIn`.
                            items:
                              maxLength: 63
                              type: string
                            maxItems: 64
                            type: array
                        required:
                        - key
                        - operator
                        type: object
                      maxItems: 16
                      type: array
                    matchLabels:
                      additionalProperties:
                        type: string
                      description: A target has all of these labels. `{}` selects every object of the kind.
                      maxProperties: 16
                      type: object
                    optional:
                      description: >-
                        The policy is Ready even while this selects nothing. It also hides a misspelt
                        label.
                      type: boolean
                    sectionName:
                      description: Narrows each target to the listener, rule or Service port of this name.
                      maxLength: 253
                      minLength: 1
                      type: string
                  required:
                  - group
                  - kind
                  type: object
                  x-kubernetes-validations:
                  - message: set matchLabels or matchExpressions
                    rule: has(self.matchLabels) || has(self.matchExpressions)
                maxItems: 16
                minItems: 1
                type: array
                x-kubernetes-validations:
                - message: >-
                    each target must be one of Service, gatewright.dev/Backend,
                    gateway.networking.x-k8s.io/XBackend
                  rule: >-
                    self.all(t, t.group + '/' + t.kind in ['/Service', 'gatewright.dev/Backend',
                    'gateway.networking.x-k8s.io/XBackend'])
              tcpKeepalive:
                description: Turns on TCP keepalive. An unset field keeps the kernel's value.
                properties:
                  idle:
                    description: The quiet time before the first probe, in whole seconds.
                    pattern: ^([0-9]{1,5}(h|m|s|ms)){1,4}$
                    type: string
                  interval:
                    description: The time between probes, in whole seconds.
                    pattern: ^([0-9]{1,5}(h|m|s|ms)){1,4}$
                    type: string
                  probes:
                    description: How many unanswered probes end the connection.
                    format: int32
                    maximum: 127
                    minimum: 1
                    type: integer
                type: object
              tls:
                description: "What a BackendTLSPolicy cannot say. With this set the backend is never spoken to in clear: it needs a BackendTLSPolicy or `insecureSkipVerify`."
                nullable: true
                properties:
                  clientCertificateRef:
                    description: >-
                      A Secret with the `tls.crt` and `tls.key` to show this backend, in place of the
                      Gateway's.
                    properties:
                      name:
                        description: The object's name.
                        maxLength: 253
                        minLength: 1
                        type: string
                      namespace:
                        description: The object's namespace, if it is another. That takes a ReferenceGrant there.
                        maxLength: 63
                        minLength: 1
                        type: string
                    required:
                    - name
                    type: object
                  insecureSkipVerify:
                    description: >-
                      Speaks TLS and accepts any certificate, so whoever can intercept the connection
                      can read it. A BackendTLSPolicy on the same port wins, and the GatewayClass's
                      owner can forbid it.
                    type: boolean
                  serverName:
                    description: The name to ask an unverified backend for, by SNI; none if unset.
                    maxLength: 253
                    minLength: 1
                    type: string
                type: object
                x-kubernetes-validations:
                - message: serverName is for insecureSkipVerify
                  rule: "!has(self.serverName) || has(self.insecureSkipVerify) && self.insecureSkipVerify"
            type: object
            x-kubernetes-validations:
            - message: set targetRefs or targetSelectors
              rule: has(self.targetRefs) || has(self.targetSelectors)
          status:
            default:
              observedGeneration: -1
            description: What the controller has made of the object.
            properties:
              ancestors:
                description: The object's state for each Gateway or GatewayClass that it affects.
                items:
                  properties:
                    ancestorRef:
                      description: The object that this entry is about.
                      properties:
                        group:
                          description: The ancestor's API group.
                          type: string
                        kind:
                          description: The ancestor's kind.
                          type: string
                        name:
                          description: The ancestor's name.
                          type: string
                        namespace:
                          description: The ancestor's namespace.
                          type: string
                        port:
                          description: A port of the ancestor.
                          format: int32
                          type: integer
                        sectionName:
                          description: A listener of the ancestor.
                          type: string
                      required:
                      - name
                      type: object
                    conditions:
                      description: The state for this ancestor.
                      items:
                        properties:
                          lastTransitionTime:
                            description: When `status` last changed.
                            format: date-time
                            type: string
                          message:
                            description: Why, for people.
                            maxLength: 32768
                            type: string
                          observedGeneration:
                            description: The generation that the condition describes.
                            format: int64
                            type: integer
                          reason:
                            description: Why, in one CamelCase word.
                            type: string
                          status:
                            description: Whether it holds.
                            enum:
                            - "True"
                            - "False"
                            - Unknown
                            type: string
                          type:
                            description: What the condition is about.
                            type: string
                        required:
                        - type
                        - status
                        - reason
                        - message
                        - lastTransitionTime
                        type: object
                      maxItems: 8
                      type: array
                      x-kubernetes-list-map-keys:
                      - type
                      x-kubernetes-list-type: map
                    controllerName:
                      description: The controller that wrote this entry.
                      type: string
                  required:
                  - ancestorRef
                  - controllerName
                  type: object
                maxItems: 16
                type: array
              conditions:
                description: "`Ready`, `Reconciling` and `Stalled`, as kstatus, Flux and `kubectl wait` read them."
                items:
                  properties:
                    lastTransitionTime:
                      description: When `status` last changed.
                      format: date-time
                      type: string
                    message:
                      description: Why, for people.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: The generation that the condition describes.
                      format: int64
                      type: integer
                    reason:
                      description: Why, in one CamelCase word.
                      type: string
                    status:
                      description: Whether it holds.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: What the condition is about.
                      type: string
                  required:
                  - type
                  - status
                  - reason
                  - message
                  - lastTransitionTime
                  type: object
                maxItems: 8
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              observedGeneration:
                default: -1
                description: >-
                  The generation that this status describes; -1 until the controller has read the
                  object.
                format: int64
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
