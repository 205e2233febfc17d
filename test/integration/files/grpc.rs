//! HTTPRoutes and GRPCRoutes on one hostname.

use crate::support::{Backend, GATEWAY, Gatewright};

fn route(kind: &str, host: &str, year: u16, rules: &str) -> String {
    format!(
        "
---
apiVersion: gateway.networking.k8s.io/v1
kind: {kind}
metadata: {{name: {host}, creationTimestamp: '{year}-01-01T00:00:00Z'}}
spec: {{parentRefs: [{{name: edge}}], hostnames: [{host}], rules: [{rules}]}}
"
    )
}

#[tokio::test]
async fn calls_and_pages_share_a_hostname_whichever_route_is_older() {
    let backends = [
        Backend::start("pages").await,
        Backend::start("calls").await,
        Backend::start("cart").await,
    ];
    let pages = "{matches: [{path: {value: /}}, {path: {value: /admin}}],
        backendRefs: [{name: pages, port: 80}]}";
    let calls = "{backendRefs: [{name: calls, port: 80}]},
        {matches: [{method: {service: shop.Cart}}], backendRefs: [{name: cart, port: 80}]}";
    let manifests = [
        GATEWAY.to_owned(),
        backends.iter().map(Backend::service).collect(),
        route("HTTPRoute", "http-first.test", 2020, pages),
        route("GRPCRoute", "http-first.test", 2021, calls),
        route("GRPCRoute", "grpc-first.test", 2020, calls),
        route("HTTPRoute", "grpc-first.test", 2021, pages),
        route("GRPCRoute", "alone.test", 2020, calls),
    ];
    let gatewright = Gatewright::start(&manifests.concat());
    for host in ["http-first.test", "grpc-first.test"] {
        for (path, content_type, backend) in [
            ("/index.html", "text/html", "pages"),
            ("/shop.Stock/Count", "application/grpc", "calls"),
            ("/shop.Stock/Count", "application/grpc+proto", "calls"),
            ("/shop.Cart/Add", "application/grpc", "cart"),
            // A client's choice of content type takes it past no rule that names its path.
            ("/shop.Cart/Add", "application/json", "cart"),
            ("/admin/users", "application/grpc", "pages"),
        ] {
            let request = gatewright.get(path).host(host).header("content-type", content_type);
            request.http2().reaches(backend).await;
        }
    }
    gatewright.get("/index.html").host("alone.test").reaches("calls").await;
}
