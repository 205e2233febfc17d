# Client certificates on the HTTPS listeners, and a route that only two of their owners may use.
apiVersion: gatewright.dev/v1alpha1
kind: ListenerPolicy
metadata:
  name: partners
spec:
  targetRefs:
  - {group: gateway.networking.k8s.io, kind: Gateway, name: edge}
  tls:
    clientCertificates:
      maxDepth: 1
      caCertificateRefs: [{name: partners-ca}]
      mode: Optional
---
apiVersion: gatewright.dev/v1alpha1
kind: TrafficPolicy
metadata:
  name: partners
spec:
  targetRefs:
  - {group: gateway.networking.k8s.io, kind: HTTPRoute, name: shop}
  authorization:
    rules:
    - action: Deny
      clientCertificate: {subjects: ["CN=intern,O=Example"]}
    - action: Allow
      clientCertificate: {subjectPattern: "CN=[a-z]+,O=Example", dnsNames: [billing.example.com]}
    - action: Allow
      clientCertificate: {uris: ["spiffe://example.com/stock"]}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: partners-ca
data:
  ca.crt: |
    -----BEGIN CERTIFICATE-----
    MIIBjjCCATWgAwIBAgIUPW6XskIfpDDesaJs3/Xo/avgOxgwCgYIKoZIzj0EAwIw
    DzENMAsGA1UEAwwEdGVzdDAgFw0yNjEyMjUxMzE2MTRaGA8yMTI2MTIwMTEzMTYx
    NFowDzENMAsGA1UEAwwEdGVzdDBZMBMGByqGSM49AgEGCCqGSM49AwEHA0IABEVx
    FrMMUOFIOxtFX74KrIFfhXX4BWzqzcD0uITLFJl3p5PeiWzHTT+4YRb5COp8JuvW
    BaVOdjB+K5UNbojWPW2jbTBrMB0GA1UdDgQWBBT+6quFTeDDfumkTr0QRuOEPz02
    KzAfBgNVHSMEGDAWgBT+6quFTeDDfumkTr0QRuOEPz02KzAPBgNVHRMBAf8EBTAD
    AQH/MBgGA1UdEQQRMA+CDSouZXhhbXBsZS5jb20wCgYIKoZIzj0EAwIDRwAwRAIg
    edx8mQtSekJ1/TW/x/bzgY3TvJEaaOgG5B+pxS+mJCcCICkaMfzG1sI543YHdns9
    yCKpegVl+IVh7bE8BDpWyNTU
    -----END CERTIFICATE-----
