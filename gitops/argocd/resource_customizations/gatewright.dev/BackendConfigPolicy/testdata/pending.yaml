# Generated from gitops/source by `make gitops UPDATE_GOLDEN=1`. Do not edit.
apiVersion: gatewright.dev/v1alpha1
kind: BackendConfigPolicy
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
    - message: Waiting for 1 of 2 proxies
      observedGeneration: 2
      reason: Pending
      status: "False"
      type: Programmed
    controllerName: gatewright.dev/gateway-controller
  conditions:
  - observedGeneration: 2
    reason: Pending
    status: "False"
    type: Ready
  observedGeneration: 2
