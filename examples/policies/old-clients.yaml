# Old clients behind one proxy of yours: TLS 1.2, HTTP/1 and paths as they were sent.
apiVersion: gatewright.dev/v1alpha1
kind: ListenerPolicy
metadata:
  name: old-clients
spec:
  targetRefs:
  - {group: gateway.networking.k8s.io, kind: Gateway, name: edge, sectionName: http}
  clientIP: {trustedHops: 1}
  tls:
    maxVersion: "1.2"
    ciphers: [ECDHE-RSA-AES128-GCM-SHA256, ECDHE-RSA-AES128-SHA]
    alpn: [http/1.1]
  # A crafted path can now slip past a prefix rule, so protect whole hostnames.
  path: {normalize: false, mergeSlashes: false}
