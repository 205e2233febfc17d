//! Filters on a `backendRef`, which apply to that backend's share of a rule's requests.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::http::{HeaderMap, StatusCode, Uri};

use super::{Site, answers, object, policy};
use crate::support::{Backend, GATEWAY, eventually, execute, route};

const REDIRECT: &str = "{type: RequestRedirect, requestRedirect: {hostname: new.test}}";

/// A route for `/name`, with the name, weight and filters of each backend.
fn split(name: &str, backends: &[(&str, u32, &str)]) -> String {
    let backend = |(name, weight, filters): &(&str, u32, &str)| {
        format!("{{name: {name}, port: 80, weight: {weight}, filters: [{filters}]}}")
    };
    let backends = Vec::from_iter(backends.iter().map(backend)).join(", ");
    route(name, "app").replace("{name: app, port: 80}", &backends)
}

fn with_filter(route: String, filter: &str) -> String {
    route.replace("backendRefs:", &format!("filters: [{filter}]\n    backendRefs:"))
}

fn rewrite(prefix: &str) -> String {
    format!(
        "{{type: URLRewrite, urlRewrite: {{path: {{type: ReplacePrefixMatch, replacePrefixMatch: {prefix}}}}}}}"
    )
}

fn asking(service: &str) -> String {
    format!(
        "{{type: ExternalAuth, externalAuth: {{protocol: HTTP, backendRef: {{name: {service}, port: 80}}}}}}"
    )
}

#[tokio::test]
async fn each_backend_gets_its_weight_of_the_requests_with_its_own_rewrite() {
    let new = Backend::start("new").await;
    let backends = [
        ("new", 0, &*rewrite("/v3")),
        ("new", 2, &rewrite("/v2")),
        ("gone", 1, ""),
        ("app", 5, ""),
    ];
    let shop = with_filter(split("shop", &backends), &rewrite("/v1"));
    let site = Site::start(&(shop + &new.service())).await;
    let mut counts = BTreeMap::<_, i32>::new();
    for _ in 0..400 {
        let response = site.get("/shop/cart?a").send().await.unwrap();
        let seen = response.seen().map(|seen| format!("{} {}", seen.backend, seen.path));
        *counts.entry(seen.unwrap_or(response.status.to_string())).or_default() += 1;
    }
    assert_eq!(Vec::from_iter(counts.keys()), ["500", "app /v1/cart?a", "new /v2/cart?a"]);
    // Each bound is over five standard deviations away.
    let is_near = |(count, expected): (&i32, i32)| (count - expected).abs() < 50;
    assert!(counts.values().zip([50, 250, 100]).all(is_near), "{counts:?}");
}

#[tokio::test]
async fn a_mirror_copies_its_part_of_one_backends_requests() {
    let copies = Arc::new(Mutex::new(BTreeSet::new()));
    let store = copies.clone();
    let record = move |uri: Uri| {
        store.lock().unwrap().insert(uri.to_string());
        async {}
    };
    let shadow = Backend::serving("shadow", Router::new().fallback(record)).await;
    let new = Backend::start("new").await;
    let mirror =
        "{type: RequestMirror, requestMirror: {percent: 50, backendRef: {name: shadow, port: 80}}}";
    let shop = split("shop", &[("app", 1, ""), ("new", 1, mirror)]);
    let site = Site::start(&(shop + &new.service() + &shadow.service())).await;
    let mut to_new = BTreeSet::new();
    for number in 0..400 {
        let seen = site.get(&format!("/shop/{number}")).send().await.unwrap().seen().unwrap();
        to_new.extend((seen.backend == "new").then_some(seen.path));
    }
    eventually(async || {
        anyhow::ensure!(copies.lock().unwrap().len() > to_new.len() / 4, "too few are copied");
        Ok(())
    })
    .await;
    let copies = copies.lock().unwrap();
    assert!(copies.is_subset(&to_new) && copies.len() < to_new.len() * 3 / 4, "{copies:?}");
}

