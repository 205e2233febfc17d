//! The headers that pass to and from an HTTP authorisation service.

use axum::http::{HeaderMap, Method, StatusCode};
use axum::{Json, Router, response::AppendHeaders};
use serde_json::{Map, Value, json};

use super::{Site, object, route_with};
use crate::support::{Backend, GATEWAY, Response, execute, route};

/// Allows a request that has credentials. Its body is what it was asked.
async fn service() -> Backend {
    let decide = async |method: Method, headers: HeaderMap| {
        let allows = headers.contains_key("authorization");
        let line = |(name, value): (&http::HeaderName, &http::HeaderValue)| {
            (name.to_string(), value.to_str().unwrap().into())
        };
        let mut asked = Map::from_iter(headers.iter().map(line));
        assert_eq!(asked.len(), headers.len(), "a header is repeated: {headers:?}");
        asked.insert("method".into(), method.as_str().into());
        let answer = AppendHeaders([
            ("set-cookie", "a=1; Expires=Wed, 21 Oct 2099 07:28:00 GMT"),
            ("set-cookie", "b=2"),
            ("x-groups", "staff"),
            ("x-groups", "admin"),
            ("authorization", "Bearer exchanged"),
            ("connection", "keep-alive, X-Hop"),
            ("x-hop", "this hop's"),
        ]);
        (if allows { StatusCode::OK } else { StatusCode::UNAUTHORIZED }, answer, Json(asked))
    };
    Backend::serving("service", Router::new().fallback(decide)).await
}

/// A route for `/name` that asks the service by way of a GatewayExtension.
fn by_policy(name: &str, fields: &str) -> String {
    let spec = format!(
        "externalAuth: {{protocol: HTTP, backendRef: {{name: service, port: 80}}, {fields}}}"
    );
    route_with(name, &format!("externalAuth: {{extensionRef: {{name: {name}}}}}"))
        + &object("GatewayExtension", name, &spec)
}

/// The same, by way of Gateway API's filter.
fn by_filter(name: &str, http: &str) -> String {
    let filter = format!(
        "filters: [{{type: ExternalAuth, externalAuth:
      {{protocol: HTTP, http: {{{http}}}, backendRef: {{name: service, port: 80}}}}}}]\n    backendRefs:"
    );
    route(name, "app").replace("backendRefs:", &filter)
}

fn lines<'a>(response: &'a Response, name: &str) -> Vec<&'a str> {
    response.headers.get_all(name).iter().map(|value| value.to_str().unwrap()).collect()
}

#[tokio::test]
async fn a_service_learns_the_true_url_method_and_address_whatever_the_client_claims() {
    let service = service().await;
    let manifests = [
        by_policy("app", "path: /check, method: GET, requestHeaders: [x-forwarded-uri]"),
        by_filter("filter", "allowedHeaders: [X-Original-Method]"),
        service.service(),
    ];
    let site = Site::start(&manifests.concat()).await;
    let truth = json!({
        "x-forwarded-method": "POST",
        "x-original-method": "POST",
        "x-forwarded-proto": "http",
        "x-forwarded-host": "example.test:8080",
        "x-forwarded-uri": "/app/page?a=%25b",
        "x-original-url": "http://example.test:8080/app/page?a=%25b",
        "x-forwarded-for": "127.0.0.1",
        "x-real-ip": "127.0.0.1",
    });
    let truth = truth.as_object().unwrap();
    let asked = async |path| {
        let request = site.get(path).host("example.test:8080").post("abc");
        let request = request.header("x-gatewright-auth-method", "PUT");
        let forged = truth.keys().fold(request, |request, name| request.header(name, "192.0.2.9"));
        serde_json::from_str::<Map<String, Value>>(&forged.answers(401).await.body).unwrap()
    };
    let by_policy = asked("/app/other/../page?a=%25b").await;
    for (name, value) in truth {
        assert_eq!(by_policy.get(name), Some(value), "{name}");
    }
    assert_eq!(by_policy["method"], "GET");
    assert!(!by_policy.keys().any(|name| name.starts_with("x-gatewright-")), "{by_policy:?}");

    let by_filter = asked("/filter").await;
    assert_eq!([&by_filter["method"], &by_filter["x-original-method"]], ["POST"; 2]);
    assert_eq!(truth.keys().filter(|name| by_filter.contains_key(*name)).count(), 1);
}

