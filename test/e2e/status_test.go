package e2e

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"syscall"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"gatewright.dev/test/internal/harness"
)

func scaleProxies(ns *harness.Namespace, replicas int) {
	ns.T.Helper()
	fleet := ns.Fleet("edge").Name
	ns.Patch("Deployment", fleet, "spec: {replicas: %d}", replicas)
	ns.AwaitRollout(fleet)
}

// applyUntilProgrammed returns the moment a watch shows the route programmed. Polling would give
// a premature status the time to come true.
func applyUntilProgrammed(ns *harness.Namespace, name, prefix, service string) {
	ns.T.Helper()
	watcher, err := client.NewWithWatch(ns.Config, client.Options{Scheme: ns.Client.Scheme(), Mapper: ns.Client.RESTMapper()})
	harness.Must(ns.T, err)
	// A watch from the newest version fails if the API server's cache does not catch up with etcd.
	fromCache := &client.ListOptions{Namespace: ns.Name, Raw: &metav1.ListOptions{ResourceVersion: "0"}}
	watch, err := watcher.Watch(ns.T.Context(), &gatewayv1.HTTPRouteList{}, fromCache, client.MatchingFields{"metadata.name": name})
	harness.Must(ns.T, err)
	defer watch.Stop()
	defer time.AfterFunc(harness.Patience, watch.Stop).Stop()
	ns.ApplyRoute(name, "edge", prefix, service)
	for event := range watch.ResultChan() {
		route, ok := event.Object.(*gatewayv1.HTTPRoute)
		if !ok {
			ns.T.Fatalf("the watch failed: %+v", event.Object)
		}
		if *route.Spec.Rules[0].Matches[0].Path.Value != prefix || len(route.Status.Parents) == 0 {
			continue
		}
		condition := meta.FindStatusCondition(route.Status.Parents[0].Conditions, "Programmed")
		if condition.Status == metav1.ConditionTrue && condition.ObservedGeneration == route.Generation {
			return
		}
	}
	ns.T.Fatalf("route %s was not programmed", name)
}

func TestOnceARouteIsProgrammedEveryProxyServesItAtTheFirstTry(t *testing.T) {
	ns := harness.Parallel(t)
	ns.ApplyGateway("edge")
	ns.Backend("web")
	scaleProxies(ns, 3)
	ns.Address("edge")
	proxies := ns.Proxies("edge")

	for round := range 30 {
		// Each round needs a cluster that the proxies have never seen. Every other one is an edit.
		service, prefix := fmt.Sprintf("web-%d", round), fmt.Sprintf("/round-%d", round)
		ns.Apply("{apiVersion: v1, kind: Service, metadata: {name: %s}, spec: {clusterIP: None, ports: [{name: http, port: 80}]}}", service)
		ns.Apply(`
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: %[1]s, labels: {kubernetes.io/service-name: %[1]s}}
addressType: IPv4
ports: [{name: http, port: 8080}]
endpoints: [{addresses: [%[2]s]}]
`, service, ns.Pods(map[string]string{"app": "web"})[0].Status.PodIP)
		applyUntilProgrammed(ns, fmt.Sprintf("route-%d", round/2), prefix, service)
		for _, proxy := range proxies {
			harness.Must(t, harness.Request{URL: "http://" + proxy.Status.PodIP + prefix}.Reaches("web"))
		}
	}
}

