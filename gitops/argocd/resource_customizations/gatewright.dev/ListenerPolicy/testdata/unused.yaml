# Generated from gitops/source by `make gitops UPDATE_GOLDEN=1`. Do not edit.
apiVersion: gatewright.dev/v1alpha1
kind: ListenerPolicy
metadata:
  generation: 2
  name: example
status:
  conditions:
  - message: No Gateway uses it
    observedGeneration: 2
    reason: Unused
    status: "True"
    type: Ready
  observedGeneration: 2
