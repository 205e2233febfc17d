//! Hostname ownership.

use super::policy;
use crate::support::{Gatewright, Request, eventually, execute};

const SHARED: &str = "
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: edge}
spec:
  gatewayClassName: gatewright
  allowedListeners: {namespaces: {from: All}}
  listeners: [{name: http, protocol: HTTP, port: 18080, allowedRoutes: {namespaces: {from: All}}}]
";

/// A route that redirects to the name of its namespace, which tells who got a request.
fn route(id: &str, year: u16, hostnames: &str, path: &str) -> String {
    let (namespace, name) = id.split_once('/').unwrap();
    format!(
        "
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {{namespace: {namespace}, name: {name}, creationTimestamp: '{year}-01-01T00:00:00Z'}}
spec:
  parentRefs: [{{namespace: default, name: edge}}]
  hostnames: [{hostnames}]
  rules:
  - matches: [{{path: {{value: {path}}}}}]
    filters: [{{type: RequestRedirect, requestRedirect: {{hostname: {namespace}}}}}]
"
    )
}

fn tenants() -> String {
    let set = "
---
apiVersion: gateway.networking.k8s.io/v1
kind: ListenerSet
metadata: {namespace: other, name: narrower, creationTimestamp: '2022-01-01T00:00:00Z'}
spec:
  parentRef: {namespace: default, name: edge}
  listeners: [{name: http, protocol: HTTP, port: 18080, hostname: blog.test}]
";
    [
        SHARED,
        set,
        &route("shop/shop", 2020, "shop.test, blog.test, '*.shop.test'", "/cart"),
        &route("other/login", 2021, "shop.test", "/cart/login"),
        &route("other/under", 2021, "eu.shop.test, own.test", "/"),
        &route("other/anywhere", 2019, "", "/"),
        &route("default/platform", 2022, "", "/status"),
    ]
    .concat()
}

fn ownership(spec: &str) -> String {
    policy("ListenerPolicy", "hostnames", "Gateway/edge", spec)
}

/// The namespace whose route answers, or the status.
async fn taker(request: Request) -> anyhow::Result<String> {
    let response = request.send().await?;
    let Some(location) = response.headers.get("location") else {
        return Ok(response.status.to_string());
    };
    Ok(location.to_str()?.parse::<http::Uri>()?.host().unwrap_or_default().to_owned())
}

#[tokio::test]
async fn only_a_hostnames_owners_and_the_gateways_namespace_serve_it() {
    let requests = [
        ("shop.test", "/cart"),
        ("shop.test", "/cart/login"),
        ("shop.test", "/else"),
        ("blog.test", "/cart"),
        ("eu.shop.test", "/cart"),
        ("own.test", "/"),
        ("unused.test", "/"),
        ("unused.test", "/status"),
        ("shop.test", "/status"),
    ];
    let to_shop = "{hostnames: [shop.test], namespaces: [shop]}";
    let first_claim = "shop shop 404 shop shop other other default default";
    let only_listed = "shop shop 404 404 404 404 404 default default";
    let steps = [
        ("proxyProtocol: false".to_owned(), "shop other other 404 other other other default default"),
        ("hostnameOwnership: {}".to_owned(), first_claim),
        (
            "hostnameOwnership: {unlisted: Shared, owners: [{hostnames: [unused.test], namespaces: [shop]}, \
             {hostnames: [shop.test], namespaces: [other]}]}".to_owned(),
            "other other other 404 other other 404 default default",
        ),
        (format!("hostnameOwnership: {{unlisted: Refused, owners: [{to_shop}]}}"), only_listed),
        // A mistake elsewhere in the policy changes nothing, and one in the field opens nothing.
        ("hostnameOwnership: {}, maxConnections: many".to_owned(), first_claim),
        (format!("hostnameOwnership: {{owners: [{to_shop}, {{hostnames: a}}]}}"), only_listed),
    ];
    let gatewright = Gatewright::start(&tenants());
    for (spec, expected) in steps {
        gatewright.write("policy.yaml", &ownership(&spec));
        eventually(async || {
            let mut takers = Vec::new();
            for (host, path) in requests {
                takers.push(taker(gatewright.get(path).host(host)).await?);
            }
            anyhow::ensure!(takers.join(" ") == expected, "{spec}: {takers:?}");
            Ok(())
        })
        .await;
    }
}

#[test]
fn check_and_explain_say_who_trespasses() {
    let manifests = tenants() + &ownership("hostnameOwnership: {}");
    let check = execute(&["check", "-f", "-"], &manifests);
    assert_eq!(check.code, Some(1));
    for hostname in ["shop.test", "eu.shop.test", "blog.test"] {
        let said = format!("namespace other does not own {hostname} on Gateway default/edge");
        assert!(check.stdout.contains(&said), "{}", check.stdout);
    }
    let explain = execute(&["explain", "-f", "-", "http://shop.test:18080/cart/login"], &manifests);
    for route in ["other/login", "other/anywhere"] {
        let line = explain.stdout.lines().find(|line| line.contains(route));
        assert!(line.is_some_and(|it| it.contains("does not own shop.test")), "{}", explain.stdout);
    }
}