#[tokio::test]
async fn a_redirect_a_direct_response_and_cors_hold_for_their_backend_alone() {
    let cors = "{type: CORS, cors: {allowOrigins: ['https://a.test']}}";
    let sorry =
        "{type: ExtensionRef, extensionRef: {group: gatewright.dev, kind: DirectResponse, name: sorry}},
        {type: ResponseHeaderModifier, responseHeaderModifier: {set: [{name: x-by, value: backend}]}}";
    let by_rule = "{type: ResponseHeaderModifier, responseHeaderModifier: {add: [{name: x-by, value: rule}]}}";
    let backends = [("new", 1, cors), ("app", 1, REDIRECT), ("app", 1, sorry), ("app", 1, "")];
    let new = Backend::start("new").await;
    let manifests = [
        with_filter(split("shop", &backends), by_rule),
        object("DirectResponse", "sorry", "statusCode: 429"),
        split("only", &[("app", 1, cors)]),
        new.service(),
    ];
    let site = Site::start(&manifests.concat()).await;
    let mut outcomes = BTreeSet::new();
    for _ in 0..100 {
        let response = site.get("/shop").header("origin", "https://a.test").send().await.unwrap();
        let headers = ["x-by", "location", "access-control-allow-origin"].iter();
        let values = headers.flat_map(|name| response.headers.get_all(*name));
        let values = Vec::from_iter(values.map(|value| value.to_str().unwrap()));
        let who = response.seen().map_or(response.status.to_string(), |seen| seen.backend);
        outcomes.insert(format!("{who} {}", values.join(" ")));
    }
    let expected = [
        "302 rule http://new.test:18080/shop",
        "429 backend",
        "app rule",
        "new rule https://a.test",
    ];
    assert_eq!(Vec::from_iter(outcomes), expected);

    let preflight = site.get("/only").with_method("OPTIONS").header("origin", "https://a.test");
    let answer = preflight.header("access-control-request-method", "GET").answers(200).await;
    assert!(answer.body.is_empty() && answer.headers.contains_key("access-control-allow-origin"));
}

#[tokio::test]
async fn no_request_reaches_a_backend_without_its_check_or_its_routes_protection() {
    let decide = async |headers: HeaderMap| match headers.contains_key("authorization") {
        true => StatusCode::OK,
        false => StatusCode::UNAUTHORIZED,
    };
    let service = Backend::serving("service", Router::new().fallback(decide)).await;
    let new = Backend::start("new").await;
    let manifests = [
        split("shop", &[("new", 1, &asking("service")), ("app", 1, "")]),
        split("broken", &[("new", 1, &asking("gone")), ("app", 1, "")]),
        route("rest", "new").replace("value: /rest", "value: /"),
        split("closed", &[("app", 1, REDIRECT), ("new", 1, &rewrite("/v2"))]),
        policy("TrafficPolicy", "closed", "HTTPRoute/closed", "csrf: {}"),
        new.service(),
        service.service(),
    ];
    let site = Site::start(&manifests.concat()).await;
    let both = async |request| {
        BTreeSet::from_iter([answers(&request).await, answers(&request).await].concat())
    };
    let of = |answers: [&str; 2]| BTreeSet::from(answers.map(String::from));
    assert_eq!(both(site.get("/shop")).await, of(["401", "app"]));
    assert_eq!(both(site.get("/shop").header("authorization", "a")).await, of(["app", "new"]));
    assert_eq!(both(site.get("/broken")).await, of(["500", "app"]));
    assert_eq!(site.get("/shop;x").status().await, 400);
    let forged = site.get("/closed").post("").header("origin", "https://other.test");
    assert_eq!(answers(&forged).await, ["403"]);
}

#[test]
fn explain_says_what_a_backends_filter_answers() {
    let explain = |weight| {
        let manifests = GATEWAY.to_owned()
            + &split("shop", &[("app", weight, ""), ("app", 1, REDIRECT)])
            + &crate::support::service("app", None, &[8080]);
        let args = ["explain", "-f", "-", "-o", "json", "http://a.test:18080/shop"];
        let said: serde_json::Value =
            serde_json::from_str(&execute(&args, manifests).stdout).unwrap();
        assert!(said[0]["why"].as_str().unwrap().ends_with("a 302 redirect (weight 1)"), "{said}");
        said[0]["status"].as_u64()
    };
    assert_eq!([explain(3), explain(0)], [None, Some(302)]);
}
