//! Headers, limits, CORS and error pages.

use std::time::{Duration, Instant};

use axum::Router;
use axum::http::{HeaderMap, StatusCode};
use axum::routing::get;
use serde_json::json;

use super::{Site, app, header, ingress, object};
use crate::support::{Backend, service};

#[tokio::test]
async fn headers_are_set_as_nginx_and_the_annotations_say() {
    let answer = [
        ("location", "http://app:8080/next"),
        ("set-cookie", "id=1; Domain=app; Path=/"),
        ("x-powered-by", "a"),
    ];
    let legacy = Backend::serving(
        "legacy",
        Router::new().fallback(async move || (StatusCode::FOUND, answer)),
    )
    .await;
    let snippet = r#"
        proxy_set_header X-Where "$scheme://$host 100%";
        proxy_set_header Upgrade $http_upgrade;
        more_set_headers "X-Frame-Options: DENY";
        add_header Cache-Control no-store always;
    "#;
    let ingresses = [
        ingress("told")
            .path("Prefix", "/a", "one")
            .with("rewrite-target", "/")
            .with("x-forwarded-prefix", "/a")
            .with("configuration-snippet", snippet)
            .with("custom-headers", "default/extra"),
        ingress("legacy")
            .path("Prefix", "/", "legacy")
            .with("proxy-redirect-from", "http://app:8080/")
            .with("proxy-redirect-to", "https://$host/shop/")
            .with("proxy-cookie-domain", "app $host")
            .with("proxy-cookie-path", "/ /shop/")
            .with("server-snippet", "proxy_hide_header X-Powered-By;"),
        app("open").with("enable-cors", "true"),
        app("listed")
            .with("enable-cors", "true")
            .with("cors-allow-origin", "https://*.b.test")
            .with("cors-max-age", "60"),
    ];
    let more = legacy.service()
        + &object("ConfigMap", "extra", "data", json!({ "X-Price": "$5", "X-Other": "a" }));
    let site =
        Site::with(&ingresses, json!({ "global-allowed-response-headers": "X-Price" }), &more)
            .await;

    let forged = site
        .get("told.test/a")
        .header("x-forwarded-for", "192.0.2.1")
        .header("x-real-ip", "192.0.2.1");
    let response = forged.send().await.unwrap();
    let told = response.seen().unwrap().headers;
    assert!(
        told["x-real-ip"].starts_with("127.") && told["x-forwarded-for"] == told["x-real-ip"],
        "{told:?}"
    );
    let names = [
        "x-forwarded-host",
        "x-forwarded-port",
        "x-forwarded-proto",
        "x-scheme",
        "x-forwarded-prefix",
        "x-where",
    ];
    assert_eq!(
        names.map(|name| &*told[name]),
        ["told.test", "18080", "http", "http", "/a", "http://told.test 100%"]
    );
    let names = ["x-frame-options", "cache-control", "x-price", "x-other"];
    assert_eq!(names.map(|name| header(&response, name)), ["DENY", "no-store", "$5", ""]);

    let response = site.get("legacy.test/").send().await.unwrap();
    assert_eq!(
        ["location", "set-cookie", "x-powered-by"].map(|name| header(&response, name)),
        ["https://legacy.test/shop/next", "id=1; Domain=legacy.test; Path=/shop/", ""]
    );

    for (url, origin, wanted) in [
        ("open.test/", "https://c.test", ["https://c.test", "", "1728000"]),
        ("listed.test/", "https://a.b.test", ["https://a.b.test", "true", "60"]),
        ("listed.test/", "https://c.test", ["", "true", "60"]),
    ] {
        let preflight =
            site.get(url).with_method("OPTIONS").header("access-control-request-method", "PUT");
        let response = preflight.header("origin", origin).send().await.unwrap();
        let names = ["allow-origin", "allow-credentials", "max-age"];
        assert_eq!(names.map(|name| header(&response, &format!("access-control-{name}"))), wanted);
    }
}

#[tokio::test]
async fn limits_hold_and_errors_get_their_pages() {
    let origin = Router::new()
        .route("/silent", get(std::future::pending::<()>))
        .route("/large", get(async || "a".repeat(4096)))
        .fallback(async |_: axum::body::Bytes| (StatusCode::NOT_FOUND, "the backend's own"))
        .layer(axum::extract::DefaultBodyLimit::disable());
    let origin = Backend::serving("origin", origin).await;
    let page = async |headers: HeaderMap| {
        let told = ["x-code", "x-ingress-name"]
            .map(|name| headers.get(name).map_or("-", |it| it.to_str().unwrap()));
        (StatusCode::GONE, told.join(" "))
    };
    let pages = Backend::serving("pages", Router::new().fallback(page)).await;
    let to = |name| ingress(name).path("Prefix", "/", "origin");
    let ingresses = [
        to("usual"),
        to("roomy").with("proxy-body-size", "2m"),
        to("hasty").with("proxy-read-timeout", "1"),
        to("slow").with("limit-rate", "2"),
        app("limited").with("limit-rpm", "1").with("limit-burst-multiplier", "2"),
        app("exempt")
            .with("limit-rpm", "1")
            .with("limit-burst-multiplier", "1")
            .with("limit-whitelist", "127.0.0.0/8"),
        to("paged").with("custom-http-errors", "404").with("default-backend", "pages"),
        to("pageless").with("custom-http-errors", "404").with("default-backend", "gone"),
        to("own")
            .with("custom-http-errors", "404")
            .with("default-backend", "pages")
            .with("disable-proxy-intercept-errors", "true"),
        ingress("down").path("Prefix", "/", "empty").with("default-backend", "two"),
    ];
    let site = Site::with(
        &ingresses,
        json!({}),
        &(origin.service()
            + &pages.service()
            + &["empty", "gone"].map(|name| service(name, None, &[])).concat()),
    )
    .await;

    let length = ((1 << 20) + 1).to_string();
    let announced = site.get("usual.test/").with_method("POST").header("content-length", &length);
    assert_eq!(announced.status().await, 413);
    assert_eq!(site.get("roomy.test/").post(&"a".repeat((1 << 20) + 1)).status().await, 404);
    assert_eq!(site.get("hasty.test/silent").status().await, 504);
    let started = Instant::now();
    assert_eq!(site.get("slow.test/large").send().await.unwrap().body.len(), 4096);
    assert!(started.elapsed() > Duration::from_secs(1));

    for wanted in [200, 200, 200, 503] {
        assert_eq!(site.get("limited.test/").status().await, wanted);
        assert_eq!(site.get("exempt.test/").status().await, 200);
    }
    for (url, wanted) in [
        ("paged.test/", (410, "404 paged")),
        ("pageless.test/", (404, "the backend's own")),
        ("own.test/", (404, "the backend's own")),
    ] {
        let response = site.get(url).send().await.unwrap();
        assert_eq!((response.status, &*response.body), wanted, "{url}");
    }
    site.expect(&[("down.test/", "two /")]).await;
}
