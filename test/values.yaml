# The chart's values for the e2e and conformance suites.
replicas: 2
enableBackends: true
image:
  repository: localhost/gatewright
proxy:
  image: {repository: localhost/envoy, tag: test}
  defaults:
    workers: 1
    resources:
      requests: {cpu: 5m, memory: 32Mi}
    drain: {delaySeconds: 3, timeoutSeconds: 20}
resources:
  requests: {cpu: 20m, memory: 64Mi}
