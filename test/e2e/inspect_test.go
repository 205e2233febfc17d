package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gatewright.dev/test/internal/harness"
)

func TestTheInspectingCommandsReadALiveCluster(t *testing.T) {
	ns := harness.Parallel(t)
	ns.Serving()
	expect := func(code int, text string, args ...string) {
		t.Helper()
		command := exec.Command("gatewright", append(args, "-n", ns.Name)...)
		output, _ := command.CombinedOutput()
		if got := command.ProcessState.ExitCode(); got != code || !strings.Contains(string(output), text) {
			t.Errorf("gatewright %v: want status %d and %q, got %d and:\n%s", args, code, text, got, output)
		}
	}
	route := "HTTPRoute " + ns.Name + "/web"
	expect(0, route, "status", "--wait", "1m")
	expect(0, route+" rules[0]", "explain", "http://app.test/")

	change := filepath.Join(t.TempDir(), "route.yaml")
	harness.Must(t, os.WriteFile(change, []byte(`
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: web, namespace: `+ns.Name+`}
spec:
  parentRefs: [{name: edge}]
  rules: [{backendRefs: [{name: absent, port: 80}]}]
`), 0o600))
	expect(1, "+ "+route+" rules[0]: 500", "diff", "-f", change)
	ns.Patch("HTTPRoute", "web", "spec: {rules: [{backendRefs: [{name: absent, port: 80}]}]}")
	expect(1, "BackendNotFound", "check")
}
