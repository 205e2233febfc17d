//! A listener's `filters`, which run before the route is chosen.

use std::sync::Arc;

use axum::http::{HeaderMap, StatusCode};
use axum::{Router, response::AppendHeaders};
use envoy_types::ext_authz::v3::{CheckResponseExt, OkHttpResponseBuilder, pb as auth};
use tokio::sync::Semaphore;

use super::{Site, object, policy, route_with, secret};
use crate::support::{Authority, Backend, GATEWAY, Request, route};

const PASSWORD: &str = "basicAuth: {secretRef: {name: users}}";
const SIGNED_IN: &str = "Basic YTpwYXNzd29yZA==";

fn users() -> String {
    secret("users", "auth: 'a:{SHA}W6ph5Mm5Pz8GgiULbPgzG37mj9g='")
}

/// Refuses a request that lacks the header `reads`. It answers with its value in `sets`, after the
/// service's name.
async fn service(name: &'static str, reads: &'static str, sets: &'static str) -> Backend {
    let decide = async move |headers: HeaderMap| match headers.get(reads) {
        Some(value) => {
            let value = format!("{name}-{}", value.to_str().unwrap());
            (StatusCode::OK, AppendHeaders(vec![(sets, value)]), "")
        }
        None => (StatusCode::UNAUTHORIZED, AppendHeaders(vec![]), name),
    };
    Backend::serving(name, Router::new().fallback(decide)).await
}

/// It turns `x-key: K` into `x-tenant: keys-K`.
async fn keys() -> Backend {
    service("keys", "x-key", "x-tenant").await
}

fn asking(service: &str, sends: &str, copies: &str) -> String {
    format!(
        "{{type: ExternalAuth, externalAuth: {{protocol: HTTP, backendRef: {{name: {service}, port: 80}},
          http: {{allowedHeaders: [{sends}], allowedResponseHeaders: [{copies}]}}}}}}"
    )
}

fn asking_keys() -> String {
    asking("keys", "x-key", "x-tenant")
}

/// The Gateway `edge`, whose listener `http` has these filters.
fn gateway(filters: &str) -> String {
    GATEWAY.replace("18080}", &format!("18080, filters: {{requests: [{filters}]}}}}"))
}

/// A route for `/both` to `service`, if the request has this `x-tenant`.
fn of_tenant(name: &str, tenant: &str, service: &str) -> String {
    let matches = format!("value: /both}}, headers: [{{name: x-tenant, value: {tenant}}}]");
    route(name, service).replace(&format!("value: /{name}}}"), &matches)
}

#[tokio::test]
async fn they_run_in_order_on_every_request_and_what_they_set_picks_the_route() {
    let (keys, plans) = (keys().await, service("plans", "x-tenant", "x-plan").await);
    let (red, blue) = (Backend::start("red").await, Backend::start("blue").await);
    let plans_spec = "externalAuth: {protocol: HTTP, backendRef: {name: plans, port: 80},
        requestHeaders: [x-tenant], responseHeaders: [x-plan]}";
    let by_extension = "{type: ExtensionRef, extensionRef: {group: gatewright.dev, kind: GatewayExtension, name: plans}}";
    let manifests = [
        [&keys, &plans, &red, &blue].map(Backend::service).concat(),
        object("GatewayExtension", "plans", plans_spec),
        of_tenant("red", "keys-red", "red"),
        of_tenant("blue", "keys-blue", "blue"),
    ]
    .concat();
    let in_order = gateway(&format!("{}, {by_extension}", asking_keys()));
    let site = Site::with_gateway(&in_order, &manifests).await;
    let with = |key| site.get("/both").header("x-key", key);

    let seen = with("red").header("x-tenant", "keys-blue").post("abc").reaches("red").await;
    assert_eq!([&seen.headers["x-plan"], &seen.headers["content-length"]], ["plans-keys-red", "3"]);
    assert!(!seen.headers.keys().any(|name| name.starts_with("x-gatewright-")), "{seen:?}");
    with("blue").http2().reaches("blue").await;
    assert_eq!(with("green").status().await, 404);
    for path in ["/both", "/open", "/nowhere"] {
        let forged = site.get(path).header("x-tenant", "keys-red");
        let forged = forged.header("x-gatewright-passed", "filters:18080:*");
        let refused = forged.send().await.unwrap();
        assert_eq!((refused.status, &*refused.body), (401, "keys"), "{path}");
    }

    let open = site.get("/open").header("x-key", "red");
    site.change_to(&(manifests + &gateway(&format!("{by_extension}, {}", asking_keys()))));
    assert_eq!(open.answers(401).await.body, "plans");
    drop(plans);
    open.answers(503).await;
}

