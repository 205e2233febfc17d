package e2e

import (
	"fmt"
	"net/netip"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"gatewright.dev/test/internal/harness"
)

func applyGatewayWithAddresses(ns *harness.Namespace, addresses string) {
	ns.T.Helper()
	ns.Apply(`
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: edge}
spec:
  gatewayClassName: gatewright
  addresses: [%s]
  listeners: [{name: http, protocol: HTTP, port: 80}]
`, addresses)
}

// awaitAddresses waits for the Service to be of this type, and for the Gateway to show exactly
// what want makes of it: a routability and a value for each address.
func awaitAddresses(ns *harness.Namespace, kind corev1.ServiceType, want func(*corev1.Service) []string) (service corev1.Service) {
	ns.T.Helper()
	harness.Eventually(ns.T, "the Gateway's addresses", func() error {
		gateway, err := ns.TryGet("Gateway", "edge")
		if err != nil {
			return err
		}
		if _, err := ns.TryGet("Service", "edge-gatewright"); err != nil {
			return err
		}
		service = corev1.Service{}
		ns.Get("edge-gatewright", &service)
		var shown []string
		addresses, _, _ := unstructured.NestedSlice(gateway.Object, "status", "addresses")
		for _, address := range addresses {
			fields := address.(map[string]any)
			shown = append(shown, fmt.Sprint(fields["routability"]), fmt.Sprint(fields["value"]))
		}
		if service.Spec.Type != kind || fmt.Sprintf("%q", shown) != fmt.Sprintf("%q", want(&service)) {
			return fmt.Errorf("a %s Service, and %q where %q is wanted", service.Spec.Type, shown, want(&service))
		}
		return nil
	})
	return service
}

func balancerIP(service *corev1.Service) string {
	for _, ingress := range service.Status.LoadBalancer.Ingress {
		return ingress.IP
	}
	return "none yet"
}

func TestAGatewayGetsAddressesOfTheRoutabilityThatItAsksFor(t *testing.T) {
	ns := harness.Parallel(t)
	assigned := func(status, reason string) harness.Want {
		return harness.Want{Type: "AddressesAssigned", Status: status, Reason: reason}
	}
	noAddress := harness.Want{Type: "Programmed", Status: "False", Reason: "AddressNotAssigned"}
	inCluster := func(s *corev1.Service) []string { return []string{"Cluster", s.Spec.ClusterIP} }
	ns.ApplyRoute("web", "edge", "/", "web")
	ns.Backend("web")

	applyGatewayWithAddresses(ns, "{routability: Cluster, value: 192.0.2.1}")
	awaitMessage(ns, "Gateway", "edge", noAddress, "192.0.2.1")
	ns.Await("Gateway", "edge", assigned("False", "NotAssigned"))

	applyGatewayWithAddresses(ns, "{routability: Cluster}")
	service := awaitAddresses(ns, corev1.ServiceTypeClusterIP, inCluster)
	ns.Await("Gateway", "edge", assigned("True", "AddressesAssigned"))
	harness.Request{URL: "http://" + ns.Address("edge")}.AwaitBackend(t, "web")

	applyGatewayWithAddresses(ns, "{type: IPAddress}, {routability: Cluster}")
	awaitAddresses(ns, corev1.ServiceTypeLoadBalancer, func(s *corev1.Service) []string {
		// The local cluster's load balancer reuses the cluster IP, and one address meets only one entry.
		if balancerIP(s) == service.Spec.ClusterIP {
			return inCluster(s)
		}
		return []string{"", balancerIP(s), "Cluster", service.Spec.ClusterIP}
	})

	applyGatewayWithAddresses(ns, "{routability: testing.x-k8s.io/sentinel}, {routability: example.com/Vpc}")
	awaitAddresses(ns, corev1.ServiceTypeLoadBalancer, func(s *corev1.Service) []string {
		return []string{"testing.x-k8s.io/sentinel", balancerIP(s)}
	})
	awaitMessage(ns, "Gateway", "edge", assigned("False", "PartiallyAssigned"), "spec.addresses[1]")
	ns.Await("Gateway", "edge", harness.Programmed)

	// No load balancer stands in for a scope that is not supported.
	applyGatewayWithAddresses(ns, "{routability: example.com/Vpc}")
	awaitMessage(ns, "Gateway", "edge", noAddress, "example.com/Vpc")
	ns.Await("Gateway", "edge", assigned("False", "NotAssigned"))
	harness.Eventually(t, "the load balancer to go", func() error {
		var now corev1.Service
		ns.Get("edge-gatewright", &now)
		return contains(string(now.Spec.Type), "ClusterIP")
	})

	// Kubernetes keeps the start of the range for static addresses.
	var apiServer corev1.Service
	harness.In(t, "default").Get("kubernetes", &apiServer)
	static := netip.MustParseAddr(apiServer.Spec.ClusterIP)
	for range 12 {
		static = static.Next()
	}
	applyGatewayWithAddresses(ns, fmt.Sprintf("{routability: Cluster, value: %q}", static))
	awaitMessage(ns, "Gateway", "edge", noAddress, "delete the Service")
	ns.Delete("Service", "edge-gatewright")
	awaitAddresses(ns, corev1.ServiceTypeClusterIP, func(*corev1.Service) []string { return []string{"Cluster", static.String()} })
	harness.Request{URL: "http://" + ns.Address("edge")}.AwaitBackend(t, "web")
}

func TestListenerFiltersAndATelemetryPolicyAreProgrammed(t *testing.T) {
	ns := harness.Parallel(t)
	ns.Apply(`
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: edge}
spec:
  gatewayClassName: gatewright
  listeners:
  - name: http
    protocol: HTTP
    port: 80
    filters:
      requests:
      - {type: ExternalAuth, externalAuth: {protocol: HTTP, http: {}, backendRef: {name: auth, port: 80}}}
---
apiVersion: gateway.networking.x-k8s.io/v1alpha1
kind: XTelemetryPolicy
metadata: {name: traces}
spec:
  targetRefs: [{group: gateway.networking.k8s.io, kind: Gateway, name: edge}]
  tracing: {mode: Enabled, provider: {backendRef: {name: auth, port: 80}}}
`)
	ns.ApplyRoute("web", "edge", "/", "web")
	ns.Backend("web")
	request := harness.Request{URL: "http://" + ns.Address("edge")}
	request.AwaitStatus(t, 500)
	ns.Await("XTelemetryPolicy", "traces", harness.Want{Type: "ResolvedRefs", Status: "False", Reason: "BackendNotFound"})

	ns.Backend("auth")
	request.AwaitBackend(t, "web")
	ns.Await("XTelemetryPolicy", "traces", harness.Programmed)
}
