//! How backends are spoken to and chosen.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::Router;
use axum::http::StatusCode;
use serde_json::json;

use super::{Site, app, header, ingress, object};
use crate::support::{Authority, Backend, Request, eventually, service};

fn to(name: &str) -> super::Ingress {
    ingress(name).path("Prefix", "/", name)
}

async fn backends(request: &Request) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for _ in 0..10 {
        names.insert(request.send().await.unwrap().seen().unwrap().backend);
    }
    names
}

#[tokio::test]
async fn a_backend_is_spoken_to_in_its_protocol() {
    let authority = Authority::generate();
    let secure = Backend::start_tls("secure", &authority.issue("inner.test")).await;
    let plain = Backend::start("grpc").await;
    let services = ["unverified", "verified", "impostor"].map(|name| secure.service_as(name, None));
    let more = services.concat()
        + &plain.service()
        + &object("Secret", "ca", "stringData", json!({ "ca.crt": authority.pem() }));
    let verifying = |name, wanted| {
        let ingress =
            to(name).with("backend-protocol", "HTTPS").with("proxy-ssl-secret", "default/ca");
        ingress.with("proxy-ssl-verify", "on").with("proxy-ssl-name", wanted)
    };
    let ingresses = [
        to("unverified").with("backend-protocol", "HTTPS"),
        verifying("verified", "inner.test"),
        verifying("impostor", "other.test"),
        ingress("keyless")
            .path("Prefix", "/", "unverified")
            .with("backend-protocol", "HTTPS")
            .with("proxy-ssl-secret", "absent"),
        to("grpc").with("backend-protocol", "GRPC"),
        app("vhost").with("upstream-vhost", "$service_name.$namespace.svc:8080"),
    ];
    let site = Site::with(&ingresses, json!({}), &more).await;
    site.expect(&[
        ("unverified.test/", "secure /"),
        ("verified.test/", "secure /"),
        ("impostor.test/", "503"),
        ("keyless.test/", "503"),
    ])
    .await;
    assert!(site.get("grpc.test/").reaches("grpc").await.http2);
    let seen = site.get("vhost.test/").reaches("one").await;
    assert_eq!(
        [&seen.host, &seen.headers["x-forwarded-host"]],
        ["one.default.svc:8080", "vhost.test"]
    );
    assert!(!seen.http2);
}

#[tokio::test]
async fn sessions_hashes_retries_and_mirrors_choose_endpoints() {
    let pool = [Backend::start("a").await, Backend::start("b").await];
    let count = Arc::new(AtomicUsize::new(0));
    let failing = Router::new().fallback({
        let count = count.clone();
        async move || {
            count.fetch_add(1, Ordering::SeqCst);
            StatusCode::BAD_GATEWAY
        }
    });
    let failing = Backend::serving("failing", failing).await;
    let pools = ["balanced", "persistent", "hashed"]
        .map(|name| service(name, None, &[pool[0].port, pool[1].port]));
    let ingresses = [
        to("balanced")
            .with("affinity", "cookie")
            .with("session-cookie-name", "route")
            .with("session-cookie-max-age", "172800")
            .with("session-cookie-samesite", "None")
            .with("session-cookie-path", "/app"),
        to("persistent").with("affinity", "cookie").with("affinity-mode", "persistent"),
        to("hashed").with("upstream-hash-by", "$request_uri"),
        to("failing").with("proxy-next-upstream", "error http_502"),
        app("mirrored").with("mirror-target", "http://failing.default.svc$request_uri"),
    ];
    let site = Site::with(&ingresses, json!({}), &(pools.concat() + &failing.service())).await;
    for (url, parts) in [
        (
            "balanced.test/",
            &["route=", "Max-Age=172800", "Path=/app", "SameSite=None", "Secure", "HttpOnly"][..],
        ),
        ("persistent.test/", &["INGRESSCOOKIE="]),
    ] {
        let first = site.get(url).send().await.unwrap();
        let cookie = header(&first, "set-cookie");
        assert!(parts.iter().all(|part| cookie.contains(part)), "{cookie}");
        let again = site.get(url).header("cookie", cookie.split(';').next().unwrap());
        assert_eq!(backends(&again).await, [first.seen().unwrap().backend].into());
    }
    let mut reached = BTreeSet::new();
    for index in 0..40 {
        let request = site.get(&format!("hashed.test/?{index}"));
        let (first, second) = (request.send().await.unwrap(), request.send().await.unwrap());
        assert_eq!(first.seen().unwrap().backend, second.seen().unwrap().backend);
        reached.insert(first.seen().unwrap().backend);
    }
    assert_eq!(reached.len(), 2);

    for (request, tries) in
        [(site.get("failing.test/"), 3), (site.get("failing.test/").post("a"), 1)]
    {
        assert_eq!((request.status().await, count.swap(0, Ordering::SeqCst)), (502, tries));
    }
    site.get("mirrored.test/").reaches("one").await;
    eventually(async || {
        anyhow::ensure!(count.load(Ordering::SeqCst) > 0, "no copy came");
        Ok(())
    })
    .await;
}
