// Package bench is the benchmark: see README.md. A missed target is reported; only a measurement
// that could not be made fails the run.
package bench

import (
	"flag"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"gatewright.dev/test/bench/lab"
)

// The steps share the population of hostnames, at its largest, and run in this order.
const (
	steps     = "memory,bytes,throughput,listeners,start,secrets,burst"
	inCluster = "hosts," + steps + ",requests,paths,https-tenants,policies,ingresses,gateways,traefik"
	scenarios = "offline,tenants,basic-auth," + inCluster
)

var (
	chosen       = flag.String("scenarios", scenarios, "what to measure")
	sizesFlag    = flag.String("sizes", "100,1000,5000", "route counts, rising")
	traefikLimit = flag.Int("traefik-limit", 1000, "the most routes to give Traefik")
	class        = flag.String("class", "", "also measure the implementation that is installed under this GatewayClass")
	samples      = flag.Int("samples", 200, "samples of each latency")
	sampleTime   = flag.Duration("sample-time", 15*time.Second, "stop sampling a latency after this long, given 5 samples")
	burstRoutes  = flag.Int("burst", 1000, "routes in the burst")
	secretCount  = flag.Int("secrets", 2000, "unrelated Secrets of 100 KB")
	gatewayCount = flag.Int("gateways", 200, "Gateways, of 5 routes each")
	offlineSize  = flag.Int("offline", 50000, "routes in the larger manifest file; the smaller has a tenth")
	tenantHosts  = flag.Int("tenant-hosts", 1000, "other tenants' hostnames, beside each large object")
	authRoutes   = flag.Int("auth-routes", 10000, "routes under the basicAuth policy")
	memoryCap    = flag.Float64("memory-cap", 1536, "MiB at which tenants and basic-auth kill the controller and its proxy")
	httpsTenants = flag.Int("https-tenants", 1000, "ListenerSets with a certificate each; the smaller size is a twentieth")
	prefixCount  = flag.Int("prefixes", 2000, "path prefixes on one hostname, for a request's cost")
	rounds       = flag.Int("rounds", 15, "one-second rounds of requests to each proxy")
	output       = flag.String("output", ".tools/bench", "the folder for results.md, results.json and latency.svg")
)

type bench struct {
	*lab.Lab
	report *report
	sizes  []int
}

func wanted(names string) bool {
	return slices.ContainsFunc(strings.Split(names, ","), func(name string) bool {
		return slices.Contains(strings.Split(*chosen, ","), name)
	})
}

func parseFlags(t *testing.T) (sizes []int) {
	for name := range strings.SplitSeq(*chosen, ",") {
		if name != "" && !slices.Contains(strings.Split(scenarios, ","), name) {
			t.Fatalf("-scenarios: %q is not one of %s", name, scenarios)
		}
	}
	for text := range strings.SplitSeq(*sizesFlag, ",") {
		size, err := strconv.Atoi(text)
		if sizes = append(sizes, size); err != nil || size < 1 || !slices.IsSorted(sizes) {
			t.Fatalf("-sizes: %q is not a list of rising numbers, such as 100,1000", *sizesFlag)
		}
	}
	if min(*samples, *burstRoutes, *secretCount, *gatewayCount, *offlineSize/10, *tenantHosts, *authRoutes, *httpsTenants/20, *prefixCount/10, *rounds) < 1 {
		t.Fatal("-samples, -burst, -secrets, -gateways, -tenant-hosts, -auth-routes and -rounds must be at least 1, " +
			"-offline and -prefixes 10, and -https-tenants 20")
	}
	return sizes
}

func TestBench(t *testing.T) {
	b := bench{sizes: parseFlags(t), report: newReport(t)}
	if wanted(inCluster) || *class != "" {
		b.Lab = lab.Open(t)
	}
	run := func(name string, wanted bool, scenario func(*testing.T)) {
		if wanted {
			if !t.Run(name, scenario) {
				b.report.Failed = append(b.report.Failed, name)
			}
			b.report.write(t)
		}
	}
	// First, as a child's peak memory counts this process's at the time of the fork.
	run("offline", wanted("offline"), b.offline)
	run("tenants", wanted("tenants"), b.tenants)
	run("basic-auth", wanted("basic-auth"), b.basicAuth)
	// Next, as its controller watches the whole cluster. Later ones watch only their namespace.
	run("hosts", wanted("hosts,"+steps), b.hosts)
	run("few-hosts", wanted("requests"), b.fewHosts)
	run("prefixes", wanted("requests"), b.prefixes)
	run("paths", wanted("paths"), b.paths)
	run("https-tenants", wanted("https-tenants"), b.httpsTenants)
	run("policies", wanted("policies"), b.policies)
	run("ingresses", wanted("ingresses"), b.ingresses)
	run("gateways", wanted("gateways"), b.gateways)
	run("traefik", wanted("traefik"), b.traefik(traefikSeries, hostPerRoute))
	run("traefik-paths", wanted("traefik"), b.traefik(traefikSeries+", one hostname", pathPerRoute))
	run("class", *class != "", b.installed)
	b.compareWithTraefik()
	b.report.write(t)
	t.Log("\n" + b.report.markdown())
}
