package bench

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"gatewright.dev/test/bench/lab"
	"gatewright.dev/test/internal/harness"
)

//go:embed static.yaml
var staticConfig string

var wrkTotals = regexp.MustCompile(`(?s)(\d+) requests in.*Requests/sec:\s+([\d.]+)`)

// contender is an Envoy, and what it did in each round.
type contender struct {
	process      *lab.Process
	address      string
	rates, costs []float64
}

func (p *product) throughput() {
	route, backend := p.layout(0)
	config := strings.NewReplacer("$HOST", route.Host, "$ADDRESS", p.addresses[backend],
		"$PORT", fmt.Sprint(lab.BackendPort), "$ACCESS_LOG", p.accessLog())
	ours := &contender{process: p.envoy.Process, address: p.proxy.Address}
	static := &contender{
		process: p.Node.StartEnvoy(p.T, ".", "--config-yaml", config.Replace(staticConfig)),
		address: p.Node.Address + ":8080",
	}
	defer static.process.Kill()
	probe := lab.Client{Address: static.address}
	defer probe.Close()
	harness.Eventually(p.T, "the static Envoy", func() error { return probe.Reaches(route, p.addresses[backend]) })

	// Short rounds that take turns to go first see the same noise.
	var ratios []float64
	for round := range *rounds {
		pair := []*contender{ours, static}
		p.wrk(pair[round%2], route.Host)
		p.wrk(pair[1-round%2], route.Host)
		ratios = append(ratios, ours.rates[round]/static.rates[round])
	}
	p.add("Requests per second, over a static config's", lab.Median(ratios), "×", atLeast(0.9))
	p.add("Requests per second", lab.Median(ours.rates), "", nil)
	p.report.add("Requests per second, static config", lab.Median(static.rates), "", nil)
	p.add("Envoy CPU per request", lab.Median(ours.costs), "µs", nil)
	p.report.add("Envoy CPU per request, static config", lab.Median(static.costs), "µs", nil)
}

// accessLog is our listener's, as Envoy reports it, so that both configs write the same lines.
func (p *product) accessLog() string {
	admin := lab.Client{Address: "127.0.0.1:19000"}
	defer admin.Close()
	_, dump, err := admin.Get("admin", "/config_dump?resource=dynamic_listeners")
	harness.Must(p.T, err)
	_, after, found := strings.Cut(dump, `"access_log":`)
	if !found {
		return "[]"
	}
	var logs json.RawMessage
	harness.Must(p.T, json.NewDecoder(strings.NewReader(after)).Decode(&logs))
	oneLine, err := json.Marshal(logs)
	harness.Must(p.T, err)
	return string(oneLine)
}

func (p *product) wrk(envoy *contender, host string) {
	before := envoy.process.CPU()
	text := harness.Run(p.T, "wrk", "--threads=1", "--connections=32", "--duration=1s", "--header=Host: "+host, "http://"+envoy.address)
	used, totals := envoy.process.CPU()-before, wrkTotals.FindStringSubmatch(text)
	if totals == nil || totals[1] == "0" || strings.Contains(text, "Non-2xx") || strings.Contains(text, "Socket errors") {
		p.T.Fatalf("requests failed:\n%s", text)
	}
	// The pattern admits only numbers.
	requests, _ := strconv.ParseFloat(totals[1], 64)
	rate, _ := strconv.ParseFloat(totals[2], 64)
	envoy.rates, envoy.costs = append(envoy.rates, rate), append(envoy.costs, used.Seconds()*1e6/requests)
}
