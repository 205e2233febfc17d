//! What a policy reaches, and what it may refer to.

use super::credentials::{BASIC, FIRST, users};
use super::tokens::{Signer, issuer};
use super::{Site, policy, route_with};
use crate::support::Request;

const SET_AND_GRPC: &str = "
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: other}
spec:
  gatewayClassName: gatewright
  allowedListeners: {namespaces: {from: Same}}
  listeners: [{name: own, protocol: HTTP, port: 18082}, {name: plain, protocol: HTTP, port: 18083}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: ListenerSet
metadata: {name: more}
spec:
  parentRef: {name: other}
  listeners: [{name: more, protocol: HTTP, port: 18081}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: rules}
spec:
  parentRefs: [{name: other}, {kind: ListenerSet, name: more}]
  rules:
  - {name: named, matches: [{path: {value: /named}}], backendRefs: [{name: app, port: 80}]}
  - backendRefs: [{name: app, port: 80}]
  - matches: [{path: {value: /own}}]
    filters: [{type: RequestHeaderModifier, requestHeaderModifier: {set: [{name: x-from, value: filter}]}}]
    backendRefs: [{name: app, port: 80}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: GRPCRoute
metadata: {name: calls}
spec:
  parentRefs: [{name: other}]
  hostnames: [grpc.test]
  rules: [{backendRefs: [{name: app, port: 80}]}]
";

#[tokio::test]
async fn the_most_specific_target_wins_then_the_oldest_and_a_routes_own_field_beats_all() {
    let marking = |name, target| {
        let spec = format!("requestHeaders: {{set: [{{name: x-from, value: {name}}}]}}");
        policy("TrafficPolicy", name, target, &spec)
    };
    let dated = |manifest: String, year| {
        manifest.replace(
            "metadata: {",
            &format!("metadata: {{creationTimestamp: '{year}-01-01T00:00:00Z', "),
        )
    };
    let manifests = [
        SET_AND_GRPC.to_owned(),
        dated(marking("newer", "Gateway/other"), 2021),
        dated(marking("older", "Gateway/other"), 2020),
        marking("listener", "Gateway/other/own"),
        marking("set", "ListenerSet/more"),
        marking("rule", "HTTPRoute/rules/named"),
        marking("grpc", "GRPCRoute/calls"),
        policy("ListenerPolicy", "own", "Gateway/other/own", "headers: {underscores: Drop}"),
    ];
    let site = Site::start(&manifests.concat()).await;
    let to = |port, path| Request::get(site.address(port), path).header("x_a", "1");
    for (request, winner, keeps_underscores) in [
        (to(18083, "/"), "older", true),
        (to(18082, "/"), "listener", false),
        (to(18081, "/"), "set", true),
        (to(18081, "/named"), "rule", true),
        (to(18082, "/own"), "filter", false),
        (
            to(18083, "/a.B/C")
                .host("grpc.test")
                .header("content-type", "application/grpc")
                .http2(),
            "grpc",
            true,
        ),
    ] {
        let seen = request.reaches("app").await.headers;
        assert_eq!((&*seen["x-from"], seen.contains_key("x_a")), (winner, keeps_underscores));
    }
}

#[tokio::test]
async fn a_secret_or_an_extension_in_another_namespace_needs_a_grant() {
    let signer = Signer::new();
    let shared = users(FIRST.0) + &issuer(&format!("inline: '{}'", signer.jwks()));
    let manifests = [
        shared.replace("metadata: {", "metadata: {namespace: shared, "),
        route_with("password", &BASIC.replace("name: users", "name: users, namespace: shared")),
        route_with("token", "jwt: {extensionRefs: [{name: issuer, namespace: shared}]}"),
    ]
    .concat();
    let grant = "
---
apiVersion: gateway.networking.k8s.io/v1beta1
kind: ReferenceGrant
metadata: {name: policies, namespace: shared}
spec:
  from: [{group: gatewright.dev, kind: TrafficPolicy, namespace: default}]
  to: [{group: '', kind: Secret}, {group: gatewright.dev, kind: GatewayExtension}]
";
    let site = Site::start(&manifests).await;
    let requests = [
        site.get("/password").header("authorization", FIRST.1),
        site.get("/token").header("authorization", &signer.bearer(serde_json::json!({}))),
    ];
    for (more, status) in [("", 500), (grant, 200), ("", 500)] {
        site.change_to(&(manifests.clone() + more));
        for request in &requests {
            request.answers(status).await;
        }
    }
    site.logs(&["TrafficPolicy default/token", "ReferenceGrant"]).await;
}
