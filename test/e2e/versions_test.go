package e2e

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"gatewright.dev/test/internal/harness"
)

// Every kind that both releases have on both channels.
const standardScene = `
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: edge}
spec:
  gatewayClassName: gatewright
  allowedListeners: {namespaces: {from: Same}}
  listeners:
  - {name: http, protocol: HTTP, port: 80}
  - {name: tcp, protocol: TCP, port: 9000}
  - {name: udp, protocol: UDP, port: 9000}
  - {name: tls, protocol: TLS, port: 443, tls: {mode: Passthrough}}
---
apiVersion: gateway.networking.k8s.io/v1
kind: ListenerSet
metadata: {name: more}
spec: {parentRef: {name: edge}, listeners: [{name: http, protocol: HTTP, port: 8080}]}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: all}
spec:
  parentRefs: [{name: edge}, {kind: ListenerSet, name: more}]
  rules: [{backendRefs: [{name: a, port: 80}]}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: GRPCRoute
metadata: {name: all}
spec: {parentRefs: [{name: edge}], hostnames: [grpc.test], rules: [{backendRefs: [{name: a, port: 80}]}]}
---
apiVersion: gateway.networking.k8s.io/v1
kind: TCPRoute
metadata: {name: all}
spec: {parentRefs: [{name: edge, sectionName: tcp}], rules: [{backendRefs: [{name: a, port: 80}]}]}
---
apiVersion: gateway.networking.k8s.io/v1
kind: TLSRoute
metadata: {name: all}
spec: {parentRefs: [{name: edge}], hostnames: [tls.test], rules: [{backendRefs: [{name: a, port: 80}]}]}
---
apiVersion: gateway.networking.k8s.io/v1
kind: UDPRoute
metadata: {name: all}
spec: {parentRefs: [{name: edge}], rules: [{backendRefs: [{name: udp, port: 53}]}]}
---
apiVersion: v1
kind: Service
metadata: {name: udp}
spec: {clusterIP: None, ports: [{port: 53, protocol: UDP}]}
`

// installCRDs leaves the cluster with only that channel's CRDs of a release that test/get-crds knows.
func installCRDs(t *testing.T, release, channel string) {
	t.Helper()
	folder := filepath.Join(strings.TrimSpace(harness.Run(t, "test/get-crds", release)), channel)
	files, err := filepath.Glob(folder + "/gateway.*.yaml")
	harness.Must(t, err)
	apply, wanted := []string{"apply", "--server-side", "--force-conflicts"}, map[string]bool{}
	for _, file := range files {
		group, plural, _ := strings.Cut(strings.TrimSuffix(filepath.Base(file), ".yaml"), "_")
		if !strings.HasPrefix(plural, "vap_") {
			apply, wanted[plural+"."+group] = append(apply, "--filename", file), true
		}
	}
	harness.Run(t, "kubectl", apply...)
	for name := range strings.FieldsSeq(harness.Run(t, "kubectl", "get", "crds", "-o", "name")) {
		if strings.HasSuffix(name, ".gateway.networking.x-k8s.io") && !wanted[filepath.Base(name)] {
			harness.Run(t, "kubectl", "delete", name)
		}
	}
}

// applySplit applies a route for /name to the backends a and b, and with no weight to spare.
// It waits for the API server to know the fields, as its CRD may have just changed.
func applySplit(ns *harness.Namespace, name, fields string) {
	ns.T.Helper()
	harness.Eventually(ns.T, "the API server to take "+fields, func() error {
		return ns.TryApply(fmt.Sprintf(`{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: %[1]s},
  spec: {parentRefs: [{name: edge}], rules: [{matches: [{path: {value: /%[1]s}}], %s,
    backendRefs: [{name: a, port: 80}, {name: b, port: 80}, {name: spare, port: 80, weight: 0}]}]}}`, name, fields))
	})
	ns.Await("HTTPRoute", name, harness.Programmed)
}

// startSession returns a check that the session which a request began is still on its backend.
func startSession(t *testing.T, url string) func() error {
	first, err := harness.Request{URL: url}.Send()
	harness.Must(t, err)
	again := harness.Request{URL: url, Header: http.Header{"X-Session": first.Header["X-Session"]}}
	var cookies []string
	for _, cookie := range (&http.Response{Header: first.Header}).Cookies() {
		cookies = append(cookies, cookie.Name+"="+cookie.Value)
	}
	again.Header.Set("Cookie", strings.Join(cookies, "; "))
	return func() (err error) {
		for count := 0; count < 20 && err == nil; count++ {
			err = again.Reaches(first.Echo.Backend)
		}
		return err
	}
}

