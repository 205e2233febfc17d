# The health checks for Argo CD and Flux, which UPDATE_GOLDEN=1 regenerates, and the alert rules.
.PHONY: gitops alerts prometheus

e2e e2e-kind: gitops alerts

gitops:
	go -C test test -count=1 ./gitops

alerts: prometheus
	promtool check rules --lint-fatal charts/gatewright/files/monitoring/rules.yaml
	promtool test rules test/gitops/alerts_test.yaml

prometheus:
	test/gitops/get-prometheus
