default/edge:
  listeners:
    tcp-80:
      http: {}
  hosts:
    '*:80':
      rules:
      - origin:
          route: HTTPRoute default/payments
          rule: 0
        matcher:
          path:
            prefix: /
        action:
          forward:
            backends:
            - cluster: XBackend/egress/payments
              weight: 1
  clusters:
    XBackend/egress/payments:
      protocol: http2
      tls:
        serverName: pay.example.com
        trust:
          caBundle: ClusterTrustBundle//example.com_3apartners_3a1
        subjectAltNames:
        - dns: pay.example.com
  endpoints:
    XBackend/egress/payments: {}
  secrets:
    ClusterTrustBundle//example.com_3apartners_3a1:
      caBundle:
        certificates:
        - CN=test sha256:50c10b42b56a263a
