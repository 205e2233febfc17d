package bench

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"gatewright.dev/test/bench/lab"
	"gatewright.dev/test/internal/harness"
)

func custom(apiVersion, kind, name string, spec fields) client.Object {
	object := &unstructured.Unstructured{}
	// Decoding gives the plain types that an Unstructured can copy.
	_ = object.UnmarshalJSON([]byte(asJSON(fields{"apiVersion": apiVersion, "kind": kind, "metadata": fields{"name": name}, "spec": spec})))
	return object
}

// An httpsTenant has a hostname, a certificate, a ListenerSet and a route.
type httpsTenant struct {
	route   lab.Route
	objects []client.Object
	client  *lab.Client
}

func (p *product) newHTTPSTenant(authority harness.Certificate, n int) httpsTenant {
	route, _ := hostPerRoute(n + 1)
	route.Service = backendName(0)
	certificate := authority.Issue(p.T, route.Host)
	secret := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: route.Name},
		Type:       corev1.SecretTypeTLS,
		Data:       map[string][]byte{"tls.crt": certificate.CertPEM, "tls.key": certificate.KeyPEM},
	}
	object := route.Object()
	object.Spec.ParentRefs = []gatewayv1.ParentReference{{Kind: new(gatewayv1.Kind("ListenerSet")), Name: gatewayv1.ObjectName(route.Name)}}
	set := custom(gatewayv1.GroupVersion.String(), "ListenerSet", route.Name, fields{
		"parentRef": fields{"name": gatewayName(0)},
		"listeners": []fields{{
			"name": "https", "protocol": "HTTPS", "port": 443, "hostname": route.Host,
			"tls": fields{"certificateRefs": []fields{{"name": route.Name}}},
		}},
	})
	return httpsTenant{route, []client.Object{secret, object, set}, &lab.Client{Address: p.Node.Address + ":443", TLS: authority.Trusted(route.Host)}}
}

func (p *product) awaitTenant(tenant httpsTenant) {
	harness.Must(p.T, lab.Poll(func() error { return tenant.client.Reaches(tenant.route, p.addresses[0]) }))
}

func (b bench) httpsTenants(t *testing.T) {
	s := b.newSite(t, "https", lab.Class, hostPerRoute)
	s.Patch("Gateway", gatewayName(0), "spec: {allowedListeners: {namespaces: {from: Same}}}")
	p := b.serve(s, b.startController(t, "--watch-namespace", s.Name))
	s.grow(1)
	authority := harness.NewAuthority(t)
	var tenants []httpsTenant
	add := func(count int) {
		var objects []client.Object
		for range count {
			tenants = append(tenants, p.newHTTPSTenant(authority, len(tenants)))
			objects = append(objects, tenants[len(tenants)-1].objects...)
		}
		s.create(objects)
		for _, tenant := range tenants[len(tenants)-count:] {
			p.awaitTenant(tenant)
			tenant.client.Close()
		}
		s.settle()
	}
	var goal *target
	for _, size := range []int{*httpsTenants / 20, *httpsTenants} {
		add(size - len(tenants))
		witness := tenants[0]
		p.awaitTenant(witness)
		dials := witness.client.Dials
		var envoy, controller, sent []float64
		for range 5 {
			envoyBefore, controllerBefore := p.envoy.CPU(), p.controller.CPU()
			sent = append(sent, p.sent(func() { add(1) }))
			envoy = append(envoy, milliseconds(p.envoy.CPU()-envoyBefore))
			controller = append(controller, milliseconds(p.controller.CPU()-controllerBefore))
			// A draining connection closes after one more answer, so the second request would dial.
			p.awaitTenant(witness)
			p.awaitTenant(witness)
		}
		report := func(name string, value float64, unit string, goal *target) {
			b.report.add(fmt.Sprintf("One more HTTPS tenant among %d: %s", size, name), value, unit, goal)
		}
		report("Envoy's CPU", lab.Median(envoy), "ms", goal)
		report("the controller's CPU", lab.Median(controller), "ms", nil)
		report("open connections drained", float64(witness.client.Dials-dials), "", atMost(0, ""))
		report("bytes", lab.Median(sent)/1024, "KiB", nil)
		if goal != nil {
			report("bytes, of the whole config", 100*lab.Median(sent)/p.wholeConfig(), "%", atMost(2, ""))
			report("Envoy's RSS", p.envoy.RSS(), "MiB", nil)
		}
		goal = atMost(max(50, 3*lab.Median(envoy)), fmt.Sprintf("50 ms, or 3 × that among %d", size))
	}
}
