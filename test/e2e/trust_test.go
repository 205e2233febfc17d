package e2e

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"gatewright.dev/test/internal/harness"
)

// proxyTLS is how a proxy that holds this Secret connects.
func proxyTLS(t testing.TB, secret corev1.Secret) *tls.Config {
	t.Helper()
	pair, err := tls.X509KeyPair(secret.Data["tls.crt"], secret.Data["tls.key"])
	harness.Must(t, err)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(secret.Data["ca.crt"])
	return &tls.Config{RootCAs: roots, ServerName: "controller.gatewright.internal", Certificates: []tls.Certificate{pair}}
}

// protobufField encodes a string or a message.
func protobufField(number byte, value string) string {
	return string(binary.AppendUvarint([]byte{number<<3 | 2}, uint64(len(value)))) + value
}

// askForClusters makes one delta xDS request of a replica, in cleartext if config is nil, and
// returns the encoded response.
func askForClusters(replica corev1.Pod, config *tls.Config, nodeID, nodeCluster string) (string, error) {
	message := protobufField(1, protobufField(1, nodeID)+protobufField(2, nodeCluster)) +
		protobufField(2, "type.googleapis.com/envoy.config.cluster.v3.Cluster")
	frame := append(binary.BigEndian.AppendUint32([]byte{0}, uint32(len(message))), message...)
	staysOpen, end := io.Pipe()
	defer end.Close()
	body := struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(frame), staysOpen), staysOpen}

	scheme, transport := "https", &http.Transport{TLSClientConfig: config, Protocols: &http.Protocols{}}
	defer transport.CloseIdleConnections()
	transport.Protocols.SetHTTP2(true)
	if config == nil {
		scheme = "http"
		transport.Protocols.SetUnencryptedHTTP2(true)
	}
	const method = "envoy.service.discovery.v3.AggregatedDiscoveryService/DeltaAggregatedResources"
	client := &http.Client{Transport: transport, Timeout: 30 * time.Second}
	response, err := client.Post(fmt.Sprintf("%s://%s:18000/%s", scheme, replica.Status.PodIP, method), "application/grpc", body)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	var prefix [5]byte
	if _, err := io.ReadFull(response.Body, prefix[:]); err != nil {
		return "", err
	}
	reply := make([]byte, binary.BigEndian.Uint32(prefix[1:]))
	_, err = io.ReadFull(response.Body, reply)
	return string(reply), err
}

// awaitAdmitted waits until every replica serves this client, or until none does.
func awaitAdmitted(t testing.TB, config *tls.Config, admitted bool) {
	t.Helper()
	for _, replica := range harness.Controllers(t) {
		harness.Eventually(t, fmt.Sprintf("admission by %s to be %v", replica.Name, admitted), func() error {
			if _, err := askForClusters(replica, config, "test", "test"); (err == nil) != admitted {
				return fmt.Errorf("the error is %v", err)
			}
			return nil
		})
	}
}

func TestACredentialGetsItsOwnGatewaysConfigAndNothingElse(t *testing.T) {
	ns := harness.Parallel(t)
	ns.Serving()
	applyParameters(ns, "{selfManaged: true}")
	applyGatewayWithParameters(ns, "other")
	ns.Apply("{apiVersion: v1, kind: Service, metadata: {name: own}, spec: {ports: [{port: 80}]}}")
	ns.ApplyRoute("own", "other", "/", "own")
	other := proxyTLS(t, ns.Credential("other"))
	anonymous, forged := other.Clone(), other.Clone()
	anonymous.Certificates = nil
	forged.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
		return new(harness.NewAuthority(t).Issue(t, other.ServerName).TLS), nil
	}

	claimedID, claimedCluster := ns.Proxies("edge")[0].Name, ns.Name+"/edge"
	for _, replica := range harness.Controllers(t) {
		harness.Eventually(t, "the other Gateway's own config", func() error {
			reply, err := askForClusters(replica, other, claimedID, claimedCluster)
			if strings.Contains(reply, ns.Name+"/web/80") {
				t.Fatalf("a node ID got it Gateway edge's config: %q", reply)
			}
			return errors.Join(err, contains(reply, ns.Name+"/own/80"))
		})
		for name, config := range map[string]*tls.Config{"cleartext": nil, "anonymous": anonymous, "forged": forged} {
			if reply, err := askForClusters(replica, config, claimedID, claimedCluster); err == nil {
				t.Errorf("a %s client got %q", name, reply)
			}
		}
	}
}

func TestACredentialDoesNotOutliveItsGateway(t *testing.T) {
	ns := harness.Parallel(t)
	applyParameters(ns, "{selfManaged: true}")
	applyGatewayWithParameters(ns, "edge")
	first := ns.Credential("edge")
	awaitAdmitted(t, proxyTLS(t, first), true)

	ns.Delete("Gateway", "edge")
	applyGatewayWithParameters(ns, "edge")
	awaitAdmitted(t, proxyTLS(t, awaitNewCredential(ns, first)), true)
	awaitAdmitted(t, proxyTLS(t, first), false)
}

func awaitNewCredential(ns *harness.Namespace, old corev1.Secret) (secret corev1.Secret) {
	ns.T.Helper()
	harness.Eventually(ns.T, "a new certificate", func() error {
		if secret = ns.Credential(old.Labels[harness.GatewayLabel]); bytes.Equal(secret.Data["tls.crt"], old.Data["tls.crt"]) {
			return errors.New("it is the same")
		}
		return nil
	})
	return secret
}

func TestReplacingTheAuthorityRestartsNothing(t *testing.T) {
	ns := harness.Exclusive(t)
	url := "http://" + ns.Serving()
	checkRestarts, old := forbidRestarts(ns, "edge"), ns.Credential("edge")

	underLoad(ns, url, func() {
		harness.In(t, harness.System).Delete("Secret", "gatewright-ca")
		current := proxyTLS(t, awaitNewCredential(ns, old))
		awaitAdmitted(t, current, true)
		revoked := proxyTLS(t, old)
		revoked.RootCAs = current.RootCAs
		awaitAdmitted(t, revoked, false)
		// Any change to a pod has the kubelet refresh its files now, and not within a minute.
		ns.Patch("Pod", ns.Proxies("edge")[0].Name, "metadata: {annotations: {refresh: now}}")
	})
	checkRestarts()
}

func TestCertificatesAreRenewedBeforeTheyExpireEvenOnHold(t *testing.T) {
	ns := harness.Exclusive(t)
	harness.Upgrade(t, "--set", "extraArgs={--certificate-lifetime=30s}")
	applyParameters(ns, "{selfManaged: true}")
	applyGatewayWithParameters(ns, "edge")
	secret := ns.Credential("edge")
	ns.Delete("GatewayParameters", "own")
	ns.Await("Gateway", "edge", harness.Want{Type: "Accepted", Status: "False"})

	first := proxyTLS(t, secret)
	// By then every replica's first certificate has expired too.
	harness.Eventually(t, "the first certificate to expire", func() error {
		if left := time.Until(first.Certificates[0].Leaf.NotAfter); left > -time.Second {
			return fmt.Errorf("it has %v left", left)
		}
		return nil
	})
	awaitAdmitted(t, proxyTLS(t, awaitNewCredential(ns, ns.Credential("edge"))), true)
	awaitAdmitted(t, first, false)
}
