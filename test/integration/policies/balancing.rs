//! Which of a backend's endpoints a proxy chooses.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use anyhow::ensure;
use axum::{Router, body::Body, http::StatusCode, routing::any};
use tokio::sync::Notify;

use super::{Site, answers, pool};
use crate::support::{Backend, Request, eventually};

/// How many of `count` requests this backend answers.
async fn share(request: &Request, backend: &str, count: usize) -> usize {
    let mut share = 0;
    for _ in 0..count {
        let seen = request.send().await.unwrap().seen();
        share += usize::from(seen.is_ok_and(|seen| seen.backend == backend));
    }
    share
}

async fn settles_on(request: &Request, expected: &[&str]) {
    eventually(async || {
        let answers = answers(request).await;
        ensure!(answers == expected, "{}: {answers:?}", request.path);
        Ok(())
    })
    .await;
}

#[tokio::test]
async fn a_hash_keeps_a_client_on_one_endpoint_and_chance_spreads_it() {
    let (a, b) = (Backend::start("a").await, Backend::start("b").await);
    let both = [a.port, b.port];
    let hash = |on| format!("loadBalancer: {{algorithm: ConsistentHash, hashOn: {{{on}}}}}");
    let manifests = [
        pool("header", &both, &hash("type: Header, name: x-user")),
        pool("client", &both, &hash("type: ClientIP")),
        pool("cookie", &both, &hash("type: Cookie, name: Sticky, lifetime: 1h")),
        pool("random", &both, "loadBalancer: {algorithm: Random}"),
    ];
    let site = Site::start(&manifests.concat()).await;
    assert_eq!(answers(&site.get("/header").header("x-user", "ann")).await.len(), 1);
    assert_eq!(answers(&site.get("/client")).await.len(), 1);
    let first = site.get("/cookie").answers(200).await;
    let cookie = first.headers["set-cookie"].to_str().unwrap();
    assert!(cookie.starts_with("Sticky=") && cookie.contains("Max-Age=3600"), "{cookie}");
    let again = site.get("/cookie").header("cookie", cookie.split(';').next().unwrap());
    assert_eq!(answers(&again).await, [first.seen().unwrap().backend]);
    settles_on(&site.get("/random"), &["a", "b"]).await;
}

/// The better of two random picks is the busy endpoint one time in four.
#[tokio::test]
async fn least_request_avoids_a_busy_endpoint() {
    let arrived = Arc::new(Notify::new());
    let signal = arrived.clone();
    let hold = async move || {
        signal.notify_one();
        std::future::pending::<()>().await;
    };
    let busy = Backend::serving("busy", Router::new().route("/least/hold", any(hold))).await;
    let free = Backend::start("free").await;
    let spec = "loadBalancer: {algorithm: LeastRequest}";
    let site = Site::start(&pool("least", &[busy.port, free.port], spec)).await;
    let measure = async {
        arrived.notified().await;
        share(&site.get("/least"), "free", 300).await
    };
    let occupy = site.get("/least/hold");
    tokio::select! {
        _ = occupy.answers(418) => unreachable!("no endpoint answers so"),
        share = measure => assert!(share > 180, "the free endpoint got {share} of 300"),
    }
}

/// Plain round robin never gives one of two endpoints under a quarter. A try that took too long
/// to see the ramp is repeated with a newer endpoint.
#[tokio::test]
async fn slow_start_gives_a_new_endpoint_a_small_share_at_first() {
    let (old, spec) = (Backend::start("old").await, "loadBalancer: {slowStart: 6s}");
    let site = Site::start(&pool("ramp", &[old.port], spec)).await;
    let mut tries = 0;
    eventually(async || {
        tries += 1;
        let name = format!("new-{tries}");
        let new = Backend::start(&name).await;
        site.change_to(&pool("ramp", &[old.port, new.port], spec));
        site.get("/ramp").reaches(&name).await;
        let share = share(&site.get("/ramp"), &name, 60).await;
        ensure!(share < 15, "the new endpoint got {share} of 60");
        Ok(())
    })
    .await;
}