func TestNoStatusIsWrittenWhileNothingChangesForUsers(t *testing.T) {
	ns := harness.Exclusive(t)
	ns.Serving()
	ns.Await("HTTPRoute", "web", harness.Programmed)
	ns.ApplyRoute("probe", "edge", "/probe", "web")
	ns.Await("HTTPRoute", "probe", harness.Programmed)
	harness.Eventually(t, "the Gateway to count both routes", func() error {
		var gateway gatewayv1.Gateway
		if ns.Get("edge", &gateway); gateway.Status.Listeners[0].AttachedRoutes != 2 {
			return fmt.Errorf("it has %+v", gateway.Status.Listeners)
		}
		return nil
	})
	versions := func() map[string]string {
		found := map[string]string{}
		for kind, name := range map[string]string{"GatewayClass": "gatewright", "Gateway": "edge", "HTTPRoute": "web"} {
			object, err := ns.TryGet(kind, name)
			harness.Must(t, err)
			found[kind] = object.GetResourceVersion()
		}
		return found
	}
	before := versions()

	for number, step := range []struct {
		name    string
		disturb func()
	}{
		{"endpoint churn", func() {
			harness.Run(t, "kubectl", "-n", ns.Name, "rollout", "restart", "deployment", "web")
			ns.AwaitRollout("web")
		}},
		{"a scale-up", func() { scaleProxies(ns, 2) }},
		{"a rollout", func() {
			harness.Run(t, "kubectl", "-n", ns.Name, "rollout", "restart", "deployment", ns.Fleet("edge").Name)
			ns.AwaitRollout(ns.Fleet("edge").Name)
		}},
		{"a change of leader", func() { harness.In(t, harness.System).Delete("Pod", harness.Leader(t).Name) }},
		{"a restart of every controller", func() { harness.RestartControllers(t) }},
	} {
		step.disturb()
		// Only a leader that hears from every proxy can program this edit.
		harness.Leader(t)
		applyUntilProgrammed(ns, "probe", fmt.Sprintf("/probe-%d", number), "web")
		if after := versions(); !maps.Equal(before, after) {
			t.Fatalf("%s changed the resourceVersions from %v to %v", step.name, before, after)
		}
	}
}

// awaitWarnings waits for Warning Events, each given as its object's kind and its reason.
func awaitWarnings(ns *harness.Namespace, wanted ...string) {
	ns.T.Helper()
	harness.Eventually(ns.T, fmt.Sprintf("the warnings %q", wanted), func() error {
		var events corev1.EventList
		ns.List(&events, client.MatchingFields{"type": "Warning"})
		var seen []string
		for _, event := range events.Items {
			seen = append(seen, event.InvolvedObject.Kind+" "+event.Reason)
		}
		if slices.ContainsFunc(wanted, func(warning string) bool { return !slices.Contains(seen, warning) }) {
			return fmt.Errorf("there are only %q", seen)
		}
		return nil
	})
}

func TestScalingToZeroIsReportedInStatusAndEvents(t *testing.T) {
	ns := harness.Parallel(t)
	address := ns.Serving()
	ns.Await("HTTPRoute", "web", harness.Programmed)

	scaleProxies(ns, 0)
	ns.Await("HTTPRoute", "web", harness.Want{Type: "Programmed", Status: "False", Reason: "NoProxies"})
	ns.Await("Gateway", "edge", harness.Want{Type: "Programmed", Status: "False", Reason: "NoProxies", Listener: "http"})
	ns.Await("Gateway", "edge", harness.Want{Type: "Programmed", Status: "False", Reason: "NoResources"})
	awaitWarnings(ns, "HTTPRoute NoProxies", "Gateway NoResources")
	var gateway gatewayv1.Gateway
	ns.Get("edge", &gateway)
	if status := gateway.Status; !meta.IsStatusConditionTrue(status.Conditions, "Accepted") || len(status.Addresses) != 1 || status.Addresses[0].Value != address {
		t.Errorf("the Gateway lost Accepted or its address: %+v", status)
	}

	scaleProxies(ns, 1)
	ns.Await("HTTPRoute", "web", harness.Programmed)
}

// applySelfManagedGateway applies Gateway "edge" with one HTTP listener, and returns its URL.
func applySelfManagedGateway(ns *harness.Namespace) string {
	ns.T.Helper()
	port := harness.FreePort(ns.T)
	applyParameters(ns, "{selfManaged: true}")
	applyGatewayWithParameters(ns, "edge")
	ns.Patch("Gateway", "edge", "spec: {listeners: [{name: http, protocol: HTTP, port: %s}]}", port)
	// Before any proxy connects, which would otherwise be given port 80 first.
	ns.Await("Gateway", "edge", isAccepted)
	return "http://127.0.0.1:" + port
}

