//! XBackends of both types, and XBackendTrafficPolicies.

use std::collections::BTreeSet;
use std::sync::Arc;

use axum::{Json, Router, extract::RawQuery};
use http::StatusCode;
use tokio::net::TcpListener;
use tokio::sync::{Mutex, watch};
use tokio::task::JoinSet;

use super::{Site, answers, object, policy};
use crate::support::{Authority, Backend, GATEWAY, Request, Seen, route, service};

const GROUP: &str = "gateway.networking.x-k8s.io";

fn experimental(kind: &str, name: &str, spec: &str) -> String {
    object(kind, name, spec).replace("gatewright.dev", GROUP)
}

fn reference(name: &str) -> String {
    format!("{{group: {GROUP}, kind: XBackend, name: {name}}}")
}

/// An XBackend, and a route for `/name` to it.
fn routed(name: &str, spec: &str) -> String {
    route(name, name).replace(&format!("{{name: {name}, port: 80}}"), &reference(name))
        + &experimental("XBackend", name, spec)
}

/// The same for a port of `localhost`.
pub fn external(name: &str, port: u16, more: &str) -> String {
    let host = "type: ExternalHostname, externalHostname: {hostname: localhost}";
    routed(name, &format!("{host}, port: {{number: {port}}}, {more}"))
}

/// The same for the pods with the label `app: name`.
fn selecting(name: &str, port: u16, more: &str) -> String {
    let pods =
        format!("type: EndpointSelector, endpointSelector: {{matchLabels: {{app: {name}}}}}");
    routed(name, &format!("{pods}, port: {{number: {port}}}, {more}"))
}

/// The fields of `tls` that verify `be.test` by the ConfigMap `ca`.
pub const VALIDATION: &str =
    "validation: {hostname: be.test, caCertificateRefs: [{group: '', kind: ConfigMap, name: ca}]}";

/// Four servers, `p1` to `p4`, on one port of as many loopback addresses.
struct Pods {
    port: u16,
    _servers: JoinSet<()>,
}

impl Pods {
    async fn start() -> Self {
        let (mut port, mut servers) = (0, JoinSet::new());
        for number in 1..=4 {
            let listener = TcpListener::bind((format!("127.255.0.{number}"), port)).await.unwrap();
            port = listener.local_addr().unwrap().port();
            let seen = Json(Seen { backend: format!("p{number}"), ..Seen::default() });
            let router = Router::new().fallback(async move || seen);
            servers.spawn(async { axum::serve(listener, router).await.unwrap() });
        }
        Self { port, _servers: servers }
    }
}

fn pod(number: u8, metadata: &str, ready: &str) -> String {
    format!(
        "\n---\napiVersion: v1\nkind: Pod\nmetadata: {{name: p{number}, {metadata}}}\n\
         status: {{podIP: 127.255.0.{number}, conditions: [{{type: Ready, status: '{ready}'}}]}}\n"
    )
}

fn ready(number: u8, app: &str) -> String {
    pod(number, &format!("labels: {{app: {app}, other: label}}"), "True")
}

#[tokio::test]
async fn a_selector_follows_the_ready_pods_of_its_own_namespace() {
    let pods = Pods::start().await;
    let backend = selecting("shop", pods.port, "");
    let others = pod(3, "labels: {app: shop}", "False")
        + &pod(4, "namespace: other, labels: {app: shop}", "True");
    let with = |first: &str, second: &str| format!("{backend}{others}{first}{second}");
    let site = Site::start(&with(&ready(1, "shop"), &ready(2, "cart"))).await;
    let request = site.get("/shop");
    assert_eq!(answers(&request).await, ["p1"]);

    let leaving = pod(1, "deletionTimestamp: '2026-01-01T00:00:00Z', labels: {app: shop}", "True");
    site.change_to(&with(&leaving, &ready(2, "shop")));
    request.reaches("p2").await;
    assert_eq!(answers(&request).await, ["p2"]);
    site.change_to(&with(&leaving, ""));
    request.reaches("p1").await;
    site.change_to(&with("", ""));
    request.answers(503).await;
}