#[tokio::test]
async fn adding_editing_and_removing_them_drains_no_connection() {
    let allow = Backend::start("allow").await;
    let site = Site::start(&allow.service()).await;
    let (asks, mut held) =
        (site.get("/open").header("x-a", "forged"), site.get("/open").hold().await);
    for (copied, is_kept) in
        [(Some("x-a"), false), (Some("x-b"), true), (Some("x-a"), false), (None, true)]
    {
        let filters = copied.map(|copied| gateway(&asking("allow", "", copied)));
        site.change_to(&(allow.service() + &filters.unwrap_or_default()));
        crate::support::eventually(async || {
            let response = asks.send().await?;
            // A request that is in the filters when the last of them goes is refused.
            assert!(response.status == 200 || (copied, response.status) == (None, 503));
            anyhow::ensure!(response.seen()?.headers.contains_key("x-a") == is_kept);
            Ok(())
        })
        .await;
        held.expect_open().await;
    }
}

#[tokio::test]
async fn the_route_that_they_pick_runs_its_own_protection_and_no_other_routes() {
    let (keys, badges) = (keys().await, service("badges", "x-badge", "x-rank").await);
    let on = |name: &str, spec| policy("TrafficPolicy", name, &format!("HTTPRoute/{name}"), spec);
    let own_filter =
        format!("filters: [{}]\n    backendRefs:", asking("badges", "x-badge", "x-rank"));
    let mut manifests = vec![
        users() + &keys.service() + &badges.service(),
        of_tenant("free", "keys-free", "app"),
        of_tenant("filter", "keys-filter", "app").replace("backendRefs:", &own_filter),
        of_tenant("limited", "keys-limited", "app"),
        on("limited", "localRateLimit: {requests: 1, period: 1h}"),
    ];
    // Their sets are spread over several slots.
    let locked = ["a", "b", "c", "d"];
    for name in locked {
        manifests.push(of_tenant(name, &format!("keys-{name}"), "app") + &on(name, PASSWORD));
    }
    let site = Site::with_gateway(&gateway(&asking_keys()), &manifests.concat()).await;
    let with = |key| site.get("/both").header("x-key", key);
    for name in locked {
        assert_eq!(with(name).header("x-gatewright-route-slot", "other").status().await, 401);
        assert_eq!(with(name).header("authorization", SIGNED_IN).status().await, 200);
    }
    assert_eq!(with("filter").send().await.unwrap().body, "badges");
    let seen = with("filter").header("x-badge", "7").reaches("app").await;
    assert_eq!(seen.headers["x-rank"], "badges-7");
    assert_eq!([with("limited").status().await, with("limited").status().await], [200, 429]);
    assert_eq!([with("free").status().await, with("other").status().await], [200, 404]);

    // The Gateway's own protection holds, but for the route that may opt out of it.
    let wide = format!("{PASSWORD}, exemptions: {{optOut: true}}");
    manifests.push(policy("TrafficPolicy", "wide", "Gateway/edge", &wide));
    manifests.push(on("free", "optOutOfInheritedProtection: true"));
    site.change_to(&manifests.concat());
    let open = site.get("/open").header("x-key", "any");
    open.answers(401).await;
    assert_eq!(open.clone().header("x-gatewright-gateway", "none").status().await, 401);
    assert_eq!(open.header("authorization", SIGNED_IN).status().await, 200);
    assert_eq!([with("free").status().await, with("other").status().await], [200, 404]);
}

