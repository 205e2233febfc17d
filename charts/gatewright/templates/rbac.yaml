{{- define "gatewright.rules.cluster" }}
- apiGroups: [gateway.networking.k8s.io]
  resources: [gatewayclasses]
  verbs: [get, list, watch]
- apiGroups: [gateway.networking.k8s.io]
  resources: [gatewayclasses/status]
  verbs: [update, patch]
- apiGroups: [""]
  resources: [namespaces]
  verbs: [get, list, watch]
{{- end }}

{{- define "gatewright.rules.watched" }}
{{- $kinds := list "gateways" "listenersets" "httproutes" "grpcroutes" "tlsroutes" "tcproutes" "udproutes" "backendtlspolicies" }}
{{- $ours := list }}
{{- range $path, $_ := .Files.Glob "files/crds/*.yaml" }}
{{- $ours = append $ours ($.Files.Get $path | fromYaml).spec.names.plural }}
{{- end }}
- apiGroups: [gateway.networking.k8s.io]
  resources: [{{ join ", " $kinds }}, referencegrants]
  verbs: [get, list, watch]
- apiGroups: [gateway.networking.k8s.io]
  resources: [{{ join "/status, " $kinds }}/status]
  verbs: [update, patch]
- apiGroups: [gatewright.dev]
  resources: [{{ join ", " $ours }}]
  verbs: [get, list, watch]
- apiGroups: [gatewright.dev]
  resources: [{{ join "/status, " $ours }}/status]
  verbs: [update, patch]
- apiGroups: [""]
  resources: [configmaps]
  verbs: [get, list, watch]
- apiGroups: [discovery.k8s.io]
  resources: [endpointslices]
  verbs: [get, list, watch]
- apiGroups: ["", events.k8s.io]
  resources: [events]
  verbs: [create, patch]
# The proxies.
- apiGroups: [""]
  resources: [secrets, services, serviceaccounts]
  verbs: [get, list, watch, create, patch, delete]
- apiGroups: [apps]
  resources: [deployments, daemonsets]
  verbs: [get, list, watch, create, patch, delete]
- apiGroups: [autoscaling]
  resources: [horizontalpodautoscalers]
  verbs: [get, list, watch, create, patch, delete]
- apiGroups: [policy]
  resources: [poddisruptionbudgets]
  verbs: [get, list, watch, create, patch, delete]
{{- end }}

{{- define "gatewright.rules.own" }}
# Kubernetes cannot limit `create` to one name.
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [gatewright]
  verbs: [get, list, watch, update]
- apiGroups: [""]
  resources: [secrets]
  verbs: [create]
- apiGroups: [""]
  resources: [secrets]
  resourceNames: [gatewright-ca, gatewright-lookups]
  verbs: [get, update]
{{- end -}}

apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "gatewright.metadata" . | nindent 2 }}
{{- include "gatewright.role" (dict "root" . "name" "gatewright" "rules" (include "gatewright.rules.cluster" .)) }}
{{- include "gatewright.role" (dict "root" . "name" "gatewright" "namespace" .Release.Namespace "rules" (include "gatewright.rules.own" .)) }}
{{- range .Values.watchNamespaces | default (list "") }}
{{- include "gatewright.role" (dict "root" $ "name" "gatewright-watched" "namespace" . "rules" (include "gatewright.rules.watched" $)) }}
{{- end }}
