# What a person would write to get Gatewright's defaults for one route: one plain route table, and
# no header that chooses it. The benchmark fills in the variables.
stats_flush_on_admin: true
static_resources:
  listeners:
  - address: {socket_address: {address: 0.0.0.0, port_value: 8080}}
    per_connection_buffer_limit_bytes: 32768
    filter_chains:
    - filters:
      - name: http
        typed_config:
          "@type": type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
          stat_prefix: http
          access_log: $ACCESS_LOG
          use_remote_address: true
          normalize_path: true
          merge_slashes: true
          path_with_escaped_slashes_action: UNESCAPE_AND_REDIRECT
          strip_trailing_host_dot: true
          request_headers_timeout: 60s
          stream_idle_timeout: 300s
          common_http_protocol_options: {idle_timeout: 3600s}
          early_header_mutation_extensions:
          - name: remove-envoy-headers
            typed_config:
              "@type": type.googleapis.com/envoy.extensions.http.early_header_mutation.header_mutation.v3.HeaderMutation
              mutations: [{remove_on_match: {key_matcher: {prefix: x-envoy-}}}]
          http_filters:
          - name: router
            typed_config:
              "@type": type.googleapis.com/envoy.extensions.filters.http.router.v3.Router
              suppress_envoy_headers: true
          route_config:
            ignore_port_in_host_matching: true
            request_headers_to_remove: [x-envoy-external-address]
            virtual_hosts:
            - name: web
              domains: [$HOST]
              routes: [{match: {prefix: /}, route: {cluster: web, timeout: 0s}}]
              retry_policy:
                retry_on: connect-failure,refused-stream,reset-before-request
                num_retries: 2
                host_selection_retry_max_attempts: 3
                retry_host_predicate:
                - name: previous_hosts
                  typed_config:
                    "@type": type.googleapis.com/envoy.extensions.retry.host.previous_hosts.v3.PreviousHostsPredicate
  clusters:
  - name: web
    connect_timeout: 5s
    per_connection_buffer_limit_bytes: 32768
    circuit_breakers:
      thresholds: [{max_connections: 65536, max_pending_requests: 65536, max_requests: 65536, max_retries: 1024}]
    load_assignment:
      cluster_name: web
      endpoints:
      - lb_endpoints:
        - endpoint: {address: {socket_address: {address: $ADDRESS, port_value: $PORT}}}
