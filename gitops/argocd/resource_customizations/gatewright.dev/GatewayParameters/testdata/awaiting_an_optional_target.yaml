# Generated from gitops/source by `make gitops UPDATE_GOLDEN=1`. Do not edit.
apiVersion: gatewright.dev/v1alpha1
kind: GatewayParameters
metadata:
  generation: 2
  name: example
status:
  conditions:
  - message: Its route is to come
    observedGeneration: 2
    reason: AwaitingTarget
    status: "True"
    type: Ready
  observedGeneration: 2
