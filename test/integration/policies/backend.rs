use std::collections::BTreeSet;
use std::sync::Arc;

use axum::{Router, http::StatusCode};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::sync::Semaphore;

use super::{Site, object, policy};
use crate::support::{Backend, Request, eventually, route};

/// A route for `/name` to a Service of that name over all of `backends`, with a policy.
fn pool(name: &str, backends: &[&Backend], spec: &str) -> String {
    let slice = |(index, backend): (usize, &&Backend)| {
        let both = backend.service_as(name, None);
        let slice = &both[both.rfind("\n---").unwrap()..];
        slice
            .replace(&format!("{{name: {name}, labels"), &format!("{{name: {name}-{index}, labels"))
    };
    let slices: String = backends.iter().enumerate().skip(1).map(slice).collect();
    let policy = policy("BackendConfigPolicy", name, &format!("Service/{name}"), spec);
    route(name, name) + &backends[0].service_as(name, None) + &slices + &policy
}

/// The backends that answer twenty requests, and the statuses that are not theirs.
async fn answers(request: &Request) -> BTreeSet<String> {
    let mut answers = BTreeSet::new();
    for _ in 0..20 {
        let response = request.send().await.unwrap();
        answers.insert(response.seen().map_or(response.status.to_string(), |seen| seen.backend));
    }
    answers
}

#[tokio::test]
async fn a_hash_keeps_a_client_on_one_endpoint_and_the_other_algorithms_spread() {
    let (a, b) = (Backend::start("a").await, Backend::start("b").await);
    let hash = |on| format!("loadBalancer: {{algorithm: ConsistentHash, hashOn: {{{on}}}}}");
    let manifests = [
        pool("header", &[&a, &b], &hash("type: Header, name: x-user")),
        pool("client", &[&a, &b], &hash("type: ClientIP")),
        pool("cookie", &[&a, &b], &hash("type: Cookie, name: Sticky, lifetime: 1h")),
        pool(
            "ramp",
            &[&a, &b],
            "loadBalancer: {slowStart: 1s}, tcpKeepalive: {idle: 9s}, idleTimeout: 9s",
        ),
        pool("least", &[&a, &b], "loadBalancer: {algorithm: LeastRequest}, connectTimeout: 9s"),
        pool("random", &[&a, &b], "loadBalancer: {algorithm: Random}"),
    ];
    let site = Site::start(&manifests.concat()).await;
    assert_eq!(answers(&site.get("/header").header("x-user", "ann")).await.len(), 1);
    assert_eq!(answers(&site.get("/client")).await.len(), 1);
    let first = site.get("/cookie").answers(200).await;
    let cookie = first.headers["set-cookie"].to_str().unwrap();
    assert!(cookie.starts_with("Sticky=") && cookie.contains("Max-Age=3600"), "{cookie}");
    let again = site.get("/cookie").header("cookie", cookie.split(';').next().unwrap());
    assert_eq!(answers(&again).await, [first.seen().unwrap().backend].into());
    for path in ["/ramp", "/least", "/random"] {
        for backend in ["a", "b"] {
            site.get(path).reaches(backend).await;
        }
    }
}

#[tokio::test]
async fn a_sick_endpoint_is_left_out() {
    let well = Backend::start("well").await;
    let sick =
        Backend::serving("sick", Router::new().fallback(async || StatusCode::BAD_GATEWAY)).await;
    let manifests = [
        pool(
            "probed",
            &[&well, &sick],
            "healthCheck: {path: /healthz, interval: 1s, timeout: 10s}",
        ),
        pool(
            "watched",
            &[&well, &sick],
            "outlierDetection: {consecutiveErrors: 2, baseEjectionTime: 1h}",
        ),
    ];
    let site = Site::start(&manifests.concat()).await;
    assert_eq!(answers(&site.get("/probed")).await, ["well".to_owned()].into());
    assert!(answers(&site.get("/watched")).await.contains("502"));
    eventually(async || {
        anyhow::ensure!(answers(&site.get("/watched")).await == ["well".to_owned()].into());
        Ok(())
    })
    .await;
}

#[tokio::test]
async fn a_circuit_breaker_turns_away_the_request_too_many() {
    let arrived = Arc::new(Semaphore::new(0));
    let signal = arrived.clone();
    let hang = async move || {
        signal.add_permits(1);
        std::future::pending::<()>().await;
    };
    let busy = Backend::serving("busy", Router::new().fallback(hang)).await;
    let site = Site::start(&pool("busy", &[&busy], "circuitBreaker: {maxRequests: 1}")).await;
    let request = site.get("/busy");
    tokio::select! {
        status = request.status() => panic!("the first request ended with {status}"),
        status = async { drop(arrived.acquire().await); request.status().await } => assert_eq!(status, 503),
    }
}

#[tokio::test]
async fn a_backend_is_reached_by_name_and_told_the_client_by_proxy_protocol() {
    let (outside, raw) = (
        Backend::start("outside").await,
        tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap(),
    );
    let backend = |name, host, port: u16| {
        let reference = format!("group: gatewright.dev, kind: Backend, name: {name}");
        let route = route(name, "x").replace("name: x, port: 80", &reference);
        route + &object("Backend", name, &format!("endpoints: [{{host: {host}, port: {port}}}]"))
    };
    let target = "targetRefs: [{group: gatewright.dev, kind: Backend, name: raw}]";
    let manifests = [
        backend("named", "localhost", outside.port),
        backend("raw", "127.0.0.1", raw.local_addr().unwrap().port()),
        object("BackendConfigPolicy", "raw", &format!("{target}, proxyProtocol: V1")),
    ];
    let site = Site::start(&manifests.concat()).await;
    assert_eq!(site.get("/named").send().await.unwrap().seen().unwrap().backend, "outside");
    let request = site.get("/raw");
    let first_line = async {
        let mut lines = BufReader::new(raw.accept().await.unwrap().0).lines();
        lines.next_line().await.unwrap().unwrap()
    };
    let (line, _) = tokio::join!(first_line, request.send());
    assert!(line.starts_with("PROXY TCP4 127."), "{line}");
}
