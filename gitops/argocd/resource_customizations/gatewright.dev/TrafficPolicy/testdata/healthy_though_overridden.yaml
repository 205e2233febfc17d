# Generated from gitops/source by `make gitops UPDATE_GOLDEN=1`. Do not edit.
apiVersion: gatewright.dev/v1alpha1
kind: TrafficPolicy
metadata:
  generation: 2
  name: example
status:
  ancestors:
  - ancestorRef:
      kind: Gateway
      name: edge
    conditions:
    - observedGeneration: 2
      reason: Accepted
      status: "True"
      type: Accepted
    - observedGeneration: 2
      reason: Programmed
      status: "True"
      type: Programmed
    - observedGeneration: 2
      reason: Overridden
      status: "True"
      type: Overridden
    controllerName: gatewright.dev/gateway-controller
  conditions:
  - observedGeneration: 2
    reason: Programmed
    status: "True"
    type: Ready
  observedGeneration: 2
