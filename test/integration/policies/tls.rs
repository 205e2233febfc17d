//! What a ListenerPolicy does to an HTTPS listener.

use std::sync::Arc;

use serde_json::json;
use tokio::net::TcpStream;

use super::listener::on_edge;
use crate::support::{Authority, Backend, Gatewright, HTTP_PORT, Request, route};

const HTTPS_PORT: u16 = 18443;

async fn https(authority: &Authority, spec: &str) -> (Gatewright, Backend) {
    let listener = format!(
        "{{name: https, protocol: HTTPS, port: {HTTPS_PORT}, tls: {{certificateRefs: [{{name: tls}}]}}}}"
    );
    let gateway =
        crate::support::GATEWAY.replace("{name: http, protocol: HTTP, port: 18080}", &listener);
    let app = Backend::start("app").await;
    let manifests = [
        gateway,
        authority.issue("app.test").secret("tls"),
        app.service(),
        route("app", "app"),
        on_edge(spec),
    ];
    let run = Gatewright::start(&manifests.concat());
    run.logs(&["default/edge", "the Gateway is Programmed"]).await;
    (run, app)
}

#[tokio::test]
async fn tls_versions_ciphers_and_alpn_follow_the_policy() {
    let authority = Authority::generate();
    let spec =
        "tls: {maxVersion: '1.2', ciphers: [ECDHE-ECDSA-CHACHA20-POLY1305], alpn: [http/1.1]}";
    let (run, _app) = https(&authority, spec).await;
    let mut config = authority.client_config();
    config.alpn_protocols = vec!["h2".into(), "http/1.1".into()];
    let socket = TcpStream::connect(run.address(HTTPS_PORT)).await.unwrap();
    let connector = tokio_rustls::TlsConnector::from(Arc::new(config));
    let stream = connector.connect("app.test".try_into().unwrap(), socket).await.unwrap();
    let session = stream.get_ref().1;
    assert_eq!(session.alpn_protocol(), Some(&b"http/1.1"[..]));
    let suite = rustls::CipherSuite::TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256;
    assert_eq!(session.negotiated_cipher_suite().unwrap().suite(), suite);
}

#[tokio::test]
async fn a_client_below_the_lowest_tls_version_is_refused() {
    let authority = Authority::generate();
    for (spec, serves_old_clients) in [
        ("tls: {minVersion: '1.2'}", true),
        ("tls: {minVersion: '1.3'}", false),
        // A policy that is refused still keeps them out.
        ("tls: {minVersion: '1.3'}, maxConnections: 0", false),
        ("tls: {minVersion: 1.3}", false),
        ("tls: {ciphers: [misspelt]}", false),
        ("tls: {ciphers: [misspelt, ECDHE-ECDSA-CHACHA20-POLY1305]}", true),
    ] {
        let (run, _app) = https(&authority, spec).await;
        Request::get(run.address(HTTPS_PORT), "/app")
            .tls(&authority, "app.test")
            .answers(200)
            .await;
        let config = authority.client_config_for(&[&rustls::version::TLS12]);
        let socket = TcpStream::connect(run.address(HTTPS_PORT)).await.unwrap();
        let connector = tokio_rustls::TlsConnector::from(Arc::new(config));
        let handshake = connector.connect("app.test".try_into().unwrap(), socket).await;
        assert_eq!(handshake.is_ok(), serves_old_clients, "{spec}");
    }
}

/// A second Envoy is the HTTP/3 client.
#[tokio::test]
async fn http3_is_advertised_and_served() {
    let authority = Authority::generate();
    let (run, _app) = https(&authority, "http3: {enabled: true}").await;
    let over_tcp = Request::get(run.address(HTTPS_PORT), "/app").tls(&authority, "app.test");
    assert!(
        over_tcp.answers(200).await.headers["alt-svc"]
            .to_str()
            .unwrap()
            .starts_with("h3=\":18443\"")
    );

    let address = |port| json!({ "socket_address": { "address": run.address(port).ip(), "port_value": port } });
    let typed = |name: &str| format!("type.googleapis.com/envoy.extensions.{name}");
    let manager = json!({
        "@type": typed("filters.network.http_connection_manager.v3.HttpConnectionManager"),
        "stat_prefix": "client",
        "http_filters": [{ "name": "router", "typed_config": { "@type": typed("filters.http.router.v3.Router") } }],
        "route_config": { "virtual_hosts": [{
            "name": "all", "domains": ["*"], "routes": [{ "match": { "prefix": "/" }, "route": { "cluster": "quic" } }],
        }]},
    });
    let trust =
        json!({ "validation_context": { "trusted_ca": { "inline_string": authority.pem() } } });
    let cluster = json!({
        "name": "quic",
        "load_assignment": { "cluster_name": "quic", "endpoints": [{ "lb_endpoints": [{ "endpoint": { "address": address(HTTPS_PORT) } }] }] },
        "transport_socket": { "name": "envoy.transport_sockets.quic", "typed_config": {
            "@type": typed("transport_sockets.quic.v3.QuicUpstreamTransport"),
            "upstream_tls_context": { "sni": "app.test", "common_tls_context": trust },
        }},
        "typed_extension_protocol_options": { "envoy.extensions.upstreams.http.v3.HttpProtocolOptions": {
            "@type": typed("upstreams.http.v3.HttpProtocolOptions"),
            "explicit_http_config": { "http3_protocol_options": {} },
        }},
    });
    let listener = json!({ "address": address(HTTP_PORT), "filter_chains": [{ "filters": [{ "name": "http", "typed_config": manager }] }] });
    let config = json!({ "static_resources": { "listeners": [listener], "clusters": [cluster] } })
        .to_string();
    let mut client = tokio::process::Command::new("envoy");
    client.args([
        "--config-yaml",
        &config,
        "--disable-hot-restart",
        "--concurrency",
        "1",
        "-l",
        "error",
    ]);
    let _client = client.kill_on_drop(true).spawn().unwrap();
    run.get("/app").host("app.test").reaches("app").await;
}
