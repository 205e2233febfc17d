# Generated from src/api. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
    helm.sh/resource-policy: keep
  name: listenerpolicies.gatewright.dev
spec:
  group: gatewright.dev
  names:
    categories:
    - gatewright
    kind: ListenerPolicy
    listKind: ListenerPolicyList
    plural: listenerpolicies
    singular: listenerpolicy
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
          Settings for the connections of a Gateway's listeners. Where several policies
          set a field, one for the listener wins over one for the Gateway, then the oldest.
          A policy on a ListenerSet sets only what those on its Gateway leave unset.
          Cleartext HTTP listeners on one port share their connections, and so their settings. A
          change drains the connections of the listeners that it affects.
        properties:
          spec:
            description: >-
              Settings for the connections of a Gateway's listeners. Where several policies
              set a field, one for the listener wins over one for the Gateway, then the oldest.
              A policy on a ListenerSet sets only what those on its Gateway leave unset.
              Cleartext HTTP listeners on one port share their connections, and so their settings. A
              change drains the connections of the listeners that it affects.
            properties:
              accessLog:
                description: Where each HTTP request is logged. Each field is merged by itself.
                properties:
                  fields:
                    description: >-
                      The keys of a line of JSON, and the attributes of a record, in place of the
                      usual ones.
                    items:
                      properties:
                        name:
                          description: The key.
                          pattern: ^[A-Za-z0-9_.@-]{1,64}$
                          type: string
                        template:
                          description: "The value: text with variables, such as `$(requestHeader.x-tenant)`. A field of the usual log needs none."
                          maxLength: 1024
                          minLength: 1
                          type: string
                      required:
                      - name
                      type: object
                    maxItems: 48
                    minItems: 1
                    type: array
                  otlp:
                    description: A record to an OpenTelemetry collector.
                    properties:
                      backendRef:
                        description: The collector's OTLP gRPC port.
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
                  routesMayOptOut:
                    description: Whether a TrafficPolicy may keep its routes out of the log; true if unset.
                    type: boolean
                  statuses:
                    description: "Logs only the requests that end with one of these: a status such as `429`, a class such as `5xx`, `0` for no response at all, or `grpc-error` for a gRPC call that failed."
                    items:
                      maximum: 599
                      minimum: 0
                      pattern: ^(0|[1-5]([0-9]{2}|xx)|grpc-error)$
                      x-kubernetes-int-or-string: true
                    maxItems: 32
                    minItems: 1
                    type: array
                  stdout:
                    description: A line on the proxy's standard output; true if unset.
                    type: boolean
                  text:
                    description: >-
                      A line of text for standard output, in place of JSON, such as `$(clientIP)
                      $(method) $(path) $(status)`. `$$` is a dollar sign.
                    maxLength: 4096
                    minLength: 1
                    type: string
                type: object
              clientIP:
                description: Takes the client's address from a header. By default it is the peer's.
                nullable: true
                properties:
                  header:
                    description: >-
                      The header in which those proxies give the address, such as `cf-connecting-ip`.
                      It then replaces `x-forwarded-for`, which is the one that is read if this is
                      unset.
                    pattern: ^[A-Za-z0-9!#$%&'*+\-.^_`|~]{1,256}$
                    type: string
                  trustedCIDRs:
                    description: >-
                      The addresses of those proxies. The client is the last address that is not
                      among them.
                    items:
                      maxLength: 43
                      minLength: 1
                      type: string
                    maxItems: 256
                    minItems: 1
                    type: array
                  trustedHops:
                    description: How many proxies of yours stand in front and append to the header.
                    format: int32
                    maximum: 16
                    minimum: 0
                    type: integer
                type: object
                x-kubernetes-validations:
                - message: set exactly one of trustedHops and trustedCIDRs
                  rule: has(self.trustedHops) != has(self.trustedCIDRs)
              headers:
                description: Limits on request headers. Each field is merged by itself.
                properties:
                  maxCount:
                    description: 100 if unset. More gets 431.
                    format: int32
                    maximum: 10000
                    minimum: 1
                    type: integer
                  maxSize:
                    description: >-
                      For all of a request's headers together, from 1Ki to 8Mi; 60Ki if unset. More
                      gets 431.
                    minimum: 1024
                    pattern: ^[0-9]{1,10}(k|M|G|Ki|Mi|Gi)?$
                    x-kubernetes-int-or-string: true
                  underscores:
                    description: What to do with a header whose name has an underscore; `Allow` if unset.
                    enum:
                    - Allow
                    - Drop
                    - Reject
                    type: string
                type: object
              hostnameOwnership:
                description: >-
                  Keeps each hostname to the namespaces that own it, on every listener of the
                  Gateway whatever the target's `sectionName`. The Gateway's own namespace may use
                  any. Only the oldest policy that sets this counts.
                properties:
                  owners:
                    description: The most specific hostname here that covers a name decides who owns it.
                    items:
                      properties:
                        hostnames:
                          description: Each is a name, or `*.` and a name for all those under it.
                          items:
                            maxLength: 253
                            pattern: ^(\*\.)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          maxItems: 64
                          minItems: 1
                          type: array
                        namespaces:
                          description: The namespaces whose routes and ListenerSets may use them.
                          items:
                            maxLength: 63
                            minLength: 1
                            type: string
                          maxItems: 64
                          minItems: 1
                          type: array
                      required:
                      - hostnames
                      - namespaces
                      type: object
                    maxItems: 256
                    type: array
                  unlisted:
                    description: >-
                      Who may use any other hostname. `FirstClaim`, the default, is the namespace of
                      the oldest route or ListenerSet that has it; `Shared` is every namespace;
                      `Refused` is none.
                    enum:
                    - FirstClaim
                    - Shared
                    - Refused
                    type: string
                type: object
              http1:
                description: HTTP/1.
                properties:
                  allowHTTP10:
                    description: >-
                      Serves HTTP/1.0 clients, which otherwise get 426. A request with no Host is
                      taken to be for an HTTPS listener's exact hostname, or else for `localhost`.
                    type: boolean
                type: object
              http2:
                description: HTTP/2. Each field is merged by itself.
                properties:
                  connectionWindowSize:
                    description: From 64Ki to 1Gi; 1Mi if unset.
                    minimum: 65536
                    pattern: ^[0-9]{1,10}(k|M|G|Ki|Mi|Gi)?$
                    x-kubernetes-int-or-string: true
                  maxConcurrentStreams:
                    description: For each connection; 100 if unset.
                    format: int32
                    minimum: 1
                    type: integer
                  streamWindowSize:
                    description: From 64Ki, the default, to 1Gi.
                    minimum: 65536
                    pattern: ^[0-9]{1,10}(k|M|G|Ki|Mi|Gi)?$
                    x-kubernetes-int-or-string: true
                type: object
              http3:
                description: HTTP/3.
                properties:
                  enabled:
                    description: >-
                      Serves HTTPS listeners over QUIC too, on the same port, and advertises it in
                      `alt-svc`. It has no effect where clients must show a certificate, or the UDP port
                      is taken.
                    type: boolean
                type: object
              maxConnections:
                description: Closes the connections beyond this many, on each proxy.
                format: int32
                minimum: 1
                type: integer
              path:
                description: >-
                  How paths are cleaned before they are matched and forwarded. Turning any of it
                  off lets a crafted path slip past a prefix rule. Each field is merged by itself.
                properties:
                  escapedSlashes:
                    description: What to do with `%2F` and `%5C`. If unset, `Redirect` to the unescaped path.
                    enum:
                    - Redirect
                    - Keep
                    - Unescape
                    - Reject
                    type: string
                  mergeSlashes:
                    description: Turns `//` into `/`; true if unset.
                    type: boolean
                  normalize:
                    description: Resolves `.`, `..` and needless percent-encoding; true if unset.
                    type: boolean
                  routesMayKeep:
                    description: >-
                      What a TrafficPolicy's `keepInPath` may keep for its own routes. For every
                      other route, such a path is then redirected to the clean one, or rejected if that is
                      set above.
                    items:
                      enum:
                      - EscapedSlashes
                      - RepeatedSlashes
                      type: string
                    maxItems: 2
                    type: array
                    x-kubernetes-list-type: set
                type: object
              proxyProtocol:
                description: >-
                  Requires a PROXY protocol header, v1 or v2, on every connection to the
                  listener's port.
                nullable: true
                type: boolean
              targetRefs:
                description: >-
                  Gateways, with the listeners of their ListenerSets, or ListenerSets, or a
                  listener of either. A policy on a ListenerSet does not reach cleartext HTTP listeners,
                  and cannot set `clientIP`, `proxyProtocol`, `accessLog` or `hostnameOwnership`.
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
                    each target must be one of gateway.networking.k8s.io/Gateway,
                    gateway.networking.k8s.io/ListenerSet
                  rule: >-
                    self.all(t, t.group + '/' + t.kind in ['gateway.networking.k8s.io/Gateway',
                    'gateway.networking.k8s.io/ListenerSet'])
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
                    each target must be one of gateway.networking.k8s.io/Gateway,
                    gateway.networking.k8s.io/ListenerSet
                  rule: >-
                    self.all(t, t.group + '/' + t.kind in ['gateway.networking.k8s.io/Gateway',
                    'gateway.networking.k8s.io/ListenerSet'])
              timeouts:
                description: "`0s` is no limit. Each field is merged by itself."
                properties:
                  connectionIdle:
                    description: For an HTTP connection with no request; 1h if unset.
                    pattern: ^([0-9]{1,5}(h|m|s|ms)){1,4}$
                    type: string
                  requestHeaders:
                    description: To receive a request's headers; 60s if unset.
                    pattern: ^([0-9]{1,5}(h|m|s|ms)){1,4}$
                    type: string
                  streamIdle:
                    description: For a request with no data in either direction; 5m if unset.
                    pattern: ^([0-9]{1,5}(h|m|s|ms)){1,4}$
                    type: string
                type: object
              tls:
                description: For listeners that terminate TLS. Each field is merged by itself.
                nullable: true
                properties:
                  alpn:
                    description: "The protocols to offer. If unset: `h2` and `http/1.1` for HTTPS, and none for TLS."
                    items:
                      pattern: ^[!-+.-~-]{1,64}$
                      type: string
                    maxItems: 8
                    type: array
                  ciphers:
                    description: >-
                      The suites for TLS 1.2, best first. If unset, those with ECDHE and AES-GCM or
                      ChaCha20.
                    items:
                      enum:
                      - ECDHE-ECDSA-AES128-GCM-SHA256
                      - ECDHE-RSA-AES128-GCM-SHA256
                      - ECDHE-ECDSA-AES256-GCM-SHA384
                      - ECDHE-RSA-AES256-GCM-SHA384
                      - ECDHE-ECDSA-CHACHA20-POLY1305
                      - ECDHE-RSA-CHACHA20-POLY1305
                      - ECDHE-ECDSA-AES128-SHA
                      - ECDHE-RSA-AES128-SHA
                      - ECDHE-ECDSA-AES256-SHA
                      - ECDHE-RSA-AES256-SHA
                      - AES128-GCM-SHA256
                      - AES256-GCM-SHA384
                      - AES128-SHA
                      - AES256-SHA
                      type: string
                    maxItems: 14
                    minItems: 1
                    nullable: true
                    type: array
                  clientCertificates:
                    description: >-
                      Asks clients for a certificate. While this cannot be done, the listener does
                      not serve.
                    nullable: true
                    properties:
                      caCertificateRefs:
                        description: "The authorities to trust: ClusterTrustBundles, or ConfigMaps or Secrets with a `ca.crt`. A `ca.crl` beside that lists the certificates that are revoked."
                        items:
                          properties:
                            kind:
                              description: "`ConfigMap`, the default, `Secret` or `ClusterTrustBundle`."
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
                          required:
                          - name
                          type: object
                        maxItems: 8
                        minItems: 1
                        type: array
                      maxDepth:
                        description: >-
                          How many intermediate CAs may lie between a client's certificate and a trusted
                          one.
                        format: int32
                        maximum: 99
                        minimum: 0
                        type: integer
                      mode:
                        description: "`Required`, the default, turns away a client with no valid certificate. `Optional` lets in one that shows none, and `Unverified` also one whose certificate is not valid."
                        enum:
                        - Required
                        - Optional
                        - Unverified
                        type: string
                    required:
                    - caCertificateRefs
                    type: object
                  maxVersion:
                    description: 1.3 if unset.
                    enum:
                    - "1.2"
                    - "1.3"
                    type: string
                  minVersion:
                    description: 1.2 if unset.
                    enum:
                    - "1.2"
                    - "1.3"
                    nullable: true
                    type: string
                type: object
                x-kubernetes-validations:
                - message: minVersion must not exceed maxVersion
                  rule: "!has(self.minVersion) || !has(self.maxVersion) || self.minVersion <= self.maxVersion"
              tracing:
                description: Sends spans to an OpenTelemetry collector.
                properties:
                  backendRef:
                    description: The collector's OTLP gRPC port.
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
                  samplingPercent:
                    description: The share of new traces to record; 100 if unset.
                    format: int32
                    maximum: 100
                    minimum: 0
                    type: integer
                  serviceName:
                    description: The spans' `service.name`; `gatewright` if unset.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - backendRef
                type: object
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
