# Controller pods. Each serves the proxies; one at a time writes to the cluster.
replicas: 2

image:
  repository: gatewright
  # The chart's appVersion if empty.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# The namespaces whose Gateways and routes are served; all of them if empty.
watchNamespaces: []

# Lets routes use Backend objects, which can name any host that the proxies can reach.
enableBackends: false
# Lets the URLs in GatewayExtensions lead to loopback, link-local and cloud metadata addresses.
allowLocalProviderAddresses: false

gatewayClass:
  create: true
  name: gatewright
  # The name and namespace of a GatewayParameters of yours, which also limits what Gateways may set.
  parametersRef: {}

proxy:
  image:
    repository: envoyproxy/envoy
    tag: distroless-v1.40.2
  # The spec of a GatewayParameters, for the fields that neither a class nor a Gateway sets.
  defaults: {}

# error, warn, info or debug.
logLevel: info
# text or json.
logFormat: text
clusterDomain: cluster.local
# More flags for `gatewright serve`.
extraArgs: []

resources:
  requests:
    cpu: 100m
    memory: 128Mi
podLabels: {}
podAnnotations: {}
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  seccompProfile:
    type: RuntimeDefault
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""

# These three need the Prometheus Operator's CRDs.
serviceMonitor:
  # Scrape the controller.
  enabled: false
  labels: {}
podMonitor:
  # Scrape the proxies.
  enabled: false
  labels: {}
prometheusRule:
  # Alert rules.
  enabled: false
  labels: {}

dashboard:
  # A Grafana dashboard in a ConfigMap, with the label that Grafana's sidecar looks for.
  enabled: false
  labels: {grafana_dashboard: "1"}
