# Generated from gitops/source by `make gitops UPDATE_GOLDEN=1`. Do not edit.
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  generation: 2
  name: example
status:
  parents: []
