package faultproxy

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"gatewright.dev/test/internal/harness"
)

// APITimeout is the controller's deadline for a read, short so that timeouts are quick to show.
const APITimeout = 2 * time.Second

// Controller is a `gatewright serve` process behind a proxy. All its Gateways are self-managed.
type Controller struct {
	*harness.Process
	t      testing.TB
	health string
}

// StartController starts a controller that serves xDS on a loopback port.
func (p *Proxy) StartController(t testing.TB, xdsPort string, arguments ...string) *Controller {
	t.Helper()
	health, xds := "127.0.0.1:"+harness.FreePort(t), "127.0.0.1:"+xdsPort
	arguments = append([]string{
		"serve", "--health-address", health, "--xds-address", xds, "--xds-listen-address", xds,
		"--proxy-defaults", `{"selfManaged": true}`, "--api-timeout", APITimeout.String(),
	}, arguments...)
	environment := []string{"KUBECONFIG=" + p.Kubeconfig}
	return &Controller{harness.Start(t, environment, "gatewright", arguments...), t, "http://" + health}
}

// Readiness is the request for the readiness probe.
func (c *Controller) Readiness() harness.Request { return harness.Request{URL: c.health + "/readyz"} }

// Metric returns one series' value, which is 0 until the series exists.
func (c *Controller) Metric(series string) float64 {
	c.t.Helper()
	value, _ := findValue(fetch(c.t, c.health+"/metrics"), series+" ")
	return value
}

// Envoy is a self-managed proxy.
type Envoy struct {
	t     testing.TB
	admin string
}

// StartEnvoy runs a Gateway's proxy from its Secret, against the controller on xdsPort.
func StartEnvoy(ns *harness.Namespace, gateway, xdsPort string) *Envoy {
	t, name := ns.T, gateway+"-gatewright"
	t.Helper()
	harness.Eventually(t, "Secret "+name, func() error {
		_, err := ns.TryGet("Secret", name)
		return err
	})
	var secret corev1.Secret
	ns.Get(name, &secret)
	secret.Data["bootstrap.json"] = withXDSPort(t, secret.Data["bootstrap.json"], xdsPort)
	folder, adminPort := t.TempDir(), harness.FreePort(t)
	for file, content := range secret.Data {
		harness.Must(t, os.WriteFile(filepath.Join(folder, file), content, 0o600))
	}
	harness.Start(t, nil, "env", "--chdir", folder, "envoy", "--config-path", "bootstrap.json",
		"--service-node", "envoy-"+adminPort, "--disable-hot-restart", "--concurrency", "1",
		"--config-yaml", "admin: {address: {socket_address: {address: 127.0.0.1, port_value: "+adminPort+"}}}")
	envoy := &Envoy{t, "http://127.0.0.1:" + adminPort}
	harness.Request{URL: envoy.admin + "/server_info"}.AwaitStatus(t, http.StatusOK)
	return envoy
}

func withXDSPort(t testing.TB, bootstrap []byte, port string) []byte {
	t.Helper()
	var document any
	harness.Must(t, json.Unmarshal(bootstrap, &document))
	node := document
	for _, field := range []string{
		"static_resources", "clusters", "load_assignment", "endpoints", "lb_endpoints", "endpoint",
		"address", "socket_address",
	} {
		node = node.(map[string]any)[field]
		if list, ok := node.([]any); ok {
			node = list[0]
		}
	}
	node.(map[string]any)["port_value"] = json.Number(port)
	bootstrap, err := json.Marshal(document)
	harness.Must(t, err)
	return bootstrap
}

// Stat returns a counter or a gauge, which must exist.
func (e *Envoy) Stat(name string) float64 {
	e.t.Helper()
	value, err := findValue(fetch(e.t, e.admin+"/stats?filter="+name), name+": ")
	harness.Must(e.t, err)
	return value
}

var updateStamp = regexp.MustCompile(`"(version_info|last_updated)": "[^"]*"`)

// Versions has the version and the time of each resource that Envoy holds, endpoints aside.
func (e *Envoy) Versions() []string {
	e.t.Helper()
	stamps := updateStamp.FindAllString(fetch(e.t, e.admin+"/config_dump"), -1)
	if len(stamps) == 0 {
		e.t.Fatal("Envoy's config dump has no versions")
	}
	slices.Sort(stamps)
	return stamps
}

func fetch(t testing.TB, url string) string {
	t.Helper()
	response, err := harness.Request{URL: url}.Send()
	harness.Must(t, err)
	return response.Body
}

func findValue(text, prefix string) (float64, error) {
	for line := range strings.Lines(text) {
		if value, found := strings.CutPrefix(line, prefix); found {
			return strconv.ParseFloat(strings.TrimSpace(value), 64)
		}
	}
	return 0, fmt.Errorf("no line begins with %q", prefix)
}
