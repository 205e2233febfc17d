apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "gatewright.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "gatewright.selector" . | nindent 6 }}
