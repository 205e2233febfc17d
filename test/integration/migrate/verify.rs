//! `migrate --verify`, between real nginx and Envoy, and against servers that misbehave.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axum::{Router, response::Redirect};
use http::{Method, StatusCode};

use super::nginx::Nginx;
use super::*;
use crate::support::{Authority, Backend, HTTP_PORT, PROGRAM, Request};

/// The backends run on this test's thread, which must not wait for the program.
async fn verify(manifests: &str, old: &str, new: &str, flags: &[&str]) -> Outcome {
    let rate = if flags.contains(&"--rate") { &[][..] } else { &["--rate", "1000"] };
    let flags = [&["--verify", old, new], rate, flags].concat();
    let flags = Vec::from_iter(flags.into_iter().map(str::to_owned));
    let manifests = manifests.to_owned();
    let run = move || migrate(&Vec::from_iter(flags.iter().map(|it| &**it)), &manifests);
    tokio::task::spawn_blocking(run).await.unwrap()
}

fn at(backend: &Backend) -> String {
    format!("127.0.0.1:{}", backend.port)
}

fn shop(annotations: &[(&str, &str)]) -> String {
    documents(&[ingress("shop", "shop.test", annotations, &[("/cart", "Prefix", "app")])])
}

async fn answering(status: StatusCode) -> Backend {
    Backend::serving("any", Router::new().fallback(async move || status)).await
}

