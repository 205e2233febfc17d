ListenerSet default/shop.example.com:
  listeners:
  - hostname: shop.example.com
    name: https
    port: 443
    protocol: HTTPS
    tls:
      certificateRefs:
      - name: shop-tls
  parentRef:
    name: edge
    namespace: edge
ListenerSet default/shop.example.org:
  listeners:
  - hostname: shop.example.org
    name: https
    port: 443
    protocol: HTTPS
    tls:
      certificateRefs:
      - name: shop-tls
  parentRef:
    name: edge
    namespace: edge
HTTPRoute default/shop:
  hostnames:
  - shop.example.com
  - shop.example.org
  parentRefs:
  - group: gateway.networking.k8s.io
    kind: ListenerSet
    name: shop.example.com
  - group: gateway.networking.k8s.io
    kind: ListenerSet
    name: shop.example.org
  rules:
  - backendRefs:
    - name: shop
      port: 8080
    matches:
    - path:
        type: Exact
        value: /api/docs
    - path:
        type: RegularExpression
        value: /api/docs/.*
    - path:
        type: PathPrefix
        value: /
  - backendRefs:
    - name: api
      port: 80
    matches:
    - path:
        type: RegularExpression
        value: /api.*
HTTPRoute default/shop-redirect:
  hostnames:
  - shop.example.com
  - shop.example.org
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
    - path:
        type: PathPrefix
        value: /
TrafficPolicy default/shop:
  failureStatusCode: 503
  keepInPath:
  - EscapedSlashes
  maxRequestBodySize: 1Mi
  requestHeaders:
    set:
    - name: x-forwarded-for
      template: $(clientIP)
    - name: x-forwarded-host
      template: $(host)
    - name: x-forwarded-port
      template: $(port)
    - name: x-forwarded-scheme
      template: $(scheme)
    - name: x-real-ip
      template: $(clientIP)
    - name: x-scheme
      template: $(scheme)
  responseHeaders:
    set:
    - name: strict-transport-security
      value: max-age=31536000; includeSubDomains
  targetRefs:
  - group: gateway.networking.k8s.io
    kind: HTTPRoute
    name: shop
  timeouts:
    idle: 60s
ListenerPolicy edge/edge-ingresses:
  path:
    routesMayKeep:
    - EscapedSlashes
  targetRefs:
  - group: gateway.networking.k8s.io
    kind: Gateway
    name: edge
