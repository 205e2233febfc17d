package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"gatewright.dev/test/internal/harness"
)

const routeTarget = "{group: gateway.networking.k8s.io, kind: HTTPRoute, name: %s}"

func trafficPolicy(name, targets, fields string) string {
	return fmt.Sprintf(`
apiVersion: gatewright.dev/v1alpha1
kind: TrafficPolicy
metadata: {name: %s}
spec:
  targetRefs: [%s]
  %s
`, name, targets, fields)
}

// awaitReady waits until a TrafficPolicy's own Ready has this status, reason and message.
func awaitReady(ns *harness.Namespace, name, wanted string) {
	ns.T.Helper()
	const path = `jsonpath={range .status.conditions[?(@.type=="Ready")]}{.status} {.reason} {.message}{end}`
	harness.Eventually(ns.T, "TrafficPolicy "+name+" to say "+wanted, func() error {
		return contains(harness.Run(ns.T, "kubectl", "get", "trafficpolicy", name, "-n", ns.Name, "-o", path), wanted)
	})
}

func TestAProtectingPolicyIsNotReadyWhileOneOfItsTargetsIsMissing(t *testing.T) {
	ns := harness.Parallel(t)
	url := "http://" + ns.Serving()
	targets := fmt.Sprintf(routeTarget+", "+routeTarget, "web", "admin")
	ns.Apply("%s", trafficPolicy("deny", targets, "authorization: {defaultAction: Deny}"))
	awaitReady(ns, "deny", "False TargetNotFound spec.targetRefs[1]: HTTPRoute "+ns.Name+"/admin does not exist")
	awaitWarnings(ns, "TrafficPolicy TargetNotFound")
	harness.Request{URL: url}.AwaitStatus(t, http.StatusForbidden)
	for _, pod := range harness.Controllers(t) {
		harness.Eventually(t, "the metric", func() error {
			response, err := harness.Request{URL: "http://" + pod.Status.PodIP + ":8081/metrics"}.Send()
			const series = `gatewright_policies_missing_targets{kind="TrafficPolicy"} `
			if err != nil {
				return err
			} else if contains(response.Body, series+"0\n") == nil {
				return fmt.Errorf("%sis 0", series)
			}
			return contains(response.Body, series)
		})
	}

	ns.ApplyRoute("admin", "edge", "/admin", "web")
	awaitReady(ns, "deny", "True Programmed")
}

func TestANullProtectingFieldClosesHoweverItIsApplied(t *testing.T) {
	ns := harness.Parallel(t)
	url := "http://" + ns.Serving()
	kubectl := func(verb ...string) func(name, manifest string) {
		return func(_, manifest string) {
			harness.Run(t, "kubectl", append(verb, "-n", ns.Name, "-f", harness.WriteFile(t, "policy.yaml", manifest))...)
		}
	}
	helm := func(name, manifest string) {
		chart := filepath.Dir(harness.WriteFile(t, "Chart.yaml", "{apiVersion: v2, name: policy, version: 0.1.0}"))
		harness.Must(t, os.Mkdir(filepath.Join(chart, "templates"), 0o755))
		harness.Must(t, os.WriteFile(filepath.Join(chart, "templates", "policy.yaml"), []byte(manifest), 0o644))
		harness.Run(t, "helm", "upgrade", "--install", name, chart, "-n", ns.Name)
	}
	serverSide := kubectl("apply", "--server-side")
	for tool, write := range map[string]struct{ create, update func(name, manifest string) }{
		"replace":     {kubectl("create"), kubectl("replace")},
		"client-side": {kubectl("apply"), kubectl("apply")},
		"server-side": {serverSide, serverSide},
		"helm":        {helm, helm},
	} {
		ns.ApplyRoute(tool, "edge", "/"+tool, "web")
		policy := func(fields string) string { return trafficPolicy(tool, fmt.Sprintf(routeTarget, tool), fields) }
		request := harness.Request{URL: url + "/" + tool}
		awaitClosed := func(field string) {
			awaitReady(ns, tool, "False Invalid "+field+": is null")
			request.AwaitStatus(t, http.StatusInternalServerError)
		}
		write.create(tool, policy("basicAuth:"))
		awaitClosed("spec.basicAuth")
		write.update(tool, policy("authorization: {rules: [{action: Allow, methods: [GET], clientCIDRs: [192.0.2.0/24]}]}"))
		request.AwaitStatus(t, http.StatusForbidden)
		write.update(tool, policy("authorization: {rules: [{action: Allow, methods: [GET], clientCIDRs: null}]}"))
		awaitClosed("spec.authorization.rules[0].clientCIDRs")
		write.update(tool, policy("authorization:"))
		awaitClosed("spec.authorization")
		write.update(tool, policy("timeouts: {request: 5s}"))
		request.AwaitBackend(t, "web")
	}
}
