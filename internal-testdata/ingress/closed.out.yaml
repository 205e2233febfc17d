# default/admin: Ignored: proxy-buffering: Bodies are streamed, so there is no buffer to set
# default/admin: NeedsPerson: proxy-body-sise: is no annotation of ingress-nginx; did you mean proxy-body-size?
# default/admin: Closed: configuration-snippet: "auth_request /check" is not an idiom that is understood. Requests get 503; to go without it, list configuration-snippet in the annotation gatewright.dev/waive
# default/admin: Closed: enable-modsecurity: There is no web application firewall; put one behind auth-url. Requests get 503; to go without it, list enable-modsecurity in the annotation gatewright.dev/waive
HTTPRoute default/admin:
  hostnames:
  - admin.example.com
  parentRefs:
  - name: edge
    namespace: edge
    sectionName: http
  rules:
  - backendRefs:
    - name: solver
      port: 8089
    matches:
    - path:
        type: Exact
        value: /.well-known/acme-challenge/token
HTTPRoute default/admin-answers:
  hostnames:
  - admin.example.com
  parentRefs:
  - name: edge
    namespace: edge
    sectionName: http
  rules:
  - filters:
    - extensionRef:
        group: gatewright.dev
        kind: DirectResponse
        name: admin-503
      type: ExtensionRef
    matches:
    - path:
        type: PathPrefix
        value: /
TrafficPolicy default/admin:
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
  targetRefs:
  - group: gateway.networking.k8s.io
    kind: HTTPRoute
    name: admin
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
DirectResponse default/admin-503:
  statusCode: 503
