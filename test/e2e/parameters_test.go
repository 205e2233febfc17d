package e2e

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"gatewright.dev/test/internal/harness"
)

const parametersRef = "{group: gatewright.dev, kind: GatewayParameters, name: own}"

func parametersManifest(name, spec string) string {
	return fmt.Sprintf("{apiVersion: gatewright.dev/v1alpha1, kind: GatewayParameters, metadata: {name: %s}, spec: %s}", name, spec)
}

// applyParameters applies the GatewayParameters that parametersRef names.
func applyParameters(ns *harness.Namespace, spec string) {
	ns.T.Helper()
	ns.Apply("%s", parametersManifest("own", spec))
}

func applyGatewayWithParameters(ns *harness.Namespace, name string) {
	ns.T.Helper()
	ns.Apply(`
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: %s}
spec:
  gatewayClassName: gatewright
  infrastructure: {parametersRef: %s}
  listeners: [{name: http, protocol: HTTP, port: 80}]
`, name, parametersRef)
}

func TestInvalidParametersAreReportedAndLeaveRunningProxiesAlone(t *testing.T) {
	ns := harness.Parallel(t)
	applyParameters(ns, "{logLevel: error}")
	applyGatewayWithParameters(ns, "edge")
	ns.ApplyRoute("web", "edge", "/", "web")
	ns.Backend("web")
	request := harness.Request{URL: "http://" + ns.Address("edge")}
	request.AwaitBackend(t, "web")
	running := ns.Fleet("edge")
	load := harness.StartLoad(t, request)

	refused := harness.Want{Type: "Accepted", Status: "False", Reason: "InvalidParameters"}
	for spec, field := range map[string]string{
		"{resources: {requests: {cpu: 2}, limits: {cpu: 1}}}":                            "spec.resources.requests.cpu",
		"{image: example.com/mine}":                                                      "spec.image",
		"{patches: {workload: {spec: {template: {spec: {serviceAccountName: admin}}}}}}": "spec.patches",
	} {
		applyParameters(ns, spec)
		applyGatewayWithParameters(ns, "new")
		awaitMessage(ns, "Gateway", "edge", refused, field)
		awaitMessage(ns, "Gateway", "new", refused, field)
	}
	ns.Delete("GatewayParameters", "own")
	awaitMessage(ns, "Gateway", "edge", refused, "/own")
	harness.Consistently(t, 3*time.Second, "nothing changing", func() error {
		if now := ns.Fleet("edge"); now.UID != running.UID || now.Generation != running.Generation {
			return fmt.Errorf("the Deployment is at generation %d", now.Generation)
		}
		return absent(ns, "new-gatewright", fleetKinds...)
	})
	load.Finish()

	applyParameters(ns, "{logLevel: error}")
	ns.Await("Gateway", "edge", harness.Programmed)
	ns.Await("Gateway", "new", harness.Programmed)
}

func TestTheSchemaRefusesContradictoryParameters(t *testing.T) {
	ns := harness.Parallel(t)
	for spec, message := range map[string]string{
		"{replicas: 1, autoscaling: {maxReplicas: 2}}":    "not both",
		"{replicas: 1, workloadKind: DaemonSet}":          "a DaemonSet takes neither",
		"{autoscaling: {minReplicas: 3, maxReplicas: 2}}": "must not exceed",
		"{disruptionBudget: {}}":                          "exactly one",
		"{resources: {limits: {memory: 1GB}}}":            "spec.resources.limits.memory",
	} {
		harness.Must(t, contains(fmt.Sprint(ns.TryApply(parametersManifest("own", spec))), message))
	}
}

func TestAClassSetsWhatAGatewayCannot(t *testing.T) {
	ns := harness.Parallel(t)
	ns.Apply("%s", parametersManifest("class", "{}"))
	ns.Apply(`
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata: {name: %[1]s}
spec:
  controllerName: gatewright.dev/gateway-controller
  parametersRef: {group: gatewright.dev, kind: GatewayParameters, name: class, namespace: %[1]s}
`, ns.Name)
	applyParameters(ns, "{disruptionBudget: {maxUnavailable: 1}}")
	applyGatewayWithParameters(ns, "edge")
	ns.Patch("Gateway", "edge", "spec: {gatewayClassName: %s}", ns.Name)
	ns.ApplyRoute("web", "edge", "/", "web")
	ns.Backend("web")
	awaitField(ns, "PodDisruptionBudget", edgeObjects, "1", "spec", "maxUnavailable")
	awaitField(ns, "Deployment", edgeObjects, ns.Name, "metadata", "labels", "gateway.networking.k8s.io/gateway-class-name")
	request := harness.Request{URL: "http://" + ns.Address("edge")}
	request.AwaitBackend(t, "web")

	load, old := harness.StartLoad(t, request), ns.Proxies("edge")
	ns.Apply("%s", parametersManifest("class", `{workloadKind: DaemonSet, patches: {workload: {spec: {template: {spec: {
  containers: [{name: envoy, env: [{name: REGION, value: north}]}]}}}}}}`))
	ns.AwaitGone(old...)
	load.Finish()
	harness.Must(t, absent(ns, edgeObjects, "Deployment"))
	pod := ns.Proxies("edge")[0]
	harness.Must(t, contains(pod.OwnerReferences[0].Kind, "DaemonSet"))
	harness.Must(t, contains(fmt.Sprint(pod.Spec.Containers[0].Env), "REGION north"))

	applyParameters(ns, "{workers: 1}")
	harness.Eventually(t, "the budget to go", func() error { return absent(ns, edgeObjects, "PodDisruptionBudget") })
}

func TestASelfManagedProxyRunsFromItsSecret(t *testing.T) {
	ns := harness.Parallel(t)
	port := harness.FreePort(t)
	applyParameters(ns, "{selfManaged: true}")
	applyGatewayWithParameters(ns, "edge")
	ns.Patch("Gateway", "edge", "spec: {addresses: [{value: 127.0.0.1}], listeners: [{name: http, protocol: HTTP, port: %s}]}", port)
	ns.ApplyRoute("web", "edge", "/", "web")
	ns.Backend("web")

	// The test does not use the cluster's DNS.
	var controller corev1.Service
	harness.In(t, harness.System).Get("gatewright", &controller)
	directory := ns.ProxyFolder("edge", controller.Spec.ClusterIP, harness.XDSPort)
	harness.Start(t, nil, "env", "-C", directory, "envoy", "-c", "bootstrap.json", "--disable-hot-restart", "--concurrency", "1")

	harness.Request{URL: "http://" + ns.Address("edge") + ":" + port}.AwaitBackend(t, "web")
	harness.Must(t, absent(ns, edgeObjects, "Deployment", "Service", "ServiceAccount"))
}
