//! A mistake in a protected route, or in its policy's targets, hands its paths to no open route.

use crate::policies::credentials::{BASIC, FIRST, users};
use crate::policies::{Site, policy};
use crate::support::Request;

const SHARED: &str = "
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: shared}
spec:
  gatewayClassName: gatewright
  listeners: [{name: http, protocol: HTTP, port: 18081, allowedRoutes: {namespaces: {from: All}}}]
";
const TO_APP: &str = "backendRefs: [{name: app, port: 80}]";
const BAD_HEADER: &str = "headers: [{type: RegularExpression, name: a, value: '(?=b)'}]";

fn http_route(namespace: &str, name: &str, spec: &str) -> String {
    format!(
        "\n---\napiVersion: gateway.networking.k8s.io/v1\nkind: HTTPRoute\n\
         metadata: {{namespace: {namespace}, name: {name}}}\nspec: {{{spec}}}\n"
    )
}

/// The spec of a route on `host` with one rule.
fn spec(host: &str, rule: &str) -> String {
    let parent = "{namespace: default, name: shared}";
    format!("parentRefs: [{parent}], hostnames: [{host}], rules: [{{{rule}}}]")
}

/// Another namespace's route, which answers 302.
fn neighbour(host: &str, path: &str) -> String {
    let redirect = "filters: [{type: RequestRedirect, requestRedirect: {hostname: other.test}}]";
    let rule = format!("matches: [{{path: {{value: {path}}}}}], {redirect}");
    http_route("neighbour", host, &spec(host, &rule))
}

fn get(site: &Site, host: &str, path: &str) -> Request {
    Request::get(site.address(18081), path).host(host)
}

#[tokio::test]
async fn what_can_be_read_of_a_protected_route_closes_and_nothing_else() {
    let admin = "{path: {value: /admin}}";
    let bad_regex = "{path: {type: RegularExpression, value: '/admin(?=/)'}}";
    let bad_header = format!("{{path: {{value: /admin}}, {BAD_HEADER}}}");
    let auth = "filters: [{type: ExternalAuth, externalAuth: {protocol: HTTP, backendRef: {name: app, port: 80}}}]";
    // Each case has a hostname, and replaces some text of a valid route with a mistake.
    let mistakes = [
        ("bad-second-match", admin, &*format!("{admin}, {{method: get, path: {{value: /x}}}}")),
        ("bad-path-regex", admin, bad_regex),
        ("bad-header-regex", admin, &bad_header),
        ("bad-path", "/admin", "admin"),
        ("bad-path-type", "{value:", "{type: Prefix, value:"),
        ("path-is-text", "{value: /admin}", "/admin"),
        ("headers-are-a-map", "/admin}", "/admin}, headers: {a: b}"),
        ("port-is-text", "port: 80", "port: '80'"),
        ("bad-second-hostname", "hostnames: [", "hostnames: [not_a_name, "),
        ("upper-case", "hostnames: [upper-case]", "hostnames: [Upper-Case]"),
        ("hostnames-are-text", "[hostnames-are-text]", "hostnames-are-text"),
        ("parent-port-is-text", "name: shared", "name: shared, port: '18081'"),
        ("misspelt-listener", "name: shared", "name: shared, sectionName: htpp"),
        ("external-auth", &format!("{admin}]"), &format!("{bad_header}], {auth}")),
        ("unprotected", admin, bad_regex),
    ];
    let mut manifests = SHARED.to_owned() + &users(FIRST.0);
    for (host, right, wrong) in mistakes {
        let valid = spec(host, &format!("matches: [{admin}], {TO_APP}"));
        assert!(valid.contains(right), "{host}");
        manifests += &http_route("default", host, &valid.replacen(right, wrong, 1));
        manifests += &http_route("default", &format!("{host}-open"), &spec(host, TO_APP));
        manifests += &neighbour(host, "/admin/theirs");
        if !["external-auth", "unprotected"].contains(&host) {
            manifests += &policy("TrafficPolicy", host, &format!("HTTPRoute/{host}"), BASIC);
        }
    }
    let site = Site::start(&manifests).await;
    for (host, ..) in mistakes {
        get(&site, host, "/shop").reaches("app").await;
        let status = get(&site, host, "/admin/users").status().await;
        assert_eq!(status, if host == "unprotected" { 200 } else { 500 }, "{host}");
        assert_eq!(get(&site, host, "/admin/theirs").status().await, 302, "{host}");
    }
    site.logs(&["HTTPRoute default/port-is-text", "requests get 500 for", "/admin"]).await;
}

#[tokio::test]
async fn under_a_gateways_policy_a_bad_match_closes_no_rule_that_has_the_same_protection() {
    let everything = "matches: [{path: {type: RegularExpression, value: '(?=/).*'}}]";
    let manifests = [
        SHARED.to_owned(),
        users(FIRST.0),
        policy("TrafficPolicy", "all", "Gateway/shared", BASIC),
        http_route("default", "broken", &spec("shop", &format!("{everything}, {TO_APP}"))),
        http_route("default", "whole", &spec("shop", TO_APP)),
        neighbour("shop", "/theirs"),
    ];
    let site = Site::start(&manifests.concat()).await;
    let as_ann = |path| get(&site, "shop", path).header("authorization", FIRST.1);
    as_ann("/").reaches("app").await;
    assert_eq!(as_ann("/theirs").status().await, 302);
    assert_eq!(get(&site, "shop", "/").status().await, 401);
}
