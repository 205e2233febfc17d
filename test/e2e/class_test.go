package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"gatewright.dev/test/internal/harness"
)

const classFinalizer = "gateway-exists-finalizer.gateway.networking.k8s.io"

func applyClass(ns *harness.Namespace, name, controller, finalizers string) {
	ns.Apply(`{apiVersion: gateway.networking.k8s.io/v1, kind: GatewayClass,
  metadata: {name: %s, finalizers: [%s]}, spec: {controllerName: %s}}`, name, finalizers, controller)
}

func applyGatewayOfClass(ns *harness.Namespace, name, class string) {
	ns.Apply(`{apiVersion: gateway.networking.k8s.io/v1, kind: Gateway, metadata: {name: %s},
  spec: {gatewayClassName: %s, listeners: [{name: http, protocol: HTTP, port: 80}]}}`, name, class)
}

func awaitFinalizers(ns *harness.Namespace, class, wanted string) {
	ns.T.Helper()
	awaitField(ns, "GatewayClass", class, wanted, "metadata", "finalizers")
}

func TestADeletedClassStaysAndServesUntilItsLastGatewayGoes(t *testing.T) {
	ns := harness.Parallel(t)
	ours, theirs := ns.Name, ns.Name+"-theirs"
	applyClass(ns, ours, "gatewright.dev/gateway-controller", "example.com/other")
	applyClass(ns, theirs, "example.com/controller", classFinalizer)
	applyGatewayOfClass(ns, "edge", ours)
	awaitFinalizers(ns, ours, "[example.com/other "+classFinalizer+"]")
	ns.Patch("GatewayClass", ours, "metadata: {finalizers: null}")
	awaitFinalizers(ns, ours, "["+classFinalizer+"]")

	ns.Backend("web", "late")
	ns.ApplyRoute("web", "edge", "/", "web")
	url := "http://" + ns.Address("edge")
	harness.Request{URL: url}.AwaitBackend(t, "web")
	underLoad(ns, url, func() {
		ns.Delete("GatewayClass", ours)
		ns.ApplyRoute("late", "edge", "/late", "late")
		harness.Request{URL: url + "/late"}.AwaitBackend(t, "late")
	})
	awaitFinalizers(ns, ours, "["+classFinalizer+"]")

	ns.Delete("Gateway", "edge")
	harness.Eventually(t, "the class to go", func() error { return absent(ns, ours, "GatewayClass") })
	// No Gateway uses it, but its finalizer is its own controller's to remove.
	awaitFinalizers(ns, theirs, "["+classFinalizer+"]")
	ns.Patch("GatewayClass", theirs, "metadata: {finalizers: null}")
}

func TestAClassReportsTheVersionOfTheCRDs(t *testing.T) {
	ns := harness.Exclusive(t)
	const crd, annotation = "udproutes.gateway.networking.k8s.io", "gateway.networking.k8s.io/bundle-version"
	// A namespaced controller lacks the right to a class's Events unless the chart adds it.
	harness.Upgrade(t, "--set", "watchNamespaces={"+ns.Name+"}")
	applyClass(ns, ns.Name, "gatewright.dev/gateway-controller", "")
	ns.Await("GatewayClass", ns.Name, harness.Want{Type: "SupportedVersion", Status: "True", Reason: "SupportedVersion"})

	installed, err := ns.TryGet("CustomResourceDefinition", crd)
	harness.Must(t, err)
	setVersion := func(version string) {
		ns.Patch("CustomResourceDefinition", crd, "metadata: {annotations: {%s: %s}}", annotation, version)
	}
	defer setVersion(installed.GetAnnotations()[annotation])
	setVersion("v1.99.0")
	unsupported := harness.Want{Type: "SupportedVersion", Status: "False", Reason: "UnsupportedVersion"}
	awaitMessage(ns, "GatewayClass", ns.Name, unsupported, "v1.99.0 (UDPRoute)")
	ns.Await("GatewayClass", ns.Name, isAccepted)
	harness.Eventually(t, "an Event on the class", func() error {
		var events corev1.EventList
		harness.In(t, "default").List(&events, client.MatchingFields{"involvedObject.name": ns.Name})
		return contains(fmt.Sprint(events.Items), "UnsupportedVersion")
	})
}

func TestAControllerWithoutTheRightsToCRDsAndFinalizersStillServes(t *testing.T) {
	ns := harness.Exclusive(t)
	role, err := ns.TryGet("ClusterRole", harness.Release)
	harness.Must(t, err)
	setRules := func(rules any) {
		role.Object["rules"] = rules
		harness.Must(t, ns.Client.Update(t.Context(), role, client.FieldOwner("helm")))
	}
	defer setRules(role.Object["rules"])
	rule := func(group, resource, verbs string) map[string]any {
		return map[string]any{"apiGroups": []string{group}, "resources": []string{resource}, "verbs": strings.Fields(verbs)}
	}
	setRules([]any{
		rule("gateway.networking.k8s.io", "gatewayclasses", "get list watch"),
		rule("gateway.networking.k8s.io", "gatewayclasses/status", "update patch"),
		rule("", "namespaces", "get list watch"),
	})
	harness.RestartControllers(t)

	applyClass(ns, ns.Name, "gatewright.dev/gateway-controller", "")
	applyGatewayOfClass(ns, "edge", ns.Name)
	ns.Await("GatewayClass", ns.Name, isAccepted)
	ns.Await("Gateway", "edge", harness.Programmed)
	harness.Consistently(t, time.Second, "no SupportedVersion and no finalizer", func() error {
		class, err := ns.TryGet("GatewayClass", ns.Name)
		if err == nil && (len(class.GetFinalizers()) > 0 || strings.Contains(fmt.Sprint(class.Object["status"]), "SupportedVersion")) {
			return fmt.Errorf("the class is %v", class.Object)
		}
		return err
	})
}
