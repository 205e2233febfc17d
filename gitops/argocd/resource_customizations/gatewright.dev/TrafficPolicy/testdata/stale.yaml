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
    - observedGeneration: 1
      reason: Accepted
      status: "True"
      type: Accepted
    controllerName: gatewright.dev/gateway-controller
  conditions:
  - observedGeneration: 1
    reason: Programmed
    status: "True"
    type: Ready
  observedGeneration: 1
