# An HTTPS listener asks for client certificates, and a route's rules test them.
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  name: edge
spec:
  gatewayClassName: gatewright
  listeners:
  - {name: https, protocol: HTTPS, port: 443, tls: {certificateRefs: [{name: cert}]}}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: shop
spec:
  parentRefs: [{name: edge}]
  hostnames: [shop.example.com]
  rules:
  - name: all
    backendRefs: [{name: shop, port: 80}]
---
apiVersion: v1
kind: Service
metadata:
  name: shop
spec:
  ports: [{name: main, port: 80}]
---
apiVersion: gatewright.dev/v1alpha1
kind: ListenerPolicy
metadata:
  name: partners
spec:
  targetRefs:
  - {group: gateway.networking.k8s.io, kind: Gateway, name: edge}
  tls:
    clientCertificates:
      maxDepth: 2
      caCertificateRefs: [{name: partners-ca}]
      mode: Required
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
---
apiVersion: v1
kind: Secret
metadata: {name: cert}
stringData:
  tls.crt: |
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
  tls.key: |
    -----BEGIN PRIVATE KEY-----
    MIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQgi5szoeGVFqDzhdAV
    L2VVfhjipL3evYE98/FUC/X17NmhRANCAARFcRazDFDhSDsbRV++CqyBX4V1+AVs
    6s3A9LiEyxSZd6eT3olsx00/uGEW+QjqfCbr1gWlTnYwfiuVDW6I1j1t
    -----END PRIVATE KEY-----
