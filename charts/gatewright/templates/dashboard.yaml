{{- if .Values.dashboard.enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- merge (dict "name" "gatewright-dashboard") (include "gatewright.metadata" . | fromYaml) (pick .Values.dashboard "labels") | toYaml | nindent 2 }}
data:
  gatewright.json: |
    {{- .Files.Get "files/monitoring/dashboard.json" | trim | nindent 4 }}
{{- end }}
