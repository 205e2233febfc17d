# Generated from src/api. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
    helm.sh/resource-policy: keep
  name: backends.gatewright.dev
spec:
  group: gatewright.dev
  names:
    categories:
    - gatewright
    kind: Backend
    listKind: BackendList
    plural: backends
    singular: backend
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.endpoints[0].host
      name: Host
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
        description: "DNS names and IP addresses that a `backendRef` can name, with `group: gatewright.dev` and `kind: Backend`. For TLS, attach a BackendTLSPolicy. In a cluster the operator must switch Backends on. Loopback, link-local and cloud metadata addresses are never used."
        properties:
          spec:
            description: "DNS names and IP addresses that a `backendRef` can name, with `group: gatewright.dev` and `kind: Backend`. For TLS, attach a BackendTLSPolicy. In a cluster the operator must switch Backends on. Loopback, link-local and cloud metadata addresses are never used."
            properties:
              appProtocol:
                description: As on a Service's port; `http` if unset.
                enum:
                - http
                - kubernetes.io/h2c
                - kubernetes.io/ws
                type: string
              endpoints:
                description: Where requests go.
                items:
                  properties:
                    host:
                      description: An IP address, or a DNS name that the controller resolves every ten seconds.
                      maxLength: 253
                      minLength: 1
                      type: string
                    port:
                      description: The port.
                      format: int32
                      maximum: 65535
                      minimum: 1
                      type: integer
                  required:
                  - host
                  - port
                  type: object
                maxItems: 64
                minItems: 1
                type: array
            required:
            - endpoints
            type: object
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
