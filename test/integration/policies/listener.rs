use std::sync::{Arc, Mutex};

use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use super::{Site, policy};
use crate::support::{Authority, Backend, Gatewright, HTTP_PORT, Request, eventually, route};

fn on_edge(spec: &str) -> String {
    policy("ListenerPolicy", "edge", "Gateway/edge", spec)
}

/// Sends bytes, and reads until the proxy closes the connection.
async fn exchange(site: &Site, bytes: &str) -> String {
    let mut socket = TcpStream::connect(site.address(HTTP_PORT)).await.unwrap();
    let mut reply = String::new();
    let _ = (socket.write_all(bytes.as_bytes()).await, socket.read_to_string(&mut reply).await);
    reply
}

#[tokio::test]
async fn limits_timeouts_and_path_handling_follow_the_policy() {
    let site = Site::start(&on_edge(
        "headers: {maxSize: 2Ki, maxCount: 20, underscores: Reject}, http1: {allowHTTP10: true},
         path: {normalize: false, mergeSlashes: false, escapedSlashes: Keep},
         timeouts: {requestHeaders: 2s}, http2: {maxConcurrentStreams: 7, streamWindowSize: 1Mi}",
    ))
    .await;
    assert_eq!(site.get("/open//a/../%2F").reaches("app").await.path, "/open//a/../%2F");
    assert_eq!(site.get("/open").header("x-long", &"x".repeat(3000)).status().await, 431);
    let many = (0..30).fold(site.get("/open"), |request, n| request.header(&format!("x-{n}"), "1"));
    assert_eq!(many.status().await, 431);
    assert_eq!(site.get("/open").header("x_a", "1").status().await, 400);
    assert!(
        exchange(&site, "GET /open HTTP/1.0\r\nhost: a\r\n\r\n").await.starts_with("HTTP/1.0 200")
    );
    assert!(exchange(&site, "GET /open HTTP/1.1\r\nhost: a\r\n").await.starts_with("HTTP/1.1 408"));

    let mut socket = TcpStream::connect(site.address(HTTP_PORT)).await.unwrap();
    socket.write_all(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\x04\0\0\0\0\0").await.unwrap();
    let mut head = [0; 9];
    socket.read_exact(&mut head).await.unwrap();
    let mut settings = vec![0; head[2].into()];
    socket.read_exact(&mut settings).await.unwrap();
    for setting in [[0, 3, 0, 0, 0, 7], [0, 4, 0, 16, 0, 0]] {
        assert!(settings.as_chunks().0.contains(&setting), "{settings:?}");
    }
}

#[tokio::test]
async fn the_proxy_protocol_gives_the_clients_address() {
    let site = Site::start(&on_edge("proxyProtocol: true")).await;
    let request = "GET /open HTTP/1.1\r\nhost: a\r\nconnection: close\r\n\r\n";
    let reply = exchange(&site, &format!("PROXY TCP4 192.0.2.7 192.0.2.1 1 80\r\n{request}")).await;
    assert!(reply.contains(r#""x-forwarded-for":"192.0.2.7""#), "{reply}");
    assert_eq!(exchange(&site, request).await, "");
}

#[tokio::test]
async fn a_connection_beyond_the_limit_is_closed() {
    let site = Site::start(&on_edge("maxConnections: 1")).await;
    let mut only = Request::keep_alive(site.address(HTTP_PORT)).await;
    only.expect_open("/open").await;
    assert!(site.get("/open").send().await.is_err());
    drop(only);
    site.get("/open").reaches("app").await;
}

#[tokio::test]
async fn requests_are_logged_to_standard_output_and_logs_and_spans_reach_a_collector() {
    let received = Arc::new(Mutex::new(String::new()));
    let record = received.clone();
    let collect = async move |uri: http::Uri, body: axum::body::Bytes| {
        *record.lock().unwrap() +=
            &format!("{uri} {}\n", String::from_utf8_lossy(&body).replace('\n', " "));
        [("content-type", "application/grpc"), ("grpc-status", "0")]
    };
    let collector = Backend::serving("collector", axum::Router::new().fallback(collect)).await;
    let to = "backendRef: {name: collector, port: 80}";
    let spec = format!("accessLog: {{otlp: {{{to}}}}}, tracing: {{{to}, serviceName: shop-front}}");
    let site = Site::start(&(on_edge(&spec) + &collector.service())).await;
    assert!(
        site.get("/open/logged?token=hidden")
            .reaches("app")
            .await
            .headers
            .contains_key("traceparent")
    );
    site.logs(&[
        r#""path":"/open/logged""#,
        r#""status":200"#,
        r#""route":"HTTPRoute/default/open/0""#,
    ])
    .await;
    for parts in [["LogsService/Export", "/open/logged"], ["TraceService/Export", "shop-front"]] {
        eventually(async || {
            let received = received.lock().unwrap();
            anyhow::ensure!(
                received.lines().any(|line| parts.iter().all(|part| line.contains(part)))
            );
            Ok(())
        })
        .await;
    }
}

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
    run.logs(&["default/edge", "Programmed"]).await;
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
