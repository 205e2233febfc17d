package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"gatewright.dev/test/bench/lab"
	"gatewright.dev/test/internal/harness"
)

const (
	writers = 16
	// Routes that are created to be timed take turns with this many Services of their own.
	spareBackends = 20
	firstSpare    = 1 << 20
)

// A layout gives the nth route, and the number of its backend.
type layout func(n int) (route lab.Route, backend int)

func hostPerRoute(n int) (lab.Route, int) {
	name := fmt.Sprint("route-", n)
	return lab.Route{Name: name, Gateway: gatewayName(0), Host: name + ".example.com", Path: "/", Service: backendName(n)}, n
}

// pathPerRoute puts every route on one hostname.
func pathPerRoute(n int) (lab.Route, int) {
	route, _ := hostPerRoute(n)
	route.Host, route.Path, route.Service = "paths.example.com", "/"+route.Name, backendName(n%100)
	return route, n % 100
}

func gatewayName(n int) string { return fmt.Sprint("gateway-", n) }
func backendName(n int) string { return fmt.Sprint("backend-", n) }

// site is a namespace of routes, and a way to the first Gateway's proxy. It knows no implementation.
type site struct {
	*harness.Namespace
	layout layout
	proxy  *lab.Client
	// addresses has the current endpoint of each backend that exists.
	addresses map[int]string
	// These count routes that stay, routes that were only timed, and addresses handed out.
	routes, probes, issued int
	// processes are those that should be idle before a measurement.
	processes []*lab.Process
	// rest is the pause after each timed change.
	rest time.Duration
	// populate creates the routes that stay.
	populate func([]client.Object)
	// object is what asks for a route, and policies is what must exist before it.
	object   func(lab.Route) client.Object
	policies func(lab.Route) []client.Object
}

func (b bench) newSite(t *testing.T, name, class string, layout layout) *site {
	s := &site{Namespace: b.Namespace(t, "bench-"+name), layout: layout, addresses: map[int]string{}}
	s.proxy = &lab.Client{Address: b.Node.Address + ":80"}
	s.rest, s.populate = rest, s.create
	s.object = func(route lab.Route) client.Object { return route.Object() }
	s.policies = func(lab.Route) []client.Object { return nil }
	t.Cleanup(s.proxy.Close)
	s.create([]client.Object{lab.Gateway(gatewayName(0), class)})
	return s
}

func (s *site) create(objects []client.Object) {
	s.T.Helper()
	harness.Must(s.T, lab.CreateAll(s.Namespace, writers, objects))
}

func (s *site) newAddress() string {
	s.issued++
	return lab.BackendAddress(s.issued)
}

// backend returns the objects that a backend still needs.
func (s *site) backend(n int) []client.Object {
	if _, exists := s.addresses[n]; exists {
		return nil
	}
	s.addresses[n] = s.newAddress()
	return lab.Backend(backendName(n), s.addresses[n])
}

// prepare creates the backends of the routes up to size, and returns those routes.
func (s *site) prepare(size int) (routes []client.Object) {
	var backends, policies []client.Object
	for n := range spareBackends {
		backends = append(backends, s.backend(firstSpare+n)...)
	}
	for ; s.routes < size; s.routes++ {
		route, backend := s.layout(s.routes)
		routes, backends = append(routes, s.object(route)), append(backends, s.backend(backend)...)
		policies = append(policies, s.policies(route)...)
	}
	s.create(append(backends, policies...))
	return routes
}

// grow adds routes, and returns once each has served a request and all is quiet.
func (s *site) grow(size int) {
	start := time.Now()
	s.populate(s.prepare(size))
	created := time.Since(start)
	for n := range size {
		if route, backend := s.layout(n); route.Gateway == gatewayName(0) {
			harness.Must(s.T, lab.Poll(func() error { return s.proxy.Reaches(route, s.addresses[backend]) }))
		}
	}
	s.settle()
	s.T.Logf("%d routes: written in %.1f s, served and quiet after %.1f s", size, created.Seconds(), time.Since(start).Seconds())
}

func (s *site) settle() {
	last := s.statusWrites("")
	harness.Eventually(s.T, "status writes to end", func() error {
		time.Sleep(300 * time.Millisecond)
		for _, process := range s.processes {
			process.AwaitIdle()
		}
		before := last
		if last = s.statusWrites(""); last != before {
			return fmt.Errorf("there were %v more", last-before)
		}
		return nil
	})
}

// statusWrites is the API server's count, so it includes writes that failed or changed nothing.
// An empty resource stands for all of Gateway API's, our own and Ingresses.
func (s *site) statusWrites(resource string) float64 {
	text, err := s.Clientset.RESTClient().Get().AbsPath("/metrics").DoRaw(s.T.Context())
	harness.Must(s.T, err)
	return lab.Sum(s.T, string(text), "apiserver_request_total", func(series string) bool {
		has := func(label string) bool { return strings.Contains(series, label) }
		isOurs := has(`group="gateway.networking.`) || has(`group="gatewright.dev"`) || has(`,resource="ingresses"`)
		return isOurs && has(`,resource="`+resource) && has(`subresource="status"`) && !has(`verb="GET"`)
	})
}
