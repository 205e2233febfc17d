# Generated from gitops/source by `make gitops UPDATE_GOLDEN=1`. Do not edit.
apiVersion: gatewright.dev/v1alpha1
kind: DirectResponse
metadata:
  generation: 2
  name: example
status:
  ancestors: []
  conditions:
  - observedGeneration: 2
    reason: Programmed
    status: "True"
    type: Ready
  observedGeneration: 2
