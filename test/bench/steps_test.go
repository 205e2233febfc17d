package bench

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes"
	clientrest "k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"gatewright.dev/test/bench/lab"
	"gatewright.dev/test/internal/harness"
)

const (
	extraProxies = 4
	burstWriters = 4
	idleTime     = 10 * time.Second
)

func (p *product) add(name string, value float64, unit string, goal *target) {
	p.report.add(fmt.Sprintf("%s, %d routes", name, p.routes), value, unit, goal)
}

// joinProxies runs more proxies until leave is called. They start one by one, as in a scale-up.
func (p *product) joinProxies(count int) (leave func()) {
	var proxies []lab.Proxy
	for range count {
		proxy := p.NewHost(p.T).StartProxy(p.site.Namespace, gatewayName(0))
		harness.Eventually(p.T, "an extra proxy", proxy.Ready)
		proxies = append(proxies, proxy)
	}
	p.settle()
	return func() {
		for _, proxy := range proxies {
			proxy.Kill()
		}
	}
}

// allocatorDecay is a little longer than jemalloc keeps the pages that were freed.
const allocatorDecay = 12 * time.Second

func (p *product) settledRSS() float64 {
	time.Sleep(allocatorDecay)
	return p.controller.RSS()
}

func (p *product) memory() {
	before, ownBefore := p.settledRSS(), p.controller.OwnRSS()
	p.add("Controller RSS", before, "MiB", atMost(70, ""))
	p.add("Controller RSS without the pages of its program", ownBefore, "MiB", nil)
	p.add("Controller peak RSS", p.controller.PeakRSS(), "MiB", nil)
	p.add("Envoy RSS once every route has served a request", p.envoy.RSS(), "MiB", atMost(500, ""))
	leave := p.joinProxies(extraProxies)
	time.Sleep(allocatorDecay)
	p.add("Controller RSS per extra proxy", (p.controller.RSS()-before)/extraProxies, "MiB", atMost(1, ""))
	p.add("Of that, anonymous memory", (p.controller.OwnRSS()-ownBefore)/extraProxies, "MiB", nil)
	before = p.controller.RSS()
	leaveToo := p.joinProxies(extraProxies)
	time.Sleep(allocatorDecay)
	p.add("Controller RSS per proxy after those", (p.controller.RSS()-before)/extraProxies, "MiB", nil)
	leaveToo()
	leave()
}

// sent is how many bytes the proxies get for a change.
func (p *product) sent(change func()) float64 {
	before := p.controller.Metric("xds_sent_bytes_total")
	change()
	time.Sleep(4 * rest)
	return p.controller.Metric("xds_sent_bytes_total") - before
}

// wholeConfig is how many bytes a new proxy gets.
func (p *product) wholeConfig() float64 { return p.sent(func() { p.joinProxies(1)() }) }

func (p *product) bytes() {
	var route, endpoint float64
	for range 10 {
		var remove func()
		route = max(route, p.sent(func() { _, remove = p.addRoute() }))
		route = max(route, p.sent(remove))
		endpoint = max(endpoint, p.sent(func() { p.moveEndpoint() }))
	}
	wildcard, whole := p.wildcardBytes(), p.wholeConfig()
	p.add("Whole config", whole/1024, "KiB", nil)
	p.add("Most bytes for one route change, of the whole config", 100*route/whole, "%", atMost(2, ""))
	p.add("Most bytes for one endpoint change, of the whole config", 100*endpoint/whole, "%", atMost(2, ""))
	p.add("Most bytes for one more wildcard hostname, of the whole config", 100*wildcard/whole, "%", atMost(2, ""))
}

// wildcardBytes is the most that any of three wildcard hostnames takes, added one after another.
func (p *product) wildcardBytes() (most float64) {
	for n := range 3 {
		route, address := p.newProbe()
		route.Host = fmt.Sprintf("*.tenant-%d.example.org", n)
		object := route.Object()
		route.Host = strings.Replace(route.Host, "*", "www", 1)
		most = max(most, p.sent(func() {
			p.create([]client.Object{object})
			harness.Must(p.T, p.untilReaching(route, address)())
			p.settle()
		}))
		defer p.Delete("HTTPRoute", route.Name)
	}
	return most
}

// setListeners gives the Gateway its HTTP listener and those in the YAML.
func (s *site) setListeners(more string) {
	s.Patch("Gateway", gatewayName(0), "spec: {listeners: [{name: http, protocol: HTTP, port: 80}, %s]}", more)
}

// listeners adds and removes a listener for a hostname that no route has.
func (p *product) listeners() {
	var used []float64
	for n := range 6 {
		before := p.controller.CPU()
		p.setListeners([]string{"{name: more, protocol: HTTP, port: 80, hostname: more.example.org}", ""}[n%2])
		p.settle()
		used = append(used, milliseconds(p.controller.CPU()-before))
	}
	p.add("A listener that no route uses: the controller's CPU", lab.Median(used), "ms", nil)
}

// restart returns the time from starting the program until it is ready.
func (p *product) restart() float64 {
	p.controller.Stop()
	start := time.Now()
	p.controller = p.startController(p.T)
	took := time.Since(start)
	p.processes[0] = p.controller.Process
	harness.Eventually(p.T, "the proxy to reconnect", func() error {
		if p.controller.Metric("xds_connected_proxies") == 0 {
			return errors.New("it has not")
		}
		return nil
	})
	p.settle()
	return milliseconds(took)
}

