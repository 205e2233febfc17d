# Generated from gitops/source by `make gitops UPDATE_GOLDEN=1`. Do not edit.
apiVersion: gateway.networking.k8s.io/v1
kind: TLSRoute
metadata:
  generation: 2
  name: example
status:
  parents:
  - conditions:
    - observedGeneration: 2
      reason: Accepted
      status: "True"
      type: Accepted
    - observedGeneration: 2
      reason: UnsupportedValue
      status: "True"
      type: PartiallyInvalid
    controllerName: gatewright.dev/gateway-controller
    parentRef:
      name: edge
