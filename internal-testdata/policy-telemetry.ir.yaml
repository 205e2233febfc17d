default/edge:
  listeners:
    tcp-80:
      http:
        tracing:
          cluster: default/collector/4317/h2
          percent: 0.1
          serviceName: gatewright
          parents: ignored
          spanName: edge
          attributes:
            tenant:
              template: $(requestHeader.x-tenant)
          headers:
            x-scope-orgid: retail
  hosts:
    '*:80':
      rules: []
  clusters:
    default/collector/4317/h2:
      protocol: http2
  endpoints:
    default/collector/4317/h2: {}
