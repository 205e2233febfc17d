//! How proxies open, keep and limit their connections to a backend.

use anyhow::{Context, ensure};
use axum::{Router, http::StatusCode};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::task::JoinSet;

use super::{Site, object, policy, pool};
use crate::support::{Backend, eventually, route};

/// A backend's end of the connection that one request made, and the request's bytes.
async fn one_exchange(site: &Site, path: &str, listener: &TcpListener) -> (TcpStream, Vec<u8>) {
    let serve = async {
        let (mut socket, mut bytes) = (listener.accept().await.unwrap().0, Vec::new());
        while !bytes.ends_with(b"\r\n\r\n") || !bytes.windows(4).any(|word| word == b"GET ") {
            assert!(socket.read_buf(&mut bytes).await.unwrap() > 0);
        }
        socket.write_all(b"HTTP/1.1 204 No Content\r\n\r\n").await.unwrap();
        (socket, bytes)
    };
    let request = site.get(path);
    tokio::join!(serve, request.answers(204)).0
}

async fn listen() -> (TcpListener, u16) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let port = listener.local_addr().unwrap().port();
    (listener, port)
}

/// The seconds left on the keepalive timer of the other end of `socket`, if it has one.
fn keepalive_timer(socket: &TcpStream) -> Option<u64> {
    let ports = [socket.peer_addr(), socket.local_addr()]
        .map(|end| format!(":{:04X}", end.unwrap().port()));
    std::fs::read_to_string("/proc/net/tcp").unwrap().lines().find_map(|line| {
        let fields = Vec::from_iter(line.split_whitespace());
        let is_ours = fields[1].ends_with(&ports[0]) && fields[2].ends_with(&ports[1]);
        let hundredths = fields[5].strip_prefix("02:").filter(|_| is_ours)?;
        Some(u64::from_str_radix(hundredths, 16).ok()? / 100)
    })
}

#[tokio::test]
async fn a_connection_is_probed_closed_when_idle_and_begun_with_a_proxy_header() {
    let (listener, port) = listen().await;
    let manifests = [
        pool("probed", &[port], "tcpKeepalive: {idle: 1s, interval: 500s, probes: 3}"),
        pool("idle", &[port], "idleTimeout: 100ms"),
        pool("v1", &[port], "proxyProtocol: V1"),
        pool("v2", &[port], "proxyProtocol: V2"),
    ];
    let site = Site::start(&manifests.concat()).await;
    let (probed, _) = one_exchange(&site, "/probed", &listener).await;
    let (plain, bytes) = one_exchange(&site, "/v1", &listener).await;
    assert!(bytes.starts_with(b"PROXY TCP4 127."), "{bytes:?}");
    let (_, bytes) = one_exchange(&site, "/v2", &listener).await;
    assert!(bytes.starts_with(b"\r\n\r\n\0\r\nQUIT\n\x21"), "{bytes:?}");
    let (idle, _) = one_exchange(&site, "/idle", &listener).await;
    eventually(async || {
        ensure!(idle.try_read(&mut [0])? == 0);
        // The kernel's own values are two hours to the first probe, and 75 seconds to the next.
        let left = keepalive_timer(&probed).context("there is no keepalive timer")?;
        ensure!((100..=500).contains(&left), "{left} seconds to the next probe");
        Ok(())
    })
    .await;
    assert_eq!(keepalive_timer(&plain), None);
}

#[tokio::test]
async fn connecting_is_given_up_before_the_request_is() {
    // Once its queue is full, the kernel ignores whoever calls a listener.
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let deaf = socket.listen(0).unwrap();
    let address = deaf.local_addr().unwrap();
    let _queued = TcpStream::connect(address).await.unwrap();
    let manifests = pool("deaf", &[address.port()], "connectTimeout: 50ms")
        + &policy("TrafficPolicy", "deaf", "HTTPRoute/deaf", "timeouts: {request: 4s}");
    let response = Site::start(&manifests).await.get("/deaf").answers(503).await;
    assert!(response.body.contains("connection timeout"), "{response:?}");
}

#[tokio::test]
async fn a_circuit_breaker_turns_away_the_request_or_the_retry_too_many() {
    let busy = Backend::serving("busy", Router::new().fallback(std::future::pending::<()>)).await;
    let failing =
        Backend::serving("failing", Router::new().fallback(async || StatusCode::BAD_GATEWAY)).await;
    let well = Backend::start("well").await;
    let retried = |name, spec| {
        let retry = "retry: {attempts: 50, codes: [502], backoff: 1ms}";
        pool(name, &[failing.port, well.port], spec)
            + &policy("TrafficPolicy", name, &format!("HTTPRoute/{name}"), retry)
    };
    let manifests = [
        pool("requests", &[busy.port], "circuitBreaker: {maxRequests: 1}"),
        pool("waiting", &[busy.port], "circuitBreaker: {maxConnections: 1, maxPendingRequests: 1}"),
        retried("retried", "circuitBreaker: {maxRetries: 1}"),
        retried("unretried", "circuitBreaker: {maxRetries: 0}"),
    ];
    let site = Site::start(&manifests.concat()).await;
    for path in ["/requests", "/waiting"] {
        let mut requests = JoinSet::new();
        let refusal = eventually(async || {
            let request = site.get(path);
            requests.spawn(async move { request.send().await });
            requests.try_join_next().context("every request is still waiting")??
        })
        .await;
        assert!(refusal.status == 503 && refusal.body.contains("overflow"), "{refusal:?}");
    }
    assert_eq!(super::answers(&site.get("/retried")).await, ["well"]);
    assert_eq!(super::answers(&site.get("/unretried")).await, ["502", "well"]);
}

#[tokio::test]
async fn a_backend_is_reached_by_name_or_address_in_its_protocol() {
    let outside = Backend::start("outside").await;
    let backend = |name, host, protocol| {
        let reference = format!("group: gatewright.dev, kind: Backend, name: {name}");
        let spec = format!(
            "appProtocol: {protocol}, endpoints: [{{host: {host}, port: {}}}]",
            outside.port
        );
        route(name, "x").replace("name: x, port: 80", &reference) + &object("Backend", name, &spec)
    };
    let sticky = "loadBalancer: {algorithm: ConsistentHash, hashOn: {type: Cookie, name: sticky}}";
    let manifests = [
        backend("named", "localhost", "http"),
        backend("h2c", "127.0.0.1", "kubernetes.io/h2c"),
        backend("socket", "127.0.0.1", "kubernetes.io/ws"),
        policy("BackendConfigPolicy", "named", "Backend/named", sticky),
    ];
    let site = Site::start(&manifests.concat()).await;
    let named = site.get("/named").send().await.unwrap();
    assert!(!named.seen().unwrap().http2 && named.headers.contains_key("set-cookie"), "{named:?}");
    assert!(site.get("/h2c").reaches("outside").await.http2);
    let mut upgraded = site.get("/socket").websocket().answers(101).await;
    assert_eq!(upgraded.echo("hello").await.unwrap(), "hello");
}
