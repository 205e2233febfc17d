# Generated from gitops/source by `make gitops UPDATE_GOLDEN=1`. Do not edit.
apiVersion: gateway.networking.x-k8s.io/v1alpha1
kind: XTelemetryPolicy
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
    controllerName: gatewright.dev/gateway-controller
  - ancestorRef:
      kind: Gateway
      name: inner
    conditions:
    - message: It is invalid
      observedGeneration: 2
      reason: Invalid
      status: "False"
      type: Accepted
    controllerName: gatewright.dev/gateway-controller