#[tokio::test]
async fn an_answers_headers_reach_the_backend_and_the_client_whole_and_only_if_listed() {
    const LISTED: &str = "[X-Groups, x-hop, authorization]";
    let service = service().await;
    let manifests = [
        by_policy("policy", &format!("responseHeaders: {LISTED}")),
        by_filter("filter", &format!("allowedResponseHeaders: {LISTED}")),
        by_policy("bare-policy", "signInURL: '/sign-in?a=b', signInParameter: next"),
        by_filter("bare-filter", "allowedResponseHeaders: []"),
        service.service(),
    ];
    let site = Site::start(&manifests.concat()).await;
    let cookies = ["a=1; Expires=Wed, 21 Oct 2099 07:28:00 GMT", "b=2"];
    for path in ["/policy", "/filter"] {
        let forged = site.get(path).header("x-groups", "root").header("x-hop", "forged");
        let allowed = forged.header("authorization", "own").answers(200).await;
        let seen = allowed.seen().unwrap().headers;
        assert_eq!(
            [&seen["x-groups"], &seen["authorization"]],
            ["staff,admin", "Bearer exchanged"]
        );
        assert_eq!((seen.get("x-hop"), lines(&allowed, "set-cookie")), (None, cookies.into()));

        let refused = site.get(path).answers(401).await;
        assert_eq!(lines(&refused, "set-cookie"), cookies);
        assert_eq!(lines(&refused, "x-groups"), ["staff", "admin"]);
        assert_eq!(lines(&refused, "content-type"), ["application/json"]);
    }
    for path in ["/bare-policy", "/bare-filter"] {
        let seen = site.get(path).header("authorization", "own").reaches("app").await.headers;
        assert_eq!((seen.get("x-groups"), &*seen["authorization"]), (None, "own"));
    }
    let sent_on = site.get("/bare-policy").answers(302).await;
    assert_eq!(lines(&sent_on, "set-cookie"), cookies);
    assert_eq!(
        lines(&sent_on, "location"),
        ["/sign-in?a=b&next=http%3A%2F%2Fexample.test%2Fbare-policy"]
    );
}

#[tokio::test]
async fn a_list_that_has_a_control_header_is_refused_and_its_route_closes() {
    let service = service().await;
    let manifests = |name: &str| {
        by_policy("policy", &format!("responseHeaders: [x-user, '{name}']"))
            + &by_filter("filter", &format!("allowedResponseHeaders: [x-user, '{name}']"))
            + &service.service()
    };
    let names = "Content-Length Transfer-Encoding TE Connection Keep-Alive Upgrade Proxy-Connection \
        Trailer HTTP2-Settings Expect Host Authority :authority Proxy-Authenticate Proxy-Authorization";
    for name in names.split(' ') {
        let input = GATEWAY.to_owned() + &manifests(name);
        let status =
            execute(&["translate", "-f", "-", "--to", "status", "-o", "json"], input).stdout;
        for field in ["externalAuth.responseHeaders[1]", "http.allowedResponseHeaders[1]"] {
            assert!(status.contains(field), "{name}: {field} is not in {status}");
        }
    }
    let site = Site::start(&manifests("Host")).await;
    for path in ["/policy", "/filter"] {
        assert_eq!(site.get(path).header("authorization", "own").status().await, 500);
    }
}

#[tokio::test]
async fn a_body_up_to_max_size_reaches_the_service_and_a_larger_one_gets_413() {
    let measure = async |body: String| (StatusCode::FORBIDDEN, body.len().to_string());
    let service = Backend::serving("service", Router::new().fallback(measure)).await;
    let filter = by_filter("upload", "").replace("http: {}", "forwardBody: {maxSize: 70000}");
    let site = Site::start(&(filter + &service.service())).await;
    assert_eq!(site.get("/upload").post(&"a".repeat(69_999)).answers(403).await.body, "69999");
    site.get("/upload").post(&"a".repeat(70_001)).answers(413).await;
}

#[tokio::test]
async fn a_service_can_get_its_own_host_every_header_and_some_that_the_client_cannot_forge() {
    let service = service().await;
    let fields = "host: 'auth.test:9000', requestHeaders: ['*'], responseHeaders: [x-groups], \
        setHeaders: [{name: x-tier, value: 100%}, {name: X-Original-URL, template: '$(host)$(uri)'}, \
        {name: x-subject, template: $(clientCertSubject)}]";
    let manifests = [
        by_policy("app", fields),
        by_policy("login", "signInURL: 'https://sso.test/in', signInValue: Path"),
        by_policy("framing", "setHeaders: [{name: Transfer-Encoding, value: chunked}]"),
        by_policy("nowhere", "host: a@b"),
        service.service(),
    ];
    let site = Site::start(&manifests.concat()).await;
    let forged = ["x-tier", "x_tier", "x-subject", "x-groups", "x_original_method", "x-any"];
    let request = site.get("/app?a=b").websocket().header("x-gatewright-auth-host", "forged");
    let request = forged.iter().fold(request, |request, name| request.header(name, "own"));
    let asked: Value = serde_json::from_str(&request.answers(401).await.body).unwrap();
    for (name, value) in [
        ("host", "auth.test:9000"),
        ("x-forwarded-host", "example.test"),
        ("x-original-url", "example.test/app?a=b"),
        ("x-tier", "100%"),
        ("x-any", "own"),
    ] {
        assert_eq!(asked[name], value, "{asked}");
    }
    for name in forged[1..5].iter().chain(&["upgrade", "x-gatewright-auth-host"]) {
        assert_eq!(asked.get(name), None, "{asked}");
    }
    let seen = site.get("/app").header("authorization", "own").post("body").reaches("app").await;
    assert_eq!((&*seen.host, seen.headers.get("x-tier")), ("example.test", None));

    let sent_on = site.get("/login?a=b").answers(302).await;
    assert_eq!(lines(&sent_on, "location"), ["https://sso.test/in?rd=%2Flogin%3Fa%3Db"]);
    for path in ["/framing", "/nowhere"] {
        assert_eq!(site.get(path).header("authorization", "own").status().await, 500);
    }
}
