# A ListenerSet's HTTPS listener is a filter chain of its own, with a cluster that asks for its secret.
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: edge}
spec:
  gatewayClassName: gatewright
  allowedListeners: {namespaces: {from: Same}}
  listeners: [{name: http, protocol: HTTP, port: 80}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: ListenerSet
metadata: {name: shop}
spec:
  parentRef: {name: edge}
  listeners: [{name: https, hostname: shop.example.com, protocol: HTTPS, port: 443, tls: {certificateRefs: [{name: cert}]}}]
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
