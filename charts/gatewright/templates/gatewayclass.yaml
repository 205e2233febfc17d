{{- if .Values.gatewayClass.create -}}
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata:
  name: {{ .Values.gatewayClass.name | quote }}
  labels:
    {{- include "gatewright.labels" . | nindent 4 }}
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