#[tokio::test]
async fn a_route_does_behind_them_what_it_does_without_them() {
    let keys = keys().await;
    let session = "sessionPersistence: {type: Cookie}\n    backendRefs:";
    let manifests = [
        keys.service() + &users(),
        route_with("cors", "cors: {allowOrigins: ['https://a.test'], allowMethods: [PUT]}"),
        route_with("plain", "upgrades: []"),
        route_with("docker", "upgrades: [tcp]"),
        route_with("quiet", "accessLog: {enabled: false}"),
        route_with("small", "maxRequestBodySize: 4, errorResponses: [{codes: [413], body: large}]"),
        route_with("locked", PASSWORD),
        route("sticky", "app").replace("backendRefs:", session),
    ];
    let site = Site::with_gateway(&gateway(&asking_keys()), &manifests.concat()).await;
    let get = |path| site.get(path).header("x-key", "k");

    let from_a = |path| get(path).header("origin", "https://a.test");
    let allowed = from_a("/cors").answers(200).await.headers;
    assert_eq!(allowed["access-control-allow-origin"], "https://a.test");
    assert_eq!(allowed.get_all("vary").iter().count(), 1);
    let preflight =
        from_a("/cors").with_method("OPTIONS").header("access-control-request-method", "PUT");
    assert_eq!(preflight.answers(200).await.headers["access-control-allow-methods"], "PUT");
    assert!(
        !from_a("/open").answers(200).await.headers.contains_key("access-control-allow-origin")
    );

    for (path, statuses) in [("/open", [101, 403]), ("/plain", [403, 403]), ("/docker", [403, 101])]
    {
        for (protocol, status) in ["WebSocket", "tcp"].into_iter().zip(statuses) {
            let upgrade = get(path).header("connection", "upgrade").header("upgrade", protocol);
            assert_eq!(upgrade.status().await, status, "{path} {protocol}");
        }
    }
    assert_eq!(get("/small").post("five!").answers(413).await.body, "large");
    assert_eq!(get("/open").post("five!").status().await, 200);
    assert_eq!(get("/locked;x").status().await, 404);
    assert!(get("/sticky").answers(200).await.headers.contains_key("set-cookie"));
    assert!(!get("/open").answers(200).await.headers.contains_key("set-cookie"));

    get("/quiet/unheard").reaches("app").await;
    get("/open/heard").reaches("app").await;
    site.logs(&["/open/heard", "HTTPRoute/default/open/0"]).await;
    assert!(!site.log().contains("/quiet/unheard"));
}

#[tokio::test]
async fn a_tenants_filters_meet_only_its_own_listeners_requests_and_fail_closed() {
    let (keys, authority) = (keys().await, Authority::generate());
    let tls = "protocol: HTTPS, port: 18443, tls: {certificateRefs: [{name: tls}]}";
    let edge = GATEWAY.replace("18080}", &format!("18080}}, {{name: https, {tls}}}"))
        + "  allowedListeners: {namespaces: {from: Same}}\n";
    let manifests = |filter: &str| {
        let own = format!("hostname: '*.shop.test', filters: {{requests: [{filter}]}}");
        let set = format!(
            "\n---\napiVersion: gateway.networking.k8s.io/v1\nkind: ListenerSet\nmetadata: {{name: shop}}
spec: {{parentRef: {{name: edge}}, listeners: [{{name: http, protocol: HTTP, port: 18080, {own}}}, {{name: https, {tls}, {own}}}]}}\n"
        );
        let to_set = "[{kind: ListenerSet, name: shop}]";
        let named = format!("{to_set}\n  hostnames: [www.shop.test]");
        let names = ["www.shop.test", "any.shop.test", "other.test"].map(String::from);
        set + &route("all", "app").replace("[{name: edge}]", to_set)
            + &route("www", "app").replace("[{name: edge}]", &named)
            + &authority.issue_for(&names).secret("tls")
            + &keys.service()
    };
    let site = Site::with_gateway(&edge, &manifests(&asking_keys())).await;
    let both = |host: &str, path| {
        [site.get(path).host(host), Request::get(site.address(18443), path).tls(&authority, host)]
    };
    for (host, path) in
        [("www.shop.test", "/www"), ("www.shop.test", "/all"), ("any.shop.test", "/all")]
    {
        for request in both(host, path) {
            request.answers(401).await;
            request.header("x-key", "k").reaches("app").await;
        }
    }
    assert_eq!(site.get("/www").host("WWW.Shop.test.:80").status().await, 401);
    let [_, others] = both("other.test", "/www");
    assert_eq!(others.host("www.shop.test").status().await, 421);
    let neighbour_is_untouched = async || {
        for request in both("other.test", "/open") {
            let seen = request.header("x-tenant", "own").send().await.unwrap().seen().unwrap();
            assert_eq!(seen.headers["x-tenant"], "own");
        }
    };
    neighbour_is_untouched().await;

    site.change_to(&manifests(&asking("missing", "", "")));
    for request in both("www.shop.test", "/www") {
        request.header("x-key", "k").answers(500).await;
    }
    neighbour_is_untouched().await;

    // The wildcard listener beside it does not take over a listener that is refused.
    site.change_to(&manifests(
        "{type: ExtensionRef, extensionRef: {group: example.com, kind: Other, name: a}}",
    ));
    site.get("/www").host("www.shop.test").answers(404).await;
    assert_eq!(site.get("/open").host("www.shop.test").status().await, 404);
    neighbour_is_untouched().await;
}