/// A gRPC health service that gives this status: 1 is serving, and 2 is not.
fn grpc_health(status: u8) -> Router {
    let check = async move || {
        let trailers = http::HeaderMap::from_iter([("grpc-status".parse().unwrap(), 0.into())]);
        let message = http_body_util::Full::from(vec![0, 0, 0, 0, 2, 8, status]);
        let body = http_body_util::BodyExt::with_trailers(message, async { Some(Ok(trailers)) });
        ([("content-type", "application/grpc")], Body::new(body))
    };
    let other =
        async move || if status == 1 { StatusCode::ACCEPTED } else { StatusCode::BAD_GATEWAY };
    Router::new().route("/grpc.health.v1.Health/Check", any(check)).fallback(other)
}

#[tokio::test]
async fn each_kind_of_probe_leaves_a_sick_endpoint_out() {
    let well = Backend::serving("well", grpc_health(1)).await;
    let sick = Backend::serving("sick", grpc_health(2)).await;
    let closed = tokio::net::TcpSocket::new_v4().unwrap();
    closed.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let probed = |name, bad, probe| {
        pool(
            name,
            &[well.port, bad],
            &format!("healthCheck: {{{probe}, interval: 1s, timeout: 10s}}"),
        )
    };
    let manifests = [
        probed("http", sick.port, "path: /healthz"),
        probed("tcp", closed.local_addr().unwrap().port(), "type: TCP"),
        probed("connects", sick.port, "type: TCP"),
        probed("grpc", sick.port, "type: GRPC").replace("appProtocol: null", "appProtocol: grpc"),
    ];
    let site = Site::start(&manifests.concat()).await;
    for path in ["/http", "/tcp", "/grpc"] {
        settles_on(&site.get(path), &["202"]).await;
    }
    settles_on(&site.get("/connects"), &["202", "502"]).await;
}

#[tokio::test]
async fn it_takes_a_run_of_probes_to_remove_an_endpoint_and_to_bring_it_back() {
    static IS_SICK: AtomicBool = AtomicBool::new(false);
    static PROBES: [AtomicUsize; 2] = [AtomicUsize::new(0), AtomicUsize::new(0)];
    let probe = async || {
        let is_sick = IS_SICK.load(SeqCst);
        PROBES[usize::from(is_sick)].fetch_add(1, SeqCst);
        // A broken connection counts towards the threshold; a bad status would act at once.
        let chunk = if is_sick { Err("sick") } else { Ok("well") };
        Body::from_stream(futures::stream::iter([chunk]))
    };
    let app = Backend::serving("app", Router::new().route("/healthz", any(probe))).await;
    let spec = "healthCheck: {path: /healthz, interval: 1s, timeout: 10s, healthyThreshold: 3, unhealthyThreshold: 3}";
    let site = Site::start(&pool("probed", &[app.port], spec)).await;
    for (is_sick, status) in [(true, 503), (false, 404)] {
        let probes = &PROBES[usize::from(is_sick)];
        probes.store(0, SeqCst);
        IS_SICK.store(is_sick, SeqCst);
        site.get("/probed").answers(status).await;
        assert!(probes.load(SeqCst) >= 3, "{status} after {probes:?} probes");
    }
}

#[tokio::test]
async fn an_endpoint_that_fails_requests_is_ejected_for_a_while_and_within_a_limit() {
    let well = Backend::start("well").await;
    let sick =
        Backend::serving("sick", Router::new().fallback(async || StatusCode::BAD_GATEWAY)).await;
    let watched = |name, ports: &[u16], more| {
        pool(name, ports, &format!("outlierDetection: {{consecutiveErrors: 2, {more}}}"))
    };
    let manifests = [
        watched("pair", &[well.port, sick.port], "baseEjectionTime: 1h"),
        watched("spared", &[sick.port], "baseEjectionTime: 1h"),
        watched("brief", &[sick.port], "baseEjectionTime: 300ms, maxEjectionPercent: 100"),
    ];
    let site = Site::start(&manifests.concat()).await;
    assert_eq!(answers(&site.get("/pair")).await, ["502", "well"]);
    settles_on(&site.get("/pair"), &["well"]).await;
    assert_eq!(answers(&site.get("/spared")).await, ["502"]);
    for status in [503, 502] {
        site.get("/brief").answers(status).await;
    }
}
