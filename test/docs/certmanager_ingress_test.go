//go:build neighbours

package docs

import (
	"crypto/tls"
	"fmt"
	"net/http"
	"os"
	"testing"

	"gatewright.dev/test/internal/harness"
)

func TestRealCertManagerIssuesForAnIngress(t *testing.T) {
	ns := harness.Exclusive(t)
	harness.Upgrade(t, "--set", "ingress.enabled=true,ingress.classes={nginx},ingress.gateway.namespace="+ns.Name)
	ns.Backend("shop")
	address := ns.Address("ingress")
	dns := startDNS(t, fmt.Sprintf("hosts {\n%s %s\n}", address, host))
	directory, trust, roots := startPebble(t, dns)
	applyCRDs(t, "cert-manager")
	harness.Run(t, "env", "IMAGE_USER=1000", os.Getenv("CLUSTER"), "image", "localhost/acmesolver:test", "/acmesolver",
		built+"cert-manager/acmesolver:/acmesolver")
	harness.Start(t, []string{"SSL_CERT_FILE=" + trust}, built+"cert-manager/controller",
		"-namespace", ns.Name, "-nameserver", dns, "-solver-image", "localhost/acmesolver:test")

	ns.Apply(`
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: shop}
spec:
  ingressClassName: nginx
  tls: [{hosts: [%[1]s], secretName: shop-tls}]
  rules:
  - host: %[1]s
    http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: shop, port: {number: 80}}}}]}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {name: pebble}
spec:
  acme:
    server: %[2]s
    privateKeySecretRef: {name: account}
    solvers: [{http01: {ingress: {ingressClassName: nginx, serviceType: ClusterIP}}}]
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: shop-tls}
spec: {secretName: shop-tls, dnsNames: [%[1]s], issuerRef: {name: pebble}}
`, host, directory)
	harness.Run(t, "kubectl", "--namespace", ns.Name, "wait", "--for", "condition=Ready", "certificate/shop-tls", "--timeout", "2m")
	harness.Request{URL: "https://" + address, Host: host, TLS: &tls.Config{RootCAs: roots, ServerName: host}}.AwaitBackend(t, "shop")
	harness.Request{URL: "http://" + address, Host: host}.AwaitStatus(t, http.StatusPermanentRedirect)
}
