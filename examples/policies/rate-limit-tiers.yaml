# Limits for writes, for all but the paid plan and for batch jobs, and none for the office.
apiVersion: gatewright.dev/v1alpha1
kind: TrafficPolicy
metadata:
  name: rate-limit-tiers
spec:
  targetRefs:
  - {group: gateway.networking.k8s.io, kind: HTTPRoute, name: shop}
  localRateLimit:
    scope: Policy
    statusCode: 503
    limits:
    - requests: 60
      period: 1m
      burst: 10
      by: ClientIP
      when: {methods: [POST, PUT, DELETE]}
      exemptions:
        clientCIDRs: [198.51.100.0/24]
    - requests: 5
      by: ClientIP
      exemptions:
        methods: [HEAD]
        headers: [{name: x-plan, values: [paid]}]
    - requests: 100
      by: Header
      header: x-job
      when:
        clientCIDRs: [198.51.100.0/24]
        headers: [{name: x-priority, values: [batch]}]
    exemptions:
      clientCIDRs: [192.0.2.0/24]
      methods: [OPTIONS]
      headers: [{name: x-probe, values: [uptime]}]
