package harness

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"testing"
	"time"
)

const lifetime = 24 * time.Hour

// Certificate is a key pair, in PEM and parsed.
type Certificate struct {
	CertPEM, KeyPEM []byte
	TLS             tls.Certificate
}

// NewAuthority makes a self-signed certificate authority.
func NewAuthority(t testing.TB) Certificate {
	t.Helper()
	return sign(t, nil, lifetime, &x509.Certificate{
		Subject:               pkix.Name{CommonName: "test authority " + rand.Text()},
		IsCA:                  true,
		BasicConstraintsValid: true,
		KeyUsage:              x509.KeyUsageCertSign,
	})
}

// Issue signs a server and client certificate for host names and IP addresses.
func (c Certificate) Issue(t testing.TB, names ...string) Certificate {
	t.Helper()
	return c.IssueFor(t, lifetime, names...)
}

// IssueFor is Issue for a certificate that lasts other than a day.
func (c Certificate) IssueFor(t testing.TB, lifetime time.Duration, names ...string) Certificate {
	t.Helper()
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: "test certificate"},
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
	}
	for _, name := range names {
		if ip := net.ParseIP(name); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, name)
		}
	}
	return sign(t, &c.TLS, lifetime, template)
}

// Trusted configures a client to accept only this authority's certificates for a server name.
func (c Certificate) Trusted(serverName string) *tls.Config {
	roots := x509.NewCertPool()
	roots.AddCert(c.TLS.Leaf)
	return &tls.Config{RootCAs: roots, ServerName: serverName}
}

func sign(t testing.TB, issuer *tls.Certificate, lifetime time.Duration, template *x509.Certificate) Certificate {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	Must(t, err)
	if issuer == nil {
		issuer = &tls.Certificate{Leaf: template, PrivateKey: key}
	}
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().Add(lifetime)
	certDER, err := x509.CreateCertificate(rand.Reader, template, issuer.Leaf, key.Public(), issuer.PrivateKey)
	Must(t, err)
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	Must(t, err)
	certPEM := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER})
	keyPEM := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER})
	pair, err := tls.X509KeyPair(certPEM, keyPEM)
	Must(t, err)
	return Certificate{certPEM, keyPEM, pair}
}

// ApplySecret creates or replaces a TLS Secret.
func (ns *Namespace) ApplySecret(name string, certificate Certificate) {
	ns.T.Helper()
	Must(ns.T, ns.TryApply(certificate.Secret(name)))
}

// Secret is the manifest of a TLS Secret.
func (c Certificate) Secret(name string) string {
	return fmt.Sprintf(`
apiVersion: v1
kind: Secret
metadata: {name: %s}
type: kubernetes.io/tls
stringData: {tls.crt: %q, tls.key: %q}
`, name, c.CertPEM, c.KeyPEM)
}
