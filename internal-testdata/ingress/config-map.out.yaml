# ConfigMap: Ignored: worker-processes: it tunes nginx itself
# ConfigMap: Differs: use-geoip2: is not taken from the ConfigMap
# ConfigMap: NeedsPerson: proxy-read-timeout: the value "60s" must be a whole number
HTTPRoute default/shop:
  hostnames:
  - '*.example.com'
  parentRefs:
  - name: edge
    namespace: edge
    sectionName: http
  rules:
  - backendRefs:
    - name: shop
      port: 80
    matches:
    - headers:
      - name: host
        type: RegularExpression
        value: (?i)[^.]+\.example\.com\.?(:[0-9]+)?
      path:
        type: PathPrefix
        value: /
HTTPRoute default/shop-redirect:
  hostnames:
  - '*.example.com'
  parentRefs:
  - name: edge
    namespace: edge
    sectionName: http
  rules:
  - filters:
    - requestRedirect:
        scheme: https
        statusCode: 308
      type: RequestRedirect
    matches:
    - headers:
      - name: x-forwarded-proto
        value: http
      - name: host
        type: RegularExpression
        value: (?i)[^.]+\.example\.com\.?(:[0-9]+)?
      path:
        type: PathPrefix
        value: /
TrafficPolicy default/shop:
  failureStatusCode: 503
  keepInPath:
  - EscapedSlashes
  requestHeaders:
    set:
    - name: x-forwarded-for
      template: $(clientIP)
    - name: x-forwarded-host
      template: $(host)
    - name: x-forwarded-scheme
      template: $(scheme)
    - name: x-real-ip
      template: $(clientIP)
    - name: x-scheme
      template: $(scheme)
  targetRefs:
  - group: gateway.networking.k8s.io
    kind: HTTPRoute
    name: shop
  timeouts:
    idle: 60s
ListenerPolicy edge/edge-ingresses:
  clientIP:
    trustedCIDRs:
    - 10.0.0.0/8
  path:
    routesMayKeep:
    - EscapedSlashes
  targetRefs:
  - group: gateway.networking.k8s.io
    kind: Gateway
    name: edge