#[tokio::test]
async fn an_external_host_is_spoken_to_in_its_protocol_and_with_its_tls() {
    let authority = Authority::generate();
    let clear = Backend::start("clear").await;
    let secure = Backend::start_tls("secure", &authority.issue("be.test")).await;
    let stranger = Backend::start_tls("stranger", &Authority::generate().issue("be.test")).await;
    let tls = format!("tls: {{mode: ServerOnly, {VALIDATION}}}");
    let raw = "\n---\napiVersion: gateway.networking.k8s.io/v1\nkind: TCPRoute\nmetadata: {name: raw}\n\
               spec: {parentRefs: [{name: edge}], rules: [{backendRefs: [TO]}]}\n";
    let manifests = [
        authority.config_map("ca"),
        external("plain", clear.port, ""),
        external("h2c", clear.port, "protocol: H2C"),
        external("h1", secure.port, &format!("protocol: HTTP11, {tls}")),
        external("h2", secure.port, &format!("protocol: HTTP2, {tls}")),
        external("wss", secure.port, &format!("protocol: WSS, {tls}")),
        external("stranger", stranger.port, &tls),
        raw.replace("TO", &reference("h1")),
    ];
    let gateway = GATEWAY.replace("18080}]", "18080}, {name: raw, protocol: TCP, port: 18081}]");
    let site = Site::with_gateway(&gateway, &manifests.concat()).await;
    for (path, backend, http2) in [
        ("/plain", "clear", false),
        ("/h2c", "clear", true),
        ("/h1", "secure", false),
        ("/h2", "secure", true),
    ] {
        let seen = site.get(path).reaches(backend).await;
        let server_name = (backend == "secure").then_some("be.test");
        assert_eq!((seen.http2, seen.server_name.as_deref()), (http2, server_name), "{path}");
    }
    site.get("/wss").websocket().answers(101).await;
    Request::get(site.address(18081), "/").reaches("secure").await;
    assert!(site.get("/stranger").answers(503).await.body.contains("connect"));
}

#[tokio::test]
async fn an_xbackend_whose_tls_is_broken_is_never_spoken_to_in_clear() {
    let (backend, ca) = (Backend::start("clear").await, Authority::generate().config_map("ca"));
    let mistakes = [
        "tls: {mode: ServerOnly}".to_owned(),
        "protocol: HTTP2".to_owned(),
        format!("tls: {{mode: None, {VALIDATION}}}"),
        format!("tls: {{{VALIDATION}}}"),
        format!("tls: {{mode: Mutual, {VALIDATION}}}"),
        format!("tls: {{mode: ServerOnly, {}}}", VALIDATION.replace("name: ca", "name: absent")),
        format!("tls: {{mode: ClientAndServer, clientCertificateRef: {{name: no}}, {VALIDATION}}}"),
    ];
    let backends =
        mistakes.iter().enumerate().map(|(at, it)| external(&format!("n{at}"), backend.port, it));
    let targets = format!("targetRefs: [{}], {VALIDATION}", reference("targeted"));
    let targeted = external("targeted", backend.port, "")
        + &object("BackendTLSPolicy", "tls", &targets)
            .replace("gatewright.dev/v1alpha1", "gateway.networking.k8s.io/v1");
    let site = Site::start(&(ca + &targeted + &String::from_iter(backends))).await;
    for (at, mistake) in mistakes.iter().enumerate() {
        assert_eq!(site.get(&format!("/n{at}")).status().await, 500, "{mistake}");
    }
    assert_eq!(site.get("/targeted").status().await, 500);
    site.logs(&["BackendTLSPolicy default/tls", "takes no BackendTLSPolicy"]).await;
}

/// The endpoints that answer a client which sends back the cookies and the header `s` that it gets.
async fn endpoints_of_a_session(site: &Site, paths: &[&str]) -> Vec<String> {
    let (mut cookies, mut header, mut endpoints) = (Vec::<String>::new(), None, BTreeSet::new());
    for path in paths.iter().cycle().take(60) {
        let mut request = site.get(path).header("cookie", &cookies.join("; "));
        request.headers.extend(header.clone().map(|value| ("s".to_owned(), value)));
        let response = request.send().await.unwrap();
        for line in response.headers.get_all("set-cookie") {
            let cookie = line.to_str().unwrap().split(';').next().unwrap();
            cookies.retain(|old| old.split('=').next() != cookie.split('=').next());
            cookies.push(cookie.to_owned());
        }
        header = response.headers.get("s").map(|it| it.to_str().unwrap().to_owned()).or(header);
        endpoints.insert(response.seen().unwrap().backend);
    }
    endpoints.into_iter().collect()
}

