# Generated from gitops/source by `make gitops UPDATE_GOLDEN=1`. Do not edit.
apiVersion: gateway.networking.k8s.io/v1
kind: ListenerSet
metadata:
  generation: 2
  name: example
status:
  conditions:
  - observedGeneration: 2
    reason: Accepted
    status: "True"
    type: Accepted
  - observedGeneration: 2
    reason: Programmed
    status: "True"
    type: Programmed
  - message: One is to come
    observedGeneration: 2
    reason: PartiallyAssigned
    status: "False"
    type: AddressesAssigned
  listeners:
  - conditions:
    - observedGeneration: 2
      reason: Accepted
      status: "True"
      type: Accepted
    - observedGeneration: 2
      reason: Programmed
      status: "True"
      type: Programmed
    name: http