func awaitRelease(ns *harness.Namespace, release string, listsFormerFeatures bool) {
	ns.T.Helper()
	awaitMessage(ns, "GatewayClass", "gatewright", harness.Want{Type: "SupportedVersion", Status: "True"}, "API "+release)
	class, err := ns.TryGet("GatewayClass", "gatewright")
	harness.Must(ns.T, err)
	if status := fmt.Sprint(class.Object["status"]); strings.Contains(status, "HTTPRouteRetryBackendTimeout") != listsFormerFeatures {
		ns.T.Errorf("with %s, the status is %s", release, status)
	}
}

func TestThePreviousCRDsServeAndTheirUpgradeLosesNoRequest(t *testing.T) {
	const previous, current = "previous", ""
	ns := harness.Exclusive(t)
	defer installCRDs(t, current, "experimental")
	installCRDs(t, previous, "standard")
	harness.RestartControllers(t)
	awaitRelease(ns, "v1.6", true)
	for _, name := range []string{"a", "b", "spare"} {
		applyHostService(ns, name, hostBackend(t, name))
	}
	ns.Apply(standardScene)
	awaitScene := func() {
		for _, kind := range []string{"HTTPRoute", "GRPCRoute", "TCPRoute", "TLSRoute", "UDPRoute"} {
			ns.Await(kind, "all", harness.Programmed)
		}
	}
	url := "http://" + ns.Address("edge")
	awaitScene()
	requests := []harness.Request{{URL: url}, {URL: url + ":8080"}, {URL: url + ":9000"}, {URL: url, Host: "grpc.test"}}
	for _, request := range requests {
		request.AwaitBackend(t, "a")
	}
	load := harness.StartLoad(t, requests...)

	installCRDs(t, current, "standard")
	applySplit(ns, "retry", "retry: {attempts: 0}")
	ns.Delete("HTTPRoute", "retry")

	installCRDs(t, previous, "experimental")
	applySplit(ns, "retry", "retry: {codes: [502]}")
	applySplit(ns, "cookie", "sessionPersistence: {sessionName: shop, absoluteTimeout: 1h, cookieConfig: {lifetimeType: Permanent}}")
	applySplit(ns, "header", "sessionPersistence: {sessionName: x-session, type: Header}")
	// The controller started without this kind.
	harness.Eventually(t, "the new kind to be served", func() error {
		return ns.TryApply(`{apiVersion: gateway.networking.x-k8s.io/v1alpha1, kind: XBackendTrafficPolicy, metadata: {name: b},
  spec: {targetRefs: [{group: "", kind: Service, name: b}], retryConstraint: {}}}`)
	})
	ns.Await("XBackendTrafficPolicy", "b", isAccepted)
	harness.Eventually(t, "the API server to take an XBackend", func() error {
		return ns.TryApply(`{apiVersion: gateway.networking.x-k8s.io/v1alpha1, kind: XBackend, metadata: {name: older},
  spec: {type: ExternalHostname, externalHostname: {hostname: a.test}, port: {port: 80}}}`)
	})
	ns.Apply(`{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: older}, spec: {parentRefs: [{name: edge}],
  hostnames: [older.test], rules: [{backendRefs: [{group: gateway.networking.x-k8s.io, kind: XBackend, name: older}]}]}}`)
	refused := harness.Want{Type: "Accepted", Status: "False"}
	awaitMessage(ns, "XBackend", "older", refused, "install v1.7's CRDs")
	byCookie, byHeader := startSession(t, url+"/cookie"), startSession(t, url+"/header")
	harness.Must(t, byCookie())
	harness.Must(t, byHeader())
	experimental := harness.StartLoad(t,
		harness.Request{URL: url + "/retry"}, harness.Request{URL: url + "/cookie"}, harness.Request{URL: url + "/header"})

	// The API server now drops the sessions' old fields, and would refuse what is left of them.
	installCRDs(t, current, "experimental")
	applySplit(ns, "retry", "retry: {attempts: 0}")
	harness.RestartControllers(t)
	awaitRelease(ns, "v1.7", false)
	awaitMessage(ns, "XBackend", "older", refused, "spec.port.number: is missing")
	ns.Delete("Service", "spare")
	for _, name := range []string{"cookie", "header"} {
		ns.Await("HTTPRoute", name, harness.Want{Type: "ResolvedRefs", Status: "False"})
	}
	applyHostService(ns, "spare", hostBackend(t, "spare"))

	applySplit(ns, "cookie", "sessionPersistence: {absoluteTimeout: 1h, cookie: {name: shop, lifetimeType: Permanent}}")
	applySplit(ns, "header", "sessionPersistence: {type: Header, header: {name: x-session}}")
	harness.Must(t, byCookie())
	harness.Must(t, byHeader())
	awaitScene()
	experimental.Finish()
	load.Finish()
}