func TestWhatEnvoyRefusesIsReportedOnItsRouteAloneUntilThatChanges(t *testing.T) {
	ns := harness.Parallel(t)
	url := applySelfManagedGateway(ns)
	applyHostService(ns, "web", hostBackend(t, "web"))
	ns.ApplyRoute("picky", "edge", "/picky", "web")
	ns.Patch("HTTPRoute", "picky", `spec: {rules: [{
  matches: [{path: {type: RegularExpression, value: "/picky[a-z]{1000}"}}], backendRefs: [{name: web, port: 80}]}]}`)
	ns.ApplyRoute("web", "edge", "/web", "web")
	ns.Await("HTTPRoute", "picky", isAccepted)
	// This Envoy takes smaller regexes than the controller believes.
	ns.StartEnvoy("edge", harness.Leader(t).Status.PodIP, harness.XDSPort,
		"layered_runtime: {layers: [{name: strict, static_layer: {re2.max_program_size.error_level: 1000}}]}")

	awaitMessage(ns, "HTTPRoute", "picky", harness.Want{Type: "Programmed", Status: "False", Reason: "Refused"}, "program size")
	awaitWarnings(ns, "HTTPRoute Refused")
	harness.Eventually(t, "status to name the proxy", func() error { return says("status -o json -n "+ns.Name, 0, `"state": "Refusing"`) })
	ns.Await("Gateway", "edge", harness.Programmed)
	ns.Await("HTTPRoute", "web", harness.Programmed)
	harness.Must(t, harness.Request{URL: url + "/web"}.Reaches("web"))
	for _, route := range []string{"later", "picky"} {
		applyUntilProgrammed(ns, route, "/"+route, "web")
		harness.Must(t, harness.Request{URL: url + "/" + route}.Reaches("web"))
	}
}

func TestAFrozenProxyOnAFollowerHoldsProgrammedBackUntilItIsDropped(t *testing.T) {
	ns := harness.Parallel(t)
	applySelfManagedGateway(ns)
	leader := harness.Leader(t)
	followers := slices.DeleteFunc(harness.Controllers(t), func(pod corev1.Pod) bool { return pod.Name == leader.Name })
	frozen := ns.StartEnvoy("edge", followers[0].Status.PodIP, harness.XDSPort)
	// The leader can know of this proxy only through the follower.
	ns.Await("Gateway", "edge", harness.Programmed)
	harness.Run(t, "kubectl", "-n", ns.Name, "wait", "--for=condition=Ready", "--timeout=2m", "gatewayparameters/own")

	harness.Must(t, frozen.Signal(syscall.SIGSTOP))
	defer func() { harness.Must(t, frozen.Signal(syscall.SIGCONT)) }()
	ns.Apply("{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80}]}}")
	ns.ApplyRoute("web", "edge", "/", "web")
	ns.Await("HTTPRoute", "web", harness.Want{Type: "Programmed", Status: "False", Reason: "Pending"})
	ns.StartEnvoy("edge", leader.Status.PodIP, harness.XDSPort)
	ns.Await("HTTPRoute", "web", harness.Programmed)
}

func TestOurStatusEntriesComeAndGoAroundAnotherControllers(t *testing.T) {
	ns := harness.Parallel(t)
	ns.ApplyGateway("edge")
	ns.ApplyRoute("web", "elsewhere", "/", "web")
	harness.Run(t, "kubectl", "-n", ns.Name, "patch", "httproute", "web", "--subresource=status", "--type=merge", "--patch", `
status:
  parents:
  - controllerName: example.com/other
    parentRef: {name: elsewhere}
    conditions: [{type: Accepted, status: "True", reason: Accepted, message: theirs, lastTransitionTime: "2001-01-01T00:00:00Z"}]
`)
	var route gatewayv1.HTTPRoute
	ns.Get("web", &route)
	theirs := route.Status.Parents[0]
	awaitEntries := func(count int) {
		t.Helper()
		harness.Eventually(t, fmt.Sprintf("%d status entries", count), func() error {
			var route gatewayv1.HTTPRoute
			ns.Get("web", &route)
			parents := route.Status.Parents
			if len(parents) == 0 || !reflect.DeepEqual(parents[0], theirs) {
				t.Fatalf("the other controller's entry has changed: %+v", parents)
			}
			if len(parents) != count {
				return fmt.Errorf("there are %d", len(parents))
			}
			return nil
		})
	}

	ns.Patch("HTTPRoute", "web", "spec: {parentRefs: [{name: edge}, {name: elsewhere}]}")
	awaitEntries(2)
	ns.Delete("Gateway", "edge")
	awaitEntries(1)
}
