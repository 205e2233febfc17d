# Timeouts, retries, limits on bodies and injected faults.
apiVersion: gatewright.dev/v1alpha1
kind: TrafficPolicy
metadata:
  name: resilience
spec:
  targetRefs:
  - {group: gateway.networking.k8s.io, kind: HTTPRoute, name: shop}
  timeouts: {request: 30s, idle: 10s}
  retry: {attempts: 2, codes: [502, 503], methods: [GET, HEAD], backoff: 50ms, perTryTimeout: 5s}
  maxRequestBodySize: 10Mi
  maxResponseRate: 4Mi
  failureStatusCode: 503
  faultInjection:
    delay: {duration: 2s, percent: 1}
    abort: {statusCode: 503, percent: 1}
