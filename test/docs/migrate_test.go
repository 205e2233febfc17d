package docs

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"k8s.io/client-go/rest"

	"gatewright.dev/test/internal/harness"
)

// readingOnly returns a kubeconfig for the cluster, through a proxy that fails the test on a write.
func readingOnly(ns *harness.Namespace) string {
	t := ns.T
	target, err := url.Parse(ns.Config.Host)
	harness.Must(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport, err = rest.TransportFor(ns.Config)
	harness.Must(t, err)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			t.Errorf("it sent %s %s", r.Method, r.URL)
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return harness.WriteFile(t, "kubeconfig", fmt.Sprintf(`
current-context: here
clusters: [{name: here, cluster: {server: %q}}]
contexts: [{name: here, context: {cluster: here, namespace: %s}}]
`, server.URL, ns.Name))
}

func TestMigrateOnlyReadsAClusterAndItsOutputServesThere(t *testing.T) {
	ns, authority := harness.Parallel(t), harness.NewAuthority(t)
	ns.Backend("shop", "next")
	ns.ApplySecret("shop-tls", authority.Issue(t, host))
	harness.Must(t, ns.TryApply(manifestsAt(t, "ingress-nginx.md#an-ingress")))
	// "on" and "1e3" are not text to kubectl unless they are quoted. The hash is of "password".
	ns.Apply(`{apiVersion: v1, kind: Secret, metadata: {name: "on"}, stringData: {auth: "ann:$apr1$salt$Xxd1irWT9ycqoYxGFn4cb."}}`)
	for _, it := range []struct{ name, path, service, annotations string }{
		{"admin", "/admin", "shop", `@auth-type: basic, @auth-secret: "on", @auth-realm: "1e3"`},
		{"api", "/api(/|$)(.*)", "next", `@rewrite-target: /$2, @enable-cors: "true", @affinity: cookie, @limit-rps: "100"`},
		{"canary", "/admin", "next", `@canary: "true", @canary-by-header: x-next, @canary-weight: "10"`},
		{"closed", "/closed", "shop", `@enable-modsecurity: "true", gatewright.dev/waive: enable-modsecurity, @whitelist-source-range: 192.0.2.0/24`},
	} {
		ns.Apply(`
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: %s, annotations: {%s}}
spec:
  ingressClassName: nginx
  rules:
  - host: %s
    http: {paths: [{path: %q, pathType: ImplementationSpecific, backend: {service: {name: %s, port: {name: http}}}}]}
`, it.name, strings.ReplaceAll(it.annotations, "@", "nginx.ingress.kubernetes.io/"), host, it.path, it.service)
	}

	kubeconfig := readingOnly(ns)
	manifests := harness.Run(t, "gatewright", "migrate", "--kubeconfig", kubeconfig)
	harness.Run(t, "kubectl", "apply", "-f", harness.WriteFile(t, "migrated.yaml", manifests))
	address := ns.Address("gateway")
	get := func(path string) harness.Request {
		return harness.Request{URL: "https://" + address + path, Host: host, TLS: authority.Trusted(host)}
	}
	get("/").AwaitBackend(t, "shop")
	get("/api/items").AwaitBackend(t, "next")
	get("/admin").AwaitStatus(t, http.StatusUnauthorized)
	get("/closed").AwaitStatus(t, http.StatusForbidden)
	admin := get("/admin")
	admin.Header = http.Header{"Authorization": {"Basic YW5uOnBhc3N3b3Jk"}, "X-Next": {"always"}}
	admin.AwaitBackend(t, "next")
	harness.Request{URL: "http://" + address, Host: host}.AwaitStatus(t, http.StatusPermanentRedirect)

	if again := harness.Run(t, "gatewright", "migrate", "--kubeconfig", kubeconfig); again != manifests {
		t.Errorf("once its output was applied, it printed:\n%s\nand not:\n%s", again, manifests)
	}
}