#[tokio::test]
async fn a_backends_session_keeps_its_endpoint_and_leaves_the_split_to_the_weights() {
    let pods = Pods::start().await;
    let both = format!("{}, {}", reference("a"), reference("b"));
    let manifests = [
        selecting("a", pods.port, "sessionPersistence: {cookie: {name: cart}}"),
        selecting("b", pods.port, "sessionPersistence: {type: Header, header: {name: s}}"),
        route("split", "x").replace("{name: x, port: 80}", &both),
        route("own", "x").replace("{name: x, port: 80}", &reference("a"))
            + "    sessionPersistence: {cookie: {name: rule}}\n",
        [ready(1, "a"), ready(2, "a"), ready(3, "b"), ready(4, "b")].concat(),
    ];
    let site = Site::start(&manifests.concat()).await;
    for path in ["/a", "/b"] {
        assert_eq!(answers(&site.get(path)).await.len(), 2, "{path}");
        assert_eq!(endpoints_of_a_session(&site, &[path]).await.len(), 1, "{path}");
    }
    let split = endpoints_of_a_session(&site, &["/split"]).await;
    assert!(matches!(&split[..], [a, b] if **a <= *"p2" && **b >= *"p3"), "{split:?}");
    for (path, cookie) in [("/a", "cart="), ("/own", "rule=")] {
        let headers = site.get(path).answers(200).await.headers;
        let set = Vec::from_iter(headers.get_all("set-cookie"));
        assert!(matches!(set[..], [only] if only.to_str().unwrap().starts_with(cookie)), "{set:?}");
    }
}

fn on_services(names: &[&str], spec: &str) -> String {
    let target = |name: &&str| format!("{{group: '', kind: Service, name: {name}}}");
    let targets = Vec::from_iter(names.iter().map(target)).join(", ");
    experimental("XBackendTrafficPolicy", "traffic", &format!("targetRefs: [{targets}], {spec}"))
}

#[tokio::test]
async fn a_policy_gives_each_of_its_services_sessions_of_its_own() {
    let mut backends = Vec::new();
    for name in ["a1", "a2", "b1", "b2"] {
        backends.push(Backend::start(name).await);
    }
    let ports = Vec::from_iter(backends.iter().map(|backend| backend.port));
    let manifests = [
        route("a", "a") + &service("a", None, &ports[..2]),
        route("b", "b") + &service("b", None, &ports[2..]),
        on_services(&["a", "b"], "sessionPersistence: {}"),
    ];
    let site = Site::start(&manifests.concat()).await;
    assert_eq!(answers(&site.get("/a")).await, ["a1", "a2"]);
    assert_eq!(endpoints_of_a_session(&site, &["/a", "/b"]).await.len(), 2);
}

#[tokio::test]
async fn a_retry_past_the_budget_is_not_made() {
    // Each query fails once. The retries of `held` then stay in flight.
    let (failed, held) = (Arc::new(Mutex::new(BTreeSet::new())), watch::Sender::new(0));
    let mut in_flight = held.subscribe();
    let router = Router::new().fallback(async move |RawQuery(query): RawQuery| {
        let query = query.unwrap_or_default();
        if failed.lock().await.insert(query.clone()) {
            return StatusCode::BAD_GATEWAY;
        }
        if query.starts_with("held") {
            held.send_modify(|count| *count += 1);
            std::future::pending::<()>().await;
        }
        StatusCode::OK
    });
    let backend = Backend::serving("flaky", router).await;
    let retrying = |name: &str| {
        route(name, name)
            + "    retry: {attempts: 1, codes: [502]}\n"
            + &backend.service_as(name, None)
    };
    let budget =
        "retryConstraint: {budget: {percent: 0}, minRetryRate: {count: 120, interval: 1m}}";
    let manifests = [
        retrying("limited"),
        retrying("free"),
        on_services(&["limited"], budget),
        policy(
            "BackendConfigPolicy",
            "fixed",
            "Service/limited",
            "circuitBreaker: {maxRetries: 9}",
        ),
    ];
    let site = Site::start(&manifests.concat()).await;
    let mut waiting = JoinSet::new();
    for (count, expected) in [(1, 200), (2, 502)] {
        for name in ["limited", "free"] {
            let request = site.get(&format!("/{name}?held-{name}-{count}"));
            waiting.spawn(async move { request.send().await.is_ok() });
        }
        let both = in_flight.wait_for(|held| *held == 2 * count);
        tokio::time::timeout(crate::support::DEADLINE, both).await.unwrap().unwrap();
        assert_eq!(site.get(&format!("/limited?limited-{count}")).status().await, expected);
        assert_eq!(site.get(&format!("/free?free-{count}")).status().await, 200);
    }
}
