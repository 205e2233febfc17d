{{- if .Values.gatewayClass.create -}}
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata:
  name: {{ .Values.gatewayClass.name | quote }}
  labels:
    {{- include "gatewright.labels" . | nindent 4 }}
  annotations:
    # A controller that is still shutting down would see the class go, and empty every proxy.
    helm.sh/resource-policy: keep
spec:
  controllerName: gatewright.dev/gateway-controller
  {{- with .Values.gatewayClass.parametersRef }}
  parametersRef:
    group: gatewright.dev
    kind: GatewayParameters
    name: {{ .name | quote }}
    namespace: {{ .namespace | quote }}
  {{- end }}
{{- end }}
