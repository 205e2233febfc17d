{{- if (.Values.ingress).enabled }}
{{- $ingress := .Values.ingress }}
{{- $labels := include "gatewright.labels" . | fromYaml | toJson }}
{{- $gateway := include "gatewright.ingress.gateway" . | split "/" }}
{{- if and $ingress.config $ingress.configMap }}
{{- fail "set ingress.config or ingress.configMap, not both" }}
{{- end }}
{{- range list (include "gatewright.ingress.gateway" .) (include "gatewright.ingress.configMap" .) $ingress.defaultBackend $ingress.defaultCertificate | compact }}
{{- if and $.Values.watchNamespaces (not (has (split "/" .)._0 $.Values.watchNamespaces)) }}
{{- fail (printf "Ingresses need %s, so add its namespace to watchNamespaces" .) }}
{{- end }}
{{- end }}
{{- if and $ingress.defaultCertificate (not $ingress.gateway.create) }}
{{- fail "ingress.defaultCertificate is for the chart's Gateway; give yours an HTTPS listener with no hostname" }}
{{- end }}
{{- if $ingress.ingressClass.create }}
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata:
  name: {{ quote $ingress.ingressClass.name }}
  labels: {{ $labels }}
  {{- if $ingress.ingressClass.default }}
  annotations: {ingressclass.kubernetes.io/is-default-class: "true"}
  {{- end }}
spec:
  controller: gatewright.dev/gateway-controller
{{- end }}
{{- if not $ingress.configMap }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: gatewright-ingress
  namespace: {{ quote .Release.Namespace }}
  labels: {{ $labels }}
  annotations:
    # The pods that an upgrade replaces still read it, and would close every Ingress without it.
    helm.sh/resource-policy: keep
data:
  {{- range $key, $value := $ingress.config }}
  {{- /* Helm reads every number as a float, and prints a large one with an exponent. */}}
  {{ quote $key }}: {{ ternary $value (toJson $value) (kindIs "string" $value) | toJson }}
  {{- end }}
{{- end }}
{{- if $ingress.gateway.create }}
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  name: {{ quote $gateway._1 }}
  namespace: {{ quote $gateway._0 }}
  labels: {{ $labels }}
spec:
  gatewayClassName: {{ quote .Values.gatewayClass.name }}
  {{- range $field, $value := pick $ingress.gateway "addresses" "infrastructure" }}
  {{- if $value }}
  {{ $field }}: {{ toJson $value }}
  {{- end }}
  {{- end }}
  allowedListeners: {namespaces: {from: All}}
  listeners:
    - name: http
      protocol: HTTP
      port: 80
      allowedRoutes: {namespaces: {from: All}}
    {{- with $ingress.defaultCertificate }}
    {{- $secret := split "/" . }}
    - name: https
      protocol: HTTPS
      port: 443
      allowedRoutes: {namespaces: {from: All}}
      tls:
        certificateRefs: [{namespace: {{ quote $secret._0 }}, name: {{ quote $secret._1 }}}]
    {{- if ne $secret._0 $gateway._0 }}
---
apiVersion: gateway.networking.k8s.io/v1beta1
kind: ReferenceGrant
metadata:
  name: gatewright-default-certificate
  namespace: {{ quote $secret._0 }}
  labels: {{ $labels }}
spec:
  from: [{group: gateway.networking.k8s.io, kind: Gateway, namespace: {{ quote $gateway._0 }}}]
  to: [{group: "", kind: Secret, name: {{ quote $secret._1 }}}]
    {{- end }}
    {{- end }}
{{- end }}
{{- end }}
