package bench

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"gatewright.dev/test/bench/lab"
	"gatewright.dev/test/internal/harness"
)

// rest lets what follows a change, such as its status write, end before the next sample.
const rest = 25 * time.Millisecond

type latency struct {
	Median  float64 `json:"medianMs"`
	P99     float64 `json:"p99Ms"`
	Samples int     `json:"samples"`
}

func summarise(taken []float64) latency {
	return latency{lab.Median(taken), lab.Quantile(taken, 0.99), len(taken)}
}

func milliseconds(duration time.Duration) float64 { return duration.Seconds() * 1000 }

func sample(count int, pause time.Duration, one func() float64) latency {
	var taken []float64
	for start := time.Now(); len(taken) < count && (len(taken) < 5 || time.Since(start) < *sampleTime); {
		taken = append(taken, one())
		time.Sleep(pause)
	}
	return summarise(taken)
}

// point is the latencies at one size.
type point struct {
	Routes        int     `json:"routes"`
	Route         latency `json:"route"`
	Endpoint      latency `json:"endpoint"`
	RouteFloor    latency `json:"routeFloor"`
	EndpointFloor latency `json:"endpointFloor"`
}

// medianSamples is for a figure of which only the median counts, as it needs fewer than a p99.
func medianSamples() int { return (*samples + 3) / 4 }

func (s *site) measure() point {
	fewer := medianSamples()
	result := point{Routes: s.routes}
	routeFloor, endRouteFloor := s.routeFloor()
	result.RouteFloor = sample(fewer, rest, routeFloor)
	endRouteFloor()
	endpointFloor, endEndpointFloor := s.endpointFloor()
	result.EndpointFloor = sample(fewer, rest, endpointFloor)
	endEndpointFloor()
	s.settle()
	result.Route = sample(*samples, s.rest, func() float64 {
		took, remove := s.addRoute()
		time.Sleep(s.rest)
		remove()
		return took
	})
	result.Endpoint = sample(fewer, s.rest, s.moveEndpoint)
	s.T.Logf("%+v", result)
	return result
}

// timed is the time from the start of a write until its effect, which may precede the write's answer.
func (s *site) timed(write, awaitEffect func() error) float64 {
	written, start := make(chan error, 1), time.Now()
	go func() { written <- write() }()
	err := awaitEffect()
	took := time.Since(start)
	harness.Must(s.T, <-written)
	harness.Must(s.T, err)
	return milliseconds(took)
}

func (s *site) untilReaching(route lab.Route, address string) func() error {
	return func() error { return lab.Poll(func() error { return s.proxy.Reaches(route, address) }) }
}

// newProbe is a route that has never existed, to a Service that no route uses.
func (s *site) newProbe() (route lab.Route, address string) {
	s.probes++
	route, _ = s.layout(firstSpare + s.probes)
	backend := firstSpare + s.probes%spareBackends
	route.Gateway, route.Service = gatewayName(0), backendName(backend)
	return route, s.addresses[backend]
}

func (s *site) addRoute() (took float64, remove func()) {
	route, address := s.newProbe()
	policies := s.policies(route)
	if len(policies) > 0 {
		s.create(policies)
		time.Sleep(s.rest)
	}
	object := s.object(route)
	object.SetNamespace(s.Name)
	took = s.timed(func() error { return s.Client.Create(s.T.Context(), object) }, s.untilReaching(route, address))
	return took, func() {
		harness.Must(s.T, s.Client.Delete(s.T.Context(), object))
		harness.Must(s.T, lab.Poll(func() error { return s.proxy.Answers(route, http.StatusNotFound) }))
		for _, policy := range policies {
			policy.SetNamespace(s.Name)
			harness.Must(s.T, s.Client.Delete(s.T.Context(), policy))
		}
	}
}

// moveEndpoint replaces the first route's only endpoint.
func (s *site) moveEndpoint() float64 {
	route, backend := s.layout(0)
	s.addresses[backend] = s.newAddress()
	slice := lab.Slice(route.Service, s.addresses[backend])
	slice.Namespace = s.Name
	return s.timed(func() error { return s.Client.Update(s.T.Context(), slice) }, s.untilReaching(route, s.addresses[backend]))
}

// routeFloor times the creation of a route, of no Gateway, until its watch event.
func (s *site) routeFloor() (one func() float64, end func()) {
	labels := client.MatchingLabels{"bench": "floor"}
	events := s.watch(&gatewayv1.HTTPRouteList{}, labels)
	return func() float64 {
		route, _ := s.newProbe()
		route.Gateway = "none"
		object := route.Object()
		object.Namespace, object.Labels = s.Name, labels
		took := s.timed(func() error { return s.Client.Create(s.T.Context(), object) }, untilEvent(events, watch.Added))
		harness.Must(s.T, s.Client.Delete(s.T.Context(), object))
		return took
	}, events.Stop
}

// endpointFloor times the update of an EndpointSlice, of no route, until its watch event.
func (s *site) endpointFloor() (one func() float64, end func()) {
	const backend = firstSpare + spareBackends
	s.create(s.backend(backend))
	events := s.watch(&discoveryv1.EndpointSliceList{}, client.MatchingLabels{discoveryv1.LabelServiceName: backendName(backend)})
	harness.Must(s.T, untilEvent(events, watch.Added)())
	return func() float64 {
		slice := lab.Slice(backendName(backend), s.newAddress())
		slice.Namespace = s.Name
		return s.timed(func() error { return s.Client.Update(s.T.Context(), slice) }, untilEvent(events, watch.Modified))
	}, events.Stop
}

// watch starts from the API server's cache, as the local etcd is slow to confirm that it is current.
func (s *site) watch(list client.ObjectList, labels client.MatchingLabels) watch.Interface {
	watcher, err := client.NewWithWatch(s.Config, client.Options{Mapper: s.Client.RESTMapper()})
	harness.Must(s.T, err)
	options := &client.ListOptions{Namespace: s.Name, Raw: &metav1.ListOptions{ResourceVersion: "0"}}
	events, err := watcher.Watch(s.T.Context(), list, options, labels)
	harness.Must(s.T, err)
	return events
}

func untilEvent(events watch.Interface, kind watch.EventType) func() error {
	return func() error { return until(events, func(event watch.Event) bool { return event.Type == kind }) }
}

func until(events watch.Interface, done func(watch.Event) bool) error {
	for {
		select {
		case event, open := <-events.ResultChan():
			if !open || event.Type == watch.Error {
				return fmt.Errorf("the watch ended: %v", event.Object)
			}
			if done(event) {
				return nil
			}
		case <-time.After(harness.Patience):
			return errors.New("the awaited watch event did not come")
		}
	}
}
