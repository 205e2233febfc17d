default/edge:
  extensions:
  - '@type': type.googleapis.com/envoy.config.core.v3.TypedExtensionConfig
    name: tcp-443/*.example.com
    typed_config:
      '@type': type.googleapis.com/envoy.extensions.filters.network.tcp_proxy.v3.TcpProxy
      cluster: invalid-backend
      max_connect_attempts: 3
      stat_prefix: relay
  - '@type': type.googleapis.com/envoy.config.core.v3.TypedExtensionConfig
    name: tcp-443/claimed.example.org
    typed_config:
      '@type': type.googleapis.com/envoy.extensions.filters.network.tcp_proxy.v3.TcpProxy
      cluster: invalid-backend
      max_connect_attempts: 3
      stat_prefix: relay
  listeners:
  - '@type': type.googleapis.com/envoy.config.listener.v3.Listener
    address:
      socket_address:
        address: 0.0.0.0
        port_value: 19001
    bypass_overload_manager: true
    filter_chains:
    - filters:
      - name: http
        typed_config:
          '@type': type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
          http_filters:
          - name: health
            typed_config:
              '@type': type.googleapis.com/envoy.extensions.filters.http.health_check.v3.HealthCheck
              headers:
              - name: :path
                string_match:
                  exact: /ready
              pass_through_mode: false
          - name: router
            typed_config:
              '@type': type.googleapis.com/envoy.extensions.filters.http.router.v3.Router
              suppress_envoy_headers: true
          route_config: {}
          stat_prefix: readiness
    ignore_global_conn_limit: true
    name: readiness
  - '@type': type.googleapis.com/envoy.config.listener.v3.Listener
    address:
      socket_address:
        address: 0.0.0.0
        port_value: 443
    enable_reuse_port: true
    fcds_config:
      config_source:
        ads: {}
        initial_fetch_timeout: 0s
        resource_api_version: V3
    filter_chain_matcher:
      matcher_tree:
        exact_match_map:
          map:
            claimed.example.org:
              action:
                name: chain
                typed_config:
                  '@type': type.googleapis.com/google.protobuf.StringValue
                  value: claimed.example.org
            listed.example.com:
              action:
                name: chain
                typed_config:
                  '@type': type.googleapis.com/google.protobuf.StringValue
                  value: listed.example.com
        input:
          name: name
          typed_config:
            '@type': type.googleapis.com/envoy.extensions.matching.common_inputs.network.v3.ServerNameInput
      on_no_match:
        matcher:
          matcher_list:
            matchers:
            - on_match:
                action:
                  name: chain
                  typed_config:
                    '@type': type.googleapis.com/google.protobuf.StringValue
                    value: '*.example.com'
              predicate:
                single_predicate:
                  input:
                    name: input
                    typed_config:
                      '@type': type.googleapis.com/envoy.extensions.matching.common_inputs.network.v3.ServerNameInput
                  value_match:
                    suffix: .example.com
          on_no_match:
            action:
              name: chain
              typed_config:
                '@type': type.googleapis.com/google.protobuf.StringValue
                value: '*'
    filter_chains:
    - name: '*'
    - filter_chain_match:
        server_names:
        - '*.example.com'
      filters:
      - config_discovery:
          config_source:
            ads: {}
            initial_fetch_timeout: 0s
            resource_api_version: V3
          type_urls:
          - type.googleapis.com/envoy.extensions.filters.network.tcp_proxy.v3.TcpProxy
        name: tcp-443/*.example.com
      name: '*.example.com'
    - filter_chain_match:
        server_names:
        - claimed.example.org
      filters:
      - config_discovery:
          config_source:
            ads: {}
            initial_fetch_timeout: 0s
            resource_api_version: V3
          type_urls:
          - type.googleapis.com/envoy.extensions.filters.network.tcp_proxy.v3.TcpProxy
        name: tcp-443/claimed.example.org
      name: claimed.example.org
    - filter_chain_match:
        server_names:
        - listed.example.com
      name: listed.example.com
    listener_filters:
    - name: tls-inspector
      typed_config:
        '@type': type.googleapis.com/envoy.extensions.filters.listener.tls_inspector.v3.TlsInspector
    name: tcp-443
    per_connection_buffer_limit_bytes: 32768