func (p *product) start() {
	var starts, lists []float64
	writes := p.statusWrites("")
	for range 3 {
		lists, starts = append(lists, p.list()), append(starts, p.restart())
	}
	p.add("Controller start → ready", lab.Median(starts), "ms", atMost(2*lab.Median(lists), "2 × the time to list"))
	p.add("Status writes for three restarts", p.statusWrites("")-writes, "", nil)
}

// list times reading the routes, Services and EndpointSlices at once, as JSON, without parsing them.
func (p *product) list() float64 {
	config := clientrest.CopyConfig(p.site.Config)
	config.DisableCompression = true
	clientset, err := kubernetes.NewForConfig(config)
	harness.Must(p.T, err)
	paths := []string{"/apis/gateway.networking.k8s.io/v1/httproutes", "/api/v1/services", "/apis/discovery.k8s.io/v1/endpointslices"}
	results, start := make(chan error, len(paths)), time.Now()
	for _, path := range paths {
		go func() {
			body, err := clientset.RESTClient().Get().AbsPath(path).SetHeader("Accept", "application/json").Stream(p.T.Context())
			if err == nil {
				defer body.Close()
				_, err = io.Copy(io.Discard, body)
			}
			results <- err
		}()
	}
	for range paths {
		harness.Must(p.T, <-results)
	}
	return milliseconds(time.Since(start))
}

// secrets compares a controller that has just started with one that sees the Secrets arrive, and
// with one that starts among them.
func (p *product) secrets() {
	p.restart()
	before, peakBefore := p.controller.RSS(), p.controller.PeakRSS()
	data := map[string][]byte{"release": make([]byte, 100_000)}
	rand.Read(data["release"])
	var secrets []client.Object
	for n := range *secretCount {
		secrets = append(secrets, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("unrelated-", n)}, Data: data})
	}
	p.create(secrets)
	p.settle()
	name := fmt.Sprintf("for %d unrelated Secrets", *secretCount)
	p.add("More controller RSS "+name+" as they arrive", p.controller.RSS()-before, "MiB", atMost(10, ""))
	p.restart()
	p.add("More controller RSS "+name+" after a restart", p.controller.RSS()-before, "MiB", atMost(10, ""))
	p.add("More peak RSS "+name+" after a restart", p.controller.PeakRSS()-peakBefore, "MiB", nil)
}

func (p *product) burst() {
	size := p.routes
	add := func(name string, value float64, unit string, goal *target) {
		p.report.add(fmt.Sprintf("Burst of %d routes on %d: %s", *burstRoutes, size, name), value, unit, goal)
	}
	routes, labels := p.prepare(size+*burstRoutes), client.MatchingLabels{"bench": "burst"}
	for _, route := range routes {
		route.SetLabels(labels)
	}
	p.settle()
	floor, endFloor := p.endpointFloor()
	defer endFloor()
	limit := 2 * endpointLimit(point{EndpointFloor: sample(50, rest, floor)})
	writes, events := p.statusWrites("httproutes"), p.watch(&gatewayv1.HTTPRouteList{}, labels)
	defer events.Stop()

	start := time.Now()
	written := inBackground(func() error { return lab.CreateAll(p.site.Namespace, burstWriters, routes) })
	programmed := inBackground(func() error { return untilProgrammed(events, len(routes)) })
	var moves, floors []float64
	for len(moves) == 0 || len(written) == 0 {
		moves = append(moves, p.moveEndpoint())
		time.Sleep(rest)
		floors = append(floors, floor())
		time.Sleep(rest)
	}
	lastWrite, lastStatus := <-written, <-programmed
	harness.Must(p.T, errors.Join(lastWrite.err, lastStatus.err))
	p.settle()

	add("time to write them", lastWrite.at.Sub(start).Seconds(), "s", nil)
	add("last write → all Programmed", lastStatus.at.Sub(lastWrite.at).Seconds(), "s", atMost(3, ""))
	add("status writes per route", (p.statusWrites("httproutes")-writes)/float64(len(routes)), "", atMost(1.5, ""))
	add("endpoint write → traffic moves meanwhile, median", lab.Median(moves), "ms", atMost(limit, "2 × (3F + 5 ms)"))
	add("endpoint write → watch event meanwhile, median", lab.Median(floors), "ms", nil)
	writes = p.statusWrites("")
	time.Sleep(idleTime)
	add(fmt.Sprintf("status writes in %v of idleness afterwards", idleTime), p.statusWrites("")-writes, "", atMost(0, ""))
}

type ending struct {
	err error
	at  time.Time
}

func inBackground(work func() error) chan ending {
	done := make(chan ending, 1)
	go func() {
		err := work()
		done <- ending{err, time.Now()}
	}()
	return done
}

func untilProgrammed(events watch.Interface, count int) error {
	programmed := map[string]bool{}
	return until(events, func(event watch.Event) bool {
		if route := event.Object.(*gatewayv1.HTTPRoute); lab.Condition(route, "Programmed") {
			programmed[route.Name] = true
		} else {
			delete(programmed, route.Name)
		}
		return len(programmed) == count
	})
}
