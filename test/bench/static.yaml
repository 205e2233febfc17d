# A bare Envoy: it proxies one hostname and writes Gatewright's access log. The benchmark fills in
# the variables.
stats_flush_on_admin: true
static_resources:
  listeners:
  - address: {socket_address: {address: 0.0.0.0, port_value: 8080}}
    filter_chains:
    - transport_socket: $TLS
      filters:
      - name: http
        typed_config:
          "@type": type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
          stat_prefix: http
          access_log: [$ACCESS_LOG]
          http_filters:
          - name: router
            typed_config:
              "@type": type.googleapis.com/envoy.extensions.filters.http.router.v3.Router
          route_config:
            virtual_hosts:
            - name: web
              domains: [$HOST]
              routes: [{match: {prefix: /}, route: {cluster: web}}]
  clusters:
  - name: web
    load_assignment:
      cluster_name: web
      endpoints:
      - lb_endpoints:
        - endpoint: {address: {socket_address: {address: $ADDRESS, port_value: $PORT}}}
