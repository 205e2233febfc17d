# An external host in another namespace, by a grant, verified by a ClusterTrustBundle that needs none.
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: edge}
spec:
  gatewayClassName: gatewright
  listeners: [{name: http, protocol: HTTP, port: 80}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: payments}
spec:
  parentRefs: [{name: edge}]
  rules: [{backendRefs: [{group: gateway.networking.x-k8s.io, kind: XBackend, name: payments, namespace: egress}]}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: ReferenceGrant
metadata: {name: routes, namespace: egress}
spec:
  from: [{group: gateway.networking.k8s.io, kind: HTTPRoute, namespace: default}]
  to: [{group: gateway.networking.x-k8s.io, kind: XBackend}]
---
apiVersion: gateway.networking.x-k8s.io/v1alpha1
kind: XBackend
metadata: {name: payments, namespace: egress}
spec:
  type: ExternalHostname
  externalHostname: {hostname: pay.example.com}
  port: {number: 443}
  protocol: HTTP2
  tls:
    mode: ServerOnly
    validation:
      hostname: pay.example.com
      caCertificateRefs: [{group: certificates.k8s.io, kind: ClusterTrustBundle, name: "example.com:partners:1"}]
---
apiVersion: certificates.k8s.io/v1
kind: ClusterTrustBundle
metadata: {name: "example.com:partners:1"}
spec:
  signerName: example.com/partners
  trustBundle: |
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
