# web/site: NeedsPerson: spec.rules[0].http.paths[1]: the path example.com/v1(/|$)(.*) is not served, because an older Ingress has it
HTTPRoute default/api:
  hostnames:
  - example.com
  parentRefs:
  - name: edge
    namespace: edge
    sectionName: http
  rules:
  - backendRefs:
    - name: two
      port: 80
    matches:
    - path:
        type: RegularExpression
        value: (?i)^/v2(/|$)(.*).*
    name: path-v2
  - backendRefs:
    - name: one
      port: 80
    matches:
    - path:
        type: RegularExpression
        value: (?i)^/v1(/|$)(.*).*
    name: path-v1
HTTPRoute web/site:
  hostnames:
  - example.com
  parentRefs:
  - name: edge
    namespace: edge
    sectionName: http
  rules:
  - backendRefs:
    - name: site
      port: 80
    matches:
    - path:
        type: RegularExpression
        value: (?i)^/About.*
TrafficPolicy default/api:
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
    name: api
  timeouts:
    idle: 60s
TrafficPolicy default/api-path-v1:
  pathRewrite:
    pattern: (?i)^/v1(/|$)(.*).*
    substitution: /\2
  targetRefs:
  - group: gateway.networking.k8s.io
    kind: HTTPRoute
    name: api
    sectionName: path-v1
TrafficPolicy default/api-path-v2:
  pathRewrite:
    pattern: (?i)^/v2(/|$)(.*).*
    substitution: /\2
  targetRefs:
  - group: gateway.networking.k8s.io
    kind: HTTPRoute
    name: api
    sectionName: path-v2
TrafficPolicy web/site:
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
    name: site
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
