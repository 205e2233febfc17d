package bench

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"gatewright.dev/test/bench/lab"
	"gatewright.dev/test/internal/harness"
)

const ourSeries = "Gatewright"

// product is a site that Gatewright serves.
type product struct {
	bench
	*site
	controller lab.Controller
	envoy      lab.Proxy
}

func (b bench) startController(t testing.TB, flags ...string) lab.Controller {
	controller := b.Node.StartController(t, b.Node.Address, flags...)
	harness.Must(t, lab.Poll(controller.Ready))
	return controller
}

func (b bench) serve(s *site, controller lab.Controller) *product {
	envoy := b.Node.StartProxy(s.Namespace, gatewayName(0))
	harness.Eventually(s.T, "the proxy", envoy.Ready)
	s.processes = []*lab.Process{controller.Process, envoy.Process}
	return &product{b, s, controller, envoy}
}

func (b bench) sweep(s *site, series string, sizes []int) []point {
	for _, size := range sizes {
		s.grow(size)
		b.report.addPoint(series, s.measure())
	}
	return b.report.points(series)
}

func (b bench) judgeLatency(where string, at point) {
	where = fmt.Sprintf("%d routes%s", at.Routes, where)
	limit := 4*at.RouteFloor.Median + 10
	b.report.add("New route → first 200, median, "+where, at.Route.Median, "ms", atMost(limit, "4F + 10 ms"))
	b.report.add("New route → first 200, p99, "+where, at.Route.P99, "ms", atMost(3*limit, "3 × (4F + 10 ms)"))
	b.report.add("Endpoint write → traffic moves, median, "+where, at.Endpoint.Median, "ms", atMost(endpointLimit(at), "3F + 5 ms"))
}

// envoysShare is the work that Envoy does between a route's write and its first 200.
func (p *product) envoysShare(where string) {
	used := sample(medianSamples(), p.rest, func() float64 {
		// Envoy frees the table of the last change after it has served the new one.
		p.envoy.AwaitIdle()
		before := p.envoy.MainThreadCPU()
		_, remove := p.addRoute()
		defer remove()
		return milliseconds(p.envoy.MainThreadCPU() - before)
	})
	p.report.add(fmt.Sprintf("New route: CPU of Envoy's main thread, %d routes%s", p.routes, where), used.Median, "ms", nil)
}

func endpointLimit(at point) float64 { return 3*at.EndpointFloor.Median + 5 }

func (b bench) hosts(t *testing.T) {
	controller := b.startController(t)
	controller.AwaitIdle()
	b.report.add("Controller RSS, empty", controller.RSS(), "MiB", atMost(30, ""))
	p := b.serve(b.newSite(t, "hosts", lab.Class, hostPerRoute), controller)
	if wanted("hosts") {
		points := b.sweep(p.site, ourSeries, b.sizes)
		first, last := points[0], points[len(points)-1]
		b.judgeLatency("", last)
		p.envoysShare("")
		b.report.add(fmt.Sprintf("New route at %d routes, over the time at %d", last.Routes, first.Routes),
			last.Route.Median/first.Route.Median, "×", atMost(2, ""))
	} else {
		p.grow(slices.Max(b.sizes))
	}
	for _, step := range []struct {
		name string
		run  func()
	}{
		{"memory", p.memory}, {"bytes", p.bytes}, {"throughput", p.throughput}, {"listeners", p.listeners},
		{"start", p.start}, {"secrets", p.secrets}, {"burst", p.burst},
	} {
		if wanted(step.name) {
			p.settle()
			step.run()
		}
	}
}

func (b bench) paths(t *testing.T) {
	s := b.newSite(t, "paths", lab.Class, pathPerRoute)
	p := b.serve(s, b.startController(t, "--watch-namespace", s.Name))
	points := b.sweep(s, ourSeries+", one hostname", b.sizes)
	b.judgeLatency(" on one hostname", points[len(points)-1])
	p.envoysShare(" on one hostname")
}

func (b bench) ingresses(t *testing.T) {
	s := b.newSite(t, "ingresses", lab.Class, hostPerRoute)
	s.object = func(route lab.Route) client.Object { return route.Ingress() }
	p := b.serve(s, b.startController(t, "--watch-namespace", s.Name,
		"--ingress-gateway", s.Name+"/"+gatewayName(0), "--ingress-class", gatewayName(0)))
	points := b.sweep(s, ourSeries+", Ingresses", b.extremes())
	b.judgeLatency(" as Ingresses", points[len(points)-1])
	b.report.add(fmt.Sprintf("Controller RSS, %d Ingresses", s.routes), p.settledRSS(), "MiB", nil)
}

// extremes is the smallest size and the largest.
func (b bench) extremes() []int { return slices.Compact([]int{b.sizes[0], b.sizes[len(b.sizes)-1]}) }

func (b bench) gateways(t *testing.T) {
	s := b.newSite(t, "gateways", lab.Class, func(n int) (lab.Route, int) {
		route, backend := hostPerRoute(n)
		route.Gateway = gatewayName(n % *gatewayCount)
		return route, backend
	})
	p := b.serve(s, b.startController(t, "--watch-namespace", s.Name))
	var others []client.Object
	for n := 1; n < *gatewayCount; n++ {
		others = append(others, lab.Gateway(gatewayName(n), lab.Class))
	}
	start := time.Now()
	s.create(others)
	harness.Eventually(t, "every Gateway to be accepted", func() error {
		var list gatewayv1.GatewayList
		s.List(&list)
		for _, gateway := range list.Items {
			if !meta.IsStatusConditionTrue(gateway.Status.Conditions, "Accepted") {
				return fmt.Errorf("%s has %+v", gateway.Name, gateway.Status.Conditions)
			}
		}
		return nil
	})
	b.report.add(fmt.Sprintf("%d Gateways: first write → all Accepted", *gatewayCount), time.Since(start).Seconds(), "s", nil)
	for n := 1; n < min(3, *gatewayCount); n++ {
		harness.Eventually(t, "another proxy", b.NewHost(t).StartProxy(s.Namespace, gatewayName(n)).Ready)
	}
	s.grow(5 * *gatewayCount)
	where := fmt.Sprintf(" on %d Gateways", *gatewayCount)
	b.judgeLatency(where, s.measure())
	b.report.add(fmt.Sprintf("Controller RSS, %d routes%s", s.routes, where), p.controller.RSS(), "MiB", atMost(100, ""))
}

func (b bench) installed(t *testing.T) {
	s := b.newSite(t, "class", *class, hostPerRoute)
	s.proxy.Address = s.Address(gatewayName(0)) + ":80"
	b.sweep(s, "Class "+*class, b.sizes)
}
