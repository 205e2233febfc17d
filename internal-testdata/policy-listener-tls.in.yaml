# TLS settings, and HTTP/3 beside HTTPS.
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  name: edge
spec:
  gatewayClassName: gatewright
  listeners:
  - {name: https, protocol: HTTPS, port: 443, tls: {certificateRefs: [{name: cert}]}}
---
apiVersion: gatewright.dev/v1alpha1
kind: ListenerPolicy
metadata:
  name: tls
spec:
  targetRefs:
  - {group: gateway.networking.k8s.io, kind: Gateway, name: edge, sectionName: https}
  tls: {minVersion: "1.2", maxVersion: "1.3", ciphers: [ECDHE-ECDSA-AES256-GCM-SHA384], alpn: [http/1.1]}
  http3: {enabled: true}
  accessLog: {stdout: false}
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
