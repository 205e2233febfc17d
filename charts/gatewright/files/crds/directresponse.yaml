# Generated from src/api. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
    helm.sh/resource-policy: keep
  name: directresponses.gatewright.dev
spec:
  group: gatewright.dev
  names:
    categories:
    - gatewright
    kind: DirectResponse
    listKind: DirectResponseList
    plural: directresponses
    singular: directresponse
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.statusCode
      name: Status
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: "A fixed response. An HTTPRoute's rule names it in an `ExtensionRef` filter, with `group: gatewright.dev` and `kind: DirectResponse`, and then has no `backendRefs`."
        properties:
          spec:
            description: "A fixed response. An HTTPRoute's rule names it in an `ExtensionRef` filter, with `group: gatewright.dev` and `kind: DirectResponse`, and then has no `backendRefs`."
            properties:
              body:
                description: The response's body, as literal text.
                maxLength: 16384
                type: string
              headers:
                description: The response's headers. A body's `content-type` is `text/plain` unless set here.
                items:
                  properties:
                    name:
                      description: The header's name.
                      pattern: ^[A-Za-z0-9!#$%&'*+\-.^_`|~]{1,256}$
                      type: string
                    value:
                      description: The header's value, as literal text.
                      maxLength: 4096
                      type: string
                  required:
                  - name
                  - value
                  type: object
                maxItems: 32
                type: array
              statusCode:
                description: The response's status.
                format: int32
                maximum: 599
                minimum: 200
                type: integer
            required:
            - statusCode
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
