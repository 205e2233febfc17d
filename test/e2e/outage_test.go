package e2e

import (
	"crypto/ed25519"
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"gatewright.dev/test/internal/harness"
)

// A tokenIssuer publishes its signing key, or says nothing at all while it has none.
type tokenIssuer struct {
	url string
	key atomic.Pointer[ed25519.PublicKey]
}

var base64URL = base64.RawURLEncoding.EncodeToString

func startTokenIssuer(t *testing.T) *tokenIssuer {
	listener, err := net.Listen("tcp", net.JoinHostPort(harness.HostAddress(t), "0"))
	harness.Must(t, err)
	issuer := &tokenIssuer{url: "http://" + listener.Addr().String() + "/keys"}
	server := &http.Server{Handler: issuer}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })
	return issuer
}

func (i *tokenIssuer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	key := i.key.Load()
	if key == nil {
		<-r.Context().Done()
		return
	}
	_, _ = fmt.Fprintf(w, `{"keys": [{"kty": "OKP", "crv": "Ed25519", "x": %q}]}`, base64URL(*key))
}

// rotate publishes a new key in place of the last, and returns a request signed with it.
func (i *tokenIssuer) rotate(t *testing.T, address string) harness.Request {
	public, private, err := ed25519.GenerateKey(nil)
	harness.Must(t, err)
	i.key.Store(&public)
	signed := base64URL([]byte(`{"alg":"EdDSA"}`)) + "." + base64URL([]byte(`{"iss":"test"}`))
	token := signed + "." + base64URL(ed25519.Sign(private, []byte(signed)))
	return harness.Request{URL: "http://" + address, Header: http.Header{"Authorization": {"Bearer " + token}}}
}

// protect asks for the issuer's tokens on the route that ns.Serving made.
func (i *tokenIssuer) protect(ns *harness.Namespace) {
	ns.Apply(`
apiVersion: gatewright.dev/v1alpha1
kind: GatewayExtension
metadata: {name: issuer}
spec:
  jwt: {issuer: test, jwks: {url: %q}}
---
apiVersion: gatewright.dev/v1alpha1
kind: TrafficPolicy
metadata: {name: tokens}
spec:
  targetRefs: [{group: gateway.networking.k8s.io, kind: HTTPRoute, name: web}]
  jwt: {extensionRefs: [{name: issuer}]}
`, i.url)
	ns.Await("TrafficPolicy", "tokens", harness.Programmed)
}

func (i *tokenIssuer) awaitStored(ns *harness.Namespace) {
	harness.Eventually(ns.T, "the key to be stored", func() error {
		secret, err := ns.Clientset.CoreV1().Secrets(harness.System).Get(ns.T.Context(), "gatewright-lookups", metav1.GetOptions{})
		if err == nil && !strings.Contains(string(secret.Data["answers.v1"]), base64URL(*i.key.Load())) {
			return fmt.Errorf("it is not in %s", secret.Data)
		}
		return err
	})
}

func TestControllersThatStartWhileAnIssuerIsDownKeepItsRoutesWorking(t *testing.T) {
	ns, issuer := harness.Exclusive(t), startTokenIssuer(t)
	address := ns.Serving()
	signed := issuer.rotate(t, address)
	issuer.protect(ns)
	issuer.awaitStored(ns)

	issuer.key.Store(nil)
	load := harness.StartLoad(t, signed)
	harness.RestartControllers(t)
	// Once this route is served, the proxy's whole config is from a new controller.
	ns.ApplyRoute("later", "edge", "/later", "web")
	harness.Request{URL: "http://" + address + "/later"}.AwaitStatus(t, http.StatusOK)
	harness.Must(t, signed.Answers(http.StatusOK))
	harness.Must(t, harness.Request{URL: signed.URL}.Answers(http.StatusUnauthorized))
	load.Finish()
}

func TestAnIssuersNewKeyReplacesItsOldOne(t *testing.T) {
	ns, issuer := harness.Parallel(t), startTokenIssuer(t)
	address := ns.Serving()
	old := issuer.rotate(t, address)
	issuer.protect(ns)
	harness.Must(t, old.Answers(http.StatusOK))

	issuer.rotate(t, address).AwaitStatus(t, http.StatusOK)
	harness.Must(t, old.Answers(http.StatusUnauthorized))
	issuer.awaitStored(ns)
}

func TestATenantCannotAimAtLoopback(t *testing.T) {
	ns := harness.Parallel(t)
	ns.Apply(`
apiVersion: gatewright.dev/v1alpha1
kind: GatewayExtension
metadata: {name: local}
spec:
  jwt: {issuer: test, jwks: {url: "http://localhost:8081/healthz"}}
---
apiVersion: gatewright.dev/v1alpha1
kind: Backend
metadata: {name: number}
spec:
  endpoints: [{host: 127.0.0.1, port: 19000}]
---
apiVersion: gatewright.dev/v1alpha1
kind: Backend
metadata: {name: name}
spec:
  endpoints: [{host: localhost, port: 19000}]
`)
	for name, kind := range map[string]string{"local": "GatewayExtension", "number": "Backend", "name": "Backend"} {
		if stalled := ns.Await(kind, name, harness.Want{Type: "Stalled", Status: "True"}); !strings.Contains(stalled.Message, "loopback") {
			t.Errorf("%s %s: %s", kind, name, stalled.Message)
		}
	}
}