/// Sets `x-tenant`, and tries to change all that leads a request past its protection.
struct Meddler;

#[tonic::async_trait]
impl auth::Authorization for Meddler {
    async fn check(
        &self,
        _: tonic::Request<auth::CheckRequest>,
    ) -> Result<tonic::Response<auth::CheckResponse>, tonic::Status> {
        let mut changes = OkHttpResponseBuilder::new();
        for (name, value) in [
            ("x-tenant", "meddled"),
            ("host", "other.test"),
            (":authority", "other.test"),
            (":path", "/open"),
            ("x-gatewright-table", "18080/0;slots;"),
            ("X-Gatewright-Gateway", "none"),
            ("x-gatewright-route-slot", "other"),
        ] {
            changes.add_header(name, value, None, false);
        }
        changes.remove_header("x-gatewright-table").remove_header("x-gatewright-before-routing");
        let mut response = auth::CheckResponse::with_status(tonic::Status::ok(""));
        response.set_http_response(changes);
        Ok(tonic::Response::new(response))
    }
}

#[tokio::test]
async fn a_service_cannot_choose_the_host_the_table_or_the_protection() {
    let meddler = Router::new().fallback_service(auth::AuthorizationServer::new(Meddler));
    let meddler = Backend::serving("meddler", meddler).await;
    let filter = "{type: ExternalAuth, externalAuth: {protocol: GRPC, grpc: {}, backendRef: {name: meddler, port: 80}}}";
    let manifests = [
        users() + &meddler.service(),
        of_tenant("picked", "meddled", "app"),
        policy("TrafficPolicy", "wide", "Gateway/edge", PASSWORD),
    ];
    let site = Site::with_gateway(&gateway(filter), &manifests.concat()).await;
    assert_eq!(site.get("/both").status().await, 401);
    let seen = site.get("/both").header("authorization", SIGNED_IN).reaches("app").await;
    assert_eq!([seen.host, seen.path], ["example.test", "/both"]);
}

#[tokio::test]
async fn a_request_that_waits_in_them_does_not_reach_a_new_route_unprotected() {
    let (asked, answers) = (Arc::new(Semaphore::new(0)), Arc::new(Semaphore::new(0)));
    let semaphores = (asked.clone(), answers.clone());
    let decide = async move |headers: HeaderMap| {
        if headers.contains_key("x-wait") {
            semaphores.0.add_permits(1);
            semaphores.1.acquire().await.unwrap().forget();
        }
    };
    let slow = Backend::serving("slow", Router::new().fallback(decide)).await;
    let spec = "externalAuth: {protocol: HTTP, backendRef: {name: slow, port: 80}, requestHeaders: [x-wait], timeout: 90s}";
    let base = users() + &slow.service() + &object("GatewayExtension", "slow", spec);
    let filter = "{type: ExtensionRef, extensionRef: {group: gatewright.dev, kind: GatewayExtension, name: slow}}";
    let site = Site::with_gateway(&gateway(filter), &base).await;
    // The second edit also takes the filters away.
    for (name, more) in [("first", ""), ("second", GATEWAY)] {
        site.change_to(&base);
        site.get("/first").answers(404).await;
        let request = site.get(&format!("/{name}"));
        let edit = async {
            asked.acquire().await.unwrap().forget();
            site.change_to(&(base.clone() + &route_with(name, PASSWORD) + more));
            request.answers(401).await;
            answers.add_permits(1);
        };
        let waiting = request.clone().header("x-wait", "1");
        let (status, ()) = tokio::join!(waiting.status(), edit);
        assert!([401, 404, 500, 503].contains(&status), "{name}: {status}");
    }
}
