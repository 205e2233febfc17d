package faultproxy

import (
	"testing"
	"time"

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
	value, _ := harness.FindValue(harness.Request{URL: c.health + "/metrics"}.Body(c.t), series+" ")
	return value
}
