package bench

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"gatewright.dev/test/bench/lab"
	"gatewright.dev/test/internal/harness"
)

const traefikSeries = "Traefik"

// Traefik makes at most 5 API requests a second, and applies no config while status writes wait.
// That limit is kept out of its figures: it gets long rests, and the population's status is
// written for it.
func (b bench) traefik(series string, layout layout) func(*testing.T) {
	return func(t *testing.T) {
		b.Ensure(t, lab.GatewayClass("traefik", "traefik.io/gateway-controller"))
		s := b.newSite(t, "traefik", "traefik", layout)
		start := func() {
			s.processes = []*lab.Process{b.Node.Start(t, t.TempDir(), "traefik", "--entrypoints.web.address=:80",
				"--providers.kubernetesgateway.namespaces="+s.Name, "--providers.providersthrottleduration=1ms",
				"--global.checknewversion=false", "--global.sendanonymoususage=false")}
		}
		start()
		s.grow(1)
		var model gatewayv1.HTTPRoute
		first, _ := s.layout(0)
		s.Get(first.Name, &model)
		s.rest = time.Second
		s.populate = func(routes []client.Object) {
			s.processes[0].Kill()
			for _, object := range routes {
				route := object.(*gatewayv1.HTTPRoute)
				route.Namespace = s.Name
				harness.Must(t, s.Client.Create(t.Context(), route))
				route.Status = *model.Status.DeepCopy()
				harness.Must(t, s.Client.Status().Update(t.Context(), route))
			}
			start()
		}
		b.sweep(s, series, slices.DeleteFunc(slices.Clone(b.sizes), func(size int) bool { return size > *traefikLimit }))
		b.report.add(fmt.Sprintf("RSS of %s, %d routes", series, s.routes), s.processes[0].RSS(), "MiB", nil)
	}
}

// compareWithTraefik sets our largest size against Traefik's nearest to 1,000 routes.
func (b bench) compareWithTraefik() {
	ours, theirs := b.report.points(ourSeries), b.report.points(traefikSeries)
	if len(ours) == 0 || len(theirs) == 0 {
		return
	}
	our, their := ours[len(ours)-1], theirs[0]
	for _, at := range theirs {
		if at.Routes <= 1000 {
			their = at
		}
	}
	b.report.add(fmt.Sprintf("New route: Traefik's time at %d routes, over ours at %d", their.Routes, our.Routes),
		their.Route.Median/our.Route.Median, "×", atLeast(15))
}
