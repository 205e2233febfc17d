//! A rule's own `retry`.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::Router;
use tokio::net::TcpSocket;

use super::{Site, answers, policy};
use crate::support::{Backend, route, service};

fn retrying(name: &str, service: &str, retry: &str) -> String {
    route(name, service).replace("backendRefs:", &format!("retry: {{{retry}}}\n    backendRefs:"))
}

#[tokio::test]
async fn no_attempts_turns_off_the_default_retries_and_a_policys() {
    let live = Backend::start("live").await;
    // It is bound but does not listen, so it refuses connections and nothing else can take it.
    let dead = TcpSocket::new_v4().unwrap();
    dead.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let manifests = [
        service("pair", None, &[live.port, dead.local_addr().unwrap().port()]),
        route("default", "pair"),
        retrying("never", "pair", "attempts: 0"),
        policy("TrafficPolicy", "often", "HTTPRoute/never", "retry: {attempts: 9}"),
    ];
    let site = Site::start(&manifests.concat()).await;
    assert_eq!(answers(&site.get("/default")).await, ["live"]);
    assert_eq!(answers(&site.get("/never")).await, ["503", "live"]);
}

#[tokio::test]
async fn a_call_that_grpc_refuses_as_unavailable_is_tried_once_more() {
    let calls = Arc::new(AtomicUsize::new(0));
    let counter = calls.clone();
    let refuse = move || {
        counter.fetch_add(1, Ordering::SeqCst);
        async { [("content-type", "application/grpc"), ("grpc-status", "14")] }
    };
    let busy = Backend::serving("busy", Router::new().fallback(refuse)).await;
    let site = Site::start(&(retrying("call", "busy", "") + &busy.service())).await;
    site.get("/call").http2().send().await.unwrap();
    assert_eq!(calls.load(Ordering::SeqCst), 2);
}
