//! A mistake in a protected route, or in its policy's targets, hands its paths to no open route.

use super::credentials::{BASIC, FIRST, users};
use super::{Site, object, policy};
use crate::support::{Backend, Request, route, service};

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

#[tokio::test]
async fn a_policy_with_malformed_targets_leaves_none_that_can_be_read_open() {
    let target = "{group: gateway.networking.k8s.io, kind: HTTPRoute, name: NAME}";
    let cases = [
        ("a-map", format!("targetRefs: {target}"), 500),
        ("second-has-no-name", format!("targetRefs: [{target}, {{kind: HTTPRoute}}]"), 500),
        ("no-group", "targetRefs: [{kind: HTTPRoute, name: NAME}]".to_owned(), 500),
        ("only-a-name", "targetRefs: [NAME]".to_owned(), 500),
        // These decode, so the policy still protects.
        ("wrong-group", format!("targetRefs: [{}]", target.replace(".io", ".io/v1")), 401),
        ("wrong-case", format!("targetRefs: [{}]", target.replace("HTTPR", "Httpr")), 401),
    ];
    let mut manifests = users(FIRST.0);
    for (name, targets, _) in &cases {
        let spec = format!("{}, {BASIC}", targets.replace("NAME", name));
        manifests += &(route(name, "app") + &object("TrafficPolicy", name, &spec));
    }
    let app = Backend::start("app").await;
    let services = [
        ("tls-map", "{group: '', kind: Service, name: tls-map}"),
        ("tls-no-group", "[{kind: Service, name: tls-no-group}]"),
        ("tls-core", "[{group: core, kind: Service, name: tls-core}]"),
    ];
    for (name, targets) in services {
        manifests += &(route(name, name) + &service(name, None, &[app.port]));
        manifests += &format!(
            "\n---\napiVersion: gateway.networking.k8s.io/v1\nkind: BackendTLSPolicy\n\
             metadata: {{name: {name}}}\nspec: {{targetRefs: {targets}, \
             validation: {{hostname: app.test, wellKnownCACertificates: System}}}}\n"
        );
    }
    let site = Site::before(app, &manifests).await;
    site.get("/open").reaches("app").await;
    for (name, _, status) in cases {
        assert_eq!(site.get(&format!("/{name}")).status().await, status, "{name}");
    }
    for (name, _) in services {
        assert_eq!(site.get(&format!("/{name}")).status().await, 500, "{name}");
    }
}
