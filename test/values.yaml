# The chart's values for the e2e and conformance suites.
replicas: 2
image:
  repository: localhost/gatewright
proxy:
  image: {repository: localhost/envoy, tag: test}
