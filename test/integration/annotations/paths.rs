//! Which Ingress and which backend get a request.

use serde_json::json;

use super::{Site, app, ingress, outcome};

#[tokio::test]
async fn paths_and_hosts_match_as_in_nginx() {
    let mut with_default = ingress("fallback").path("Exact", "/a", "one");
    with_default.0["spec"]["defaultBackend"] =
        json!({ "service": { "name": "two", "port": { "number": 80 } } });
    let site = Site::start(&[
        ingress("plain")
            .path("ImplementationSpecific", "/app", "one")
            .path("Prefix", "/app/docs", "two")
            .path("Exact", "/apple", "three")
            .path("Prefix", "/dir/", "two")
            .with("server-alias", "alias.test"),
        ingress("a-younger")
            .on("plain.test")
            .path("Prefix", "/app/docs", "three")
            .path("Prefix", "/new", "three"),
        ingress("regex").path("Prefix", "/docs", "one").path(
            "Exact",
            "/api/v1/users.json.gz",
            "three",
        ),
        ingress("api")
            .on("regex.test")
            .path("ImplementationSpecific", "/api(/|$)(.*)", "two")
            .with("rewrite-target", "/$2"),
        ingress("pair").on("regex.test").path("Prefix", "/b", "one").path("Exact", "/b", "two"),
        ingress("flat").path("Prefix", "/a", "one").with("rewrite-target", "/"),
        ingress("wild").on("*.wild.test").path("Prefix", "/", "two"),
        ingress("under").on("own.wild.test").path("Prefix", "/a", "one"),
        ingress("hostless").on("").path("Prefix", "/", "three"),
        with_default,
        ingress("lost").path("Prefix", "/", "absent"),
    ])
    .await;
    site.expect(&[
        ("plain.test/application", "one /application"),
        ("plain.test/app/docs", "two /app/docs"),
        ("plain.test/app/docs/a%2Fb", "two /app/docs/a%2Fb"),
        ("plain.test/app/docsy", "one /app/docsy"),
        ("plain.test/apple", "three /apple"),
        ("plain.test/APP", "404"),
        ("plain.test/dir?a", "301 http://plain.test:18080/dir/?a"),
        ("plain.test/new/a", "three /new/a"),
        ("https://plain.test/app", "one /app"),
        ("alias.test/new", "three /new"),
        ("regex.test/DOCSY", "one /DOCSY"),
        ("regex.test/API/v1/a?b=c", "two /v1/a?b=c"),
        ("regex.test/b", "two /b"),
        ("regex.test/b/c", "one /b/c"),
        ("regex.test/api", "two /"),
        ("regex.test/apis", "404"),
        ("regex.test/api/v1/users-json-gz/more", "three /api/v1/users-json-gz/more"),
        ("flat.test/about/us?a", "one /?a"),
        ("a.wild.test/", "two /"),
        ("A.wild.test:80/", "two /"),
        ("a.b.wild.test/", "three /"),
        ("own.wild.test/b", "404"),
        ("unknown.test/", "three /"),
        ("fallback.test/b", "two /b"),
        ("lost.test/", "503"),
    ])
    .await;
}

#[tokio::test]
async fn a_canary_is_chosen_by_header_then_cookie_then_weight() {
    let canary = |name: &str, service| {
        let own = ingress(&format!("{name}-canary")).on(&format!("{name}.test"));
        own.path("Prefix", "/", service).with("canary", "true")
    };
    let by_all = |it: super::Ingress| {
        it.with("canary-by-header", "X-Canary").with("canary-by-cookie", "beta")
    };
    let empty = crate::support::service("empty", None, &[]);
    let ingresses = [
        app("none"),
        by_all(canary("none", "two")),
        app("all"),
        by_all(canary("all", "two")).with("canary-weight", "100"),
        app("pattern"),
        canary("pattern", "two")
            .with("canary-by-header", "x-canary")
            .with("canary-by-header-pattern", "v[23]"),
        app("idle"),
        canary("idle", "empty").with("canary-weight", "100"),
        app("sticky").with("affinity", "cookie"),
        canary("sticky", "two").with("canary-weight", "50"),
    ];
    let site = Site::with(&ingresses, json!({}), &empty).await;
    for (host, header, cookie, backend) in [
        ("none", "other", "a=b", "one"),
        ("none", "always", "beta=never", "two"),
        ("none", "other", "a=b; beta=always", "two"),
        ("none", "other", "alphabeta=always", "one"),
        ("none", "never", "beta=always", "one"),
        ("all", "other", "a=b", "two"),
        ("all", "other", "beta=never", "one"),
        ("pattern", "app-v2.1", "a=b", "two"),
        ("pattern", "always", "a=b", "one"),
        ("idle", "other", "a=b", "one"),
    ] {
        let request =
            site.get(&format!("{host}.test/")).header("x-canary", header).header("cookie", cookie);
        assert_eq!(outcome(&request).await, format!("{backend} /"), "{host} {header} {cookie}");
    }
    let first = site.get("sticky.test/").send().await.unwrap();
    let cookies = first.headers.get_all("set-cookie").iter();
    let cookies = Vec::from_iter(cookies.map(|it| it.to_str().unwrap().split(';').next().unwrap()));
    let again = site.get("sticky.test/").header("cookie", &cookies.join("; "));
    for _ in 0..20 {
        assert_eq!(
            again.send().await.unwrap().seen().unwrap().backend,
            first.seen().unwrap().backend
        );
    }
}