#[tokio::test]
async fn it_finds_what_differs_between_nginx_and_envoy_and_nothing_else() {
    let (app, authority) = (Backend::start("app").await, Authority::generate());
    let certificate = authority.issue("shop.test");
    let moved = [("temporal-redirect", "https://docs.test/start")];
    let site = |kind| {
        documents(&[
            with_tls(ingress("shop", "shop.test", &[], &[("/cart", kind, "app")]), "shop"),
            ingress("old", "old.test", &moved, &[("/", "Prefix", "app")]),
            ingress("any", "*.any.test", &[], &[("/a", "Exact", "app")]),
        ])
    };
    let rest = app.service() + &authority.issue("fallback.test").secret("fallback");
    let gatewright = serve(&(site("Prefix") + &rest + &certificate.secret("shop")));
    let [old, old_tls, new, new_tls] =
        [NGINX_PORT, NGINX_TLS_PORT, HTTP_PORT, HTTPS_PORT].map(|port| gatewright.address(port));
    let pass = format!("{{ proxy_pass http://{}; }}", at(&app));
    let servers = format!(
        r#"server {{ listen {old} default_server; return 404; }}
        server {{ listen {old}; server_name shop.test; return 308 https://$host$request_uri; }}
        server {{
            listen {old_tls} ssl; server_name shop.test;
            add_header Strict-Transport-Security "max-age=31536000; includeSubDomains";
            location = /cart {pass} location /cart/ {pass} location / {{ return 404; }}
        }}
        server {{ listen {old}; server_name old.test; return 302 https://docs.test/start; }}
        server {{
            listen {old}; server_name ~^[\w-]+\.any\.test$;
            location = /a {pass} location / {{ return 404; }}
        }}"#
    );
    let _nginx = Nginx::start(&servers, &certificate, old).await;
    let secure = |path| Request::get(new_tls, path).tls(&authority, "shop.test");
    secure("/cart").reaches("app").await;
    gatewright.get("/a").host("x.any.test").reaches("app").await;
    let (old, new) =
        (format!("{old},https://{old_tls}"), format!("http://{new},https://{new_tls}"));
    let differences = async || {
        let outcome = verify(&site("Prefix"), &old, &new, &["-o", "json"]).await;
        let proof: Value = serde_json::from_str(&outcome.stdout).expect(&outcome.stderr);
        assert_eq!((&proof["unproven"], &proof["warnings"]), (&json!([]), &json!([])));
        assert!(proof["alike"].as_u64() > Some(25), "{proof}");
        let different = proof["different"].as_array().unwrap().clone();
        assert_eq!(outcome.code, Some(1));
        // Envoy redirects an escaped slash on a path that no backend gets, as the guide says.
        let is_escaped = |it: &Value| it["request"]["url"].as_str().unwrap().contains("%2F");
        let (escaped, others): (Vec<_>, Vec<_>) = different.into_iter().partition(is_escaped);
        let statuses = escaped.iter().map(|it| it["differences"][0]["new"].clone());
        assert_eq!(Value::from_iter(statuses), json!(["307", "307"]));
        others
    };
    assert_eq!(Value::from(differences().await), json!([]));

    // A string prefix takes one path more.
    let main = |site: String| format!("{GATEWAY}{site}{rest}");
    gatewright
        .write("main.yaml", &main(site("ImplementationSpecific") + &certificate.secret("shop")));
    secure("/cartx").reaches("app").await;
    let expected = json!([{
        "request": { "method": "GET", "url": "https://shop.test/cartx", "headers": {} },
        "ingresses": ["default/shop"],
        "differences": [{ "field": "status", "old": "404", "new": "200" }],
    }]);
    assert_eq!(Value::from(differences().await), expected);

    gatewright.write("main.yaml", &main(site("Prefix")));
    let fallback = Request::get(new_tls, "/cartx").tls(&authority, "fallback.test");
    fallback.host("shop.test").answers(404).await;
    let text = verify(&site("Prefix"), &old, &new, &[]).await.stdout;
    let lines = "  - certificate: for this host, from CN=Test authority\n  + certificate: not for this host\n";
    assert!(text.contains("Differs: Ingress default/shop: GET https://shop.test/"), "{text}");
    assert!(text.contains(lines), "{text}");
}

#[tokio::test]
async fn it_sends_edge_cases_by_safe_methods_and_no_faster_than_it_is_told() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = seen.clone();
    let note = async move |request: http::Request<axum::body::Body>| {
        let header = |name| request.headers().get(name).map_or("", |it| it.to_str().unwrap());
        let marks = [header("host"), header("origin"), header("x-canary")].join(" ");
        let line = format!("{} {}", request.uri(), marks.trim_end());
        log.lock().unwrap().push((request.method().clone(), line));
    };
    let old = Backend::serving("old", Router::new().fallback(note)).await;
    let new = answering(StatusCode::OK).await;
    let annotations =
        [("enable-cors", "true"), ("canary-by-header", "x-canary"), ("use-regex", "true")];
    let paths = [("/v[0-9]+/(cart|shop)", "ImplementationSpecific", "app")];
    let manifests = documents(&[ingress("shop", "*.shop.test", &annotations, &paths)]);

    let started = Instant::now();
    let outcome = verify(&manifests, &at(&old), &at(&new), &["--rate", "25"]).await;
    let seen = seen.lock().unwrap();
    assert!(started.elapsed() >= Duration::from_millis(40) * (seen.len() as u32 - 1));
    let counts = format!("Requests: {0}. Alike: {0}. Different: 0. Unproven: 0.\n", seen.len());
    assert_eq!((outcome.code, outcome.stdout, &*outcome.stderr), (Some(0), counts, ""));
    let methods = BTreeSet::from_iter(seen.iter().map(|(method, _)| method.as_str()));
    assert_eq!(Vec::from_iter(methods), [Method::GET, Method::OPTIONS]);
    for expected in [
        "/v1/cart HOST",
        "/v1/shop/ HOST",
        "/v1/cartx HOST",
        "/V1/CART HOST",
        "/v1/cart?x=1 HOST",
        "/v1/cart/x%2Fx HOST",
        "/v1/cart x.HOST",
        "/v1/cart HOST https://gatewright-verify.invalid",
        "/v1/cart HOST  never",
    ] {
        let expected = expected.replace("HOST", "gatewright-verify.shop.test");
        assert!(seen.iter().any(|(_, line)| *line == expected), "no {expected} in {seen:#?}");
    }
}

#[tokio::test]
async fn two_proxies_that_fail_alike_prove_nothing() {
    for (status, why) in [
        (StatusCode::BAD_GATEWAY, "both fail: the old with 502, the new with 502"),
        (StatusCode::NOT_FOUND, "both answer 404 to each of its requests"),
    ] {
        let (old, new) = (answering(status).await, answering(status).await);
        let outcome = verify(&shop(&[]), &at(&old), &at(&new), &[]).await;
        assert!(outcome.code == Some(1) && outcome.stdout.contains(why), "{outcome:?}");
    }

    let silent =
        Backend::serving("silent", Router::new().fallback(std::future::pending::<()>)).await;
    let hosts = (0..20).map(|it| {
        ingress(&format!("i{it}"), &format!("h{it}.test"), &[], &[("/", "Prefix", "app")])
    });
    let many = documents(&Vec::from_iter(hosts));
    let outcome = verify(&many, &at(&silent), &at(&silent), &["--timeout", "1s"]).await;
    for part in
        ["the old with no answer in time", "were given up", "compared with itself", "Alike: 0."]
    {
        assert!(outcome.code == Some(1) && outcome.stdout.contains(part), "{outcome:?}");
    }

    // It holds a port without listening on it.
    let closed = tokio::net::TcpSocket::new_v4().unwrap();
    closed.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let closed = closed.local_addr().unwrap().to_string();
    let outcome = verify(&shop(&[]), &at(&silent), &closed, &[]).await;
    assert!(outcome.code == Some(2) && outcome.stderr.contains("the new address"), "{outcome:?}");
    let outcome = verify("", &at(&silent), &at(&silent), &[]).await;
    assert!(outcome.code == Some(2) && outcome.stderr.contains("no Ingress"), "{outcome:?}");
}

#[tokio::test]
async fn what_the_old_proxy_varies_by_itself_is_no_difference() {
    let signing_in = async |page: &'static str, version: &'static str| {
        let answer = async move || {
            let nonce = fastrand::u64(..);
            let headers =
                [("set-cookie", format!("id={nonce}; Path=/")), ("etag", version.to_owned())];
            (headers, Redirect::to(&format!("https://sso.test/{page}?state={nonce}")))
        };
        Backend::serving("sso", Router::new().fallback(answer)).await
    };
    let old = signing_in("login", "1").await;
    let (same, other) = (signing_in("login", "2").await, signing_in("other", "1").await);
    let outcome = verify(&shop(&[]), &at(&old), &at(&same), &[]).await;
    assert_eq!(outcome.code, Some(0), "{outcome:?}");
    let outcome = verify(&shop(&[]), &at(&old), &at(&same), &["--compare-header", "ETag"]).await;
    assert!(outcome.stdout.contains("  - etag: 1\n  + etag: 2\n"), "{outcome:?}");
    let outcome = verify(&shop(&[]), &at(&old), &at(&other), &[]).await;
    assert!(outcome.stdout.contains("+ location: https://sso.test/other"), "{outcome:?}");
}

#[tokio::test]
async fn a_terminal_gets_a_progress_bar_and_untried_https_a_warning() {
    let (old, new) = (answering(StatusCode::OK).await, answering(StatusCode::OK).await);
    let file = tempfile::NamedTempFile::new().unwrap();
    let secure = with_tls(ingress("shop", "shop.test", &[], &[("/", "Prefix", "app")]), "shop");
    std::fs::write(&file, secure.to_string()).unwrap();
    let call = format!("\"$PROGRAM\" migrate -f \"$FILE\" --verify {} {}", at(&old), at(&new));
    let mut script = tokio::process::Command::new("script");
    script.args(["-qc", &call, "/dev/null"]).stdin(std::process::Stdio::null());
    script.env("PROGRAM", PROGRAM).env("FILE", file.path()).env("TERM", "xterm");
    let shown = String::from_utf8(script.output().await.unwrap().stdout).unwrap();
    assert!(shown.contains(" requests, ") && shown.contains("HTTPS was not tried"), "{shown}");
}
