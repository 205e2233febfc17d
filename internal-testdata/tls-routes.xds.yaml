default/edge:
  clusters:
  - '@type': type.googleapis.com/envoy.config.cluster.v3.Cluster
    circuit_breakers:
      thresholds:
      - max_connections: 65536
        max_pending_requests: 65536
        max_requests: 65536
        max_retries: 1024
    connect_timeout: 5s
    eds_cluster_config:
      eds_config:
        ads: {}
        initial_fetch_timeout: 0s
        resource_api_version: V3
    name: default/app/443/tcp
    per_connection_buffer_limit_bytes: 32768
    type: EDS
  - '@type': type.googleapis.com/envoy.config.cluster.v3.Cluster
    circuit_breakers:
      thresholds:
      - max_connections: 65536
        max_pending_requests: 65536
        max_requests: 65536
        max_retries: 1024
    connect_timeout: 5s
    eds_cluster_config:
      eds_config:
        ads: {}
        initial_fetch_timeout: 0s
        resource_api_version: V3
    name: default/app/443/tls
    per_connection_buffer_limit_bytes: 32768
    transport_socket:
      name: UpstreamTlsContext
      typed_config:
        '@type': type.googleapis.com/envoy.extensions.transport_sockets.tls.v3.UpstreamTlsContext
        common_tls_context:
          tls_params:
            ecdh_curves:
            - X25519
            - P-256
            - P-384
            - P-521
            signature_algorithms:
            - ecdsa_secp256r1_sha256
            - rsa_pss_rsae_sha256
            - rsa_pkcs1_sha256
            - ecdsa_secp384r1_sha384
            - rsa_pss_rsae_sha384
            - rsa_pkcs1_sha384
            - ecdsa_secp521r1_sha512
            - rsa_pss_rsae_sha512
            - rsa_pkcs1_sha512
            - ed25519
            - rsa_pkcs1_sha1
            tls_maximum_protocol_version: TLSv1_3
            tls_minimum_protocol_version: TLSv1_2
          validation_context:
            match_typed_subject_alt_names:
            - matcher:
                exact: app.example.com
              san_type: DNS
            trusted_ca:
              filename: /etc/ssl/certs/ca-certificates.crt
        sni: app.example.com
    type: EDS
  endpoints:
  - '@type': type.googleapis.com/envoy.config.endpoint.v3.ClusterLoadAssignment
    cluster_name: default/app/443/tcp
  - '@type': type.googleapis.com/envoy.config.endpoint.v3.ClusterLoadAssignment
    cluster_name: default/app/443/tls
  extensions:
  - '@type': type.googleapis.com/envoy.config.core.v3.TypedExtensionConfig
    name: tcp-443/a.example.org
    typed_config:
      '@type': type.googleapis.com/envoy.extensions.filters.network.tcp_proxy.v3.TcpProxy
      cluster: default/app/443/tcp
      max_connect_attempts: 3
      stat_prefix: relay
  - '@type': type.googleapis.com/envoy.config.core.v3.TypedExtensionConfig
    name: tcp-443/db.example.com
    typed_config:
      '@type': type.googleapis.com/envoy.extensions.filters.network.tcp_proxy.v3.TcpProxy
      cluster: default/app/443/tls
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
            a.example.org:
              action:
                name: chain
                typed_config:
                  '@type': type.googleapis.com/google.protobuf.StringValue
                  value: a.example.org
            db.example.com:
              action:
                name: chain
                typed_config:
                  '@type': type.googleapis.com/google.protobuf.StringValue
                  value: db.example.com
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
                    value: '*.example.org'
              predicate:
                single_predicate:
                  input:
                    name: input
                    typed_config:
                      '@type': type.googleapis.com/envoy.extensions.matching.common_inputs.network.v3.ServerNameInput
                  value_match:
                    suffix: .example.org
    filter_chains:
    - filter_chain_match:
        server_names:
        - '*.example.org'
      name: '*.example.org'
    - filter_chain_match:
        server_names:
        - a.example.org
      filters:
      - config_discovery:
          config_source:
            ads: {}
            initial_fetch_timeout: 0s
            resource_api_version: V3
          type_urls:
          - type.googleapis.com/envoy.extensions.filters.network.tcp_proxy.v3.TcpProxy
        name: tcp-443/a.example.org
      name: a.example.org
    - filter_chain_match:
        server_names:
        - db.example.com
      filters:
      - config_discovery:
          config_source:
            ads: {}
            initial_fetch_timeout: 0s
            resource_api_version: V3
          type_urls:
          - type.googleapis.com/envoy.extensions.filters.network.tcp_proxy.v3.TcpProxy
        name: tcp-443/db.example.com
      name: db.example.com
      transport_socket:
        name: DownstreamTlsContext
        typed_config:
          '@type': type.googleapis.com/envoy.extensions.transport_sockets.tls.v3.DownstreamTlsContext
          common_tls_context:
            tls_certificate_sds_secret_configs:
            - name: default/cert
              sds_config:
                ads: {}
                initial_fetch_timeout: 0s
                resource_api_version: V3
            tls_params:
              tls_maximum_protocol_version: TLSv1_3
              tls_minimum_protocol_version: TLSv1_2
      transport_socket_connect_timeout: 15s
    listener_filters:
    - name: tls-inspector
      typed_config:
        '@type': type.googleapis.com/envoy.extensions.filters.listener.tls_inspector.v3.TlsInspector
    name: tcp-443
    per_connection_buffer_limit_bytes: 32768
  secrets:
  - '@type': type.googleapis.com/envoy.extensions.transport_sockets.tls.v3.Secret
    name: default/cert
    tls_certificate:
      certificate_chain:
        inline_string: |
          -----BEGIN CERTIFICATE-----
          MIIBjjCCATWgAwIBAgIUPW6XskIfpDDesaJs3/Xo/avgOxgwCgYIKoZIzj0EAwIw
          DzENMAsGA1UEAwwEdGVzdDAgFw0yNjEyMjUxMzE2MTRaGA8yMTI2MTIwMTEzMTYx
          NFowDzENMAsGA1UEAwwEdGVzdDBZMBMGByqGSM49AgEGCCqGSM49AwEHA0IABEVx
          FrMMUOFIOxtFX74KrIFfhXX4BWzqzcD0uITLFJl3p5PeiWzHTT+4YRb5COp8JuvW
          BaVOdjB+K5UNbojWPW2jbTBrMB0GA1UdDgQWBBT+6quFTeDDfumkTr0QRuOEPz02
          KzAfBgNVHSMEGDAWgBT+6quFTeDDfumkTr0QRuOEPz02KzAPBgNVHRMBAf8EBTAD
          AQH/MBgGA1UdEQQRMA+CDSouZXhhbXBsZS5jb20wCgYIKoZIzj0EAwIDRwAwRAIg
          edx8mQtSekJ1/TW/x/bzgY3TvJEaaOgG5B+pxS+mJCcCICkaMfzG1sI543YHdns9
          yCKpegVl+IVh7bE8BDpWyNTU
          -----END CERTIFICATE-----
      private_key:
        inline_string: '[redacted]'
