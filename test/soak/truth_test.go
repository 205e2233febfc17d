package soak

import (
	"fmt"
	"net/http"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"gatewright.dev/test/bench/lab"
	"gatewright.dev/test/internal/harness"
)

// awaitFreshConfig shows that changes flow again after a fault, which traffic alone cannot: every
// address that a route has ever had still answers.
func (s *system) awaitFreshConfig(n int) {
	canary := route(fmt.Sprint("canary-", n), lasting(0, 0).Service)
	harness.Must(s.t, lab.CreateAll(s.ns, 1, []client.Object{canary.Object()}))
	s.ns.Await("HTTPRoute", canary.Name, harness.Programmed)
	s.awaitOnEachProxy("a new route", func(client *lab.Client) error { return client.Answers(canary, http.StatusOK) })
	s.ns.Delete("HTTPRoute", canary.Name)
}

func (s *system) awaitOnEachProxy(what string, check func(*lab.Client) error) {
	for _, proxy := range s.proxies {
		client := proxy.client()
		harness.Eventually(s.t, what+" at "+client.Address, func() error { return check(client) })
		client.Close()
	}
}

// awaitTruth requires the cluster's objects, their status and what each proxy serves to agree.
func (s *system) awaitTruth(churn *churn) {
	s.ns.Await("Gateway", gateway, harness.Programmed)
	s.awaitOnEachProxy("status and traffic to agree", func(client *lab.Client) error {
		var routes gatewayv1.HTTPRouteList
		var edge gatewayv1.Gateway
		s.ns.List(&routes)
		s.ns.Get(gateway, &edge)
		if attached := edge.Status.Listeners[0].AttachedRoutes; int(attached) != len(routes.Items) {
			return fmt.Errorf("%d routes are said to be attached, of %d", attached, len(routes.Items))
		}
		backends := s.backends()
		for _, object := range routes.Items {
			if err := checkRoute(client, &object, backends); err != nil {
				return err
			}
		}
		for n := range churn.oldest {
			if err := client.Answers(passing(n), http.StatusNotFound); err != nil {
				return err
			}
		}
		return nil
	})
}

// backends has each Service's endpoint, or "" if an edit was cut short before its EndpointSlice.
func (s *system) backends() map[string]string {
	var services corev1.ServiceList
	var slices discoveryv1.EndpointSliceList
	s.ns.List(&services)
	s.ns.List(&slices)
	addresses, backends := map[string]string{}, map[string]string{}
	for _, slice := range slices.Items {
		addresses[slice.Name] = slice.Endpoints[0].Addresses[0]
	}
	for _, service := range services.Items {
		backends[service.Name] = addresses[service.Name]
	}
	return backends
}

func checkRoute(client *lab.Client, object *gatewayv1.HTTPRoute, backends map[string]string) error {
	route := route(object.Name, string(object.Spec.Rules[0].BackendRefs[0].Name))
	address, resolves := backends[route.Service]
	if !lab.Condition(object, "Accepted") || lab.Condition(object, "Programmed") != resolves || lab.Condition(object, "ResolvedRefs") != resolves {
		return fmt.Errorf("%s at generation %d (its Service exists: %t) has %+v", route.Name, object.Generation, resolves, object.Status)
	}
	switch {
	case !resolves:
		return client.Answers(route, http.StatusInternalServerError)
	case address == "":
		return client.Answers(route, http.StatusServiceUnavailable)
	default:
		return client.Reaches(route, address)
	}
}
