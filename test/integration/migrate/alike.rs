//! Serving some Ingresses, and serving what `migrate` prints for them, answer alike.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use futures::{StreamExt, future::join_all, stream};
use http::{HeaderMap, StatusCode};

use super::*;
use crate::support::{Authority, Backend, HTTP_PORT, Request};

const HOSTS: usize = 40;
const SERVICES: [&str; 3] = ["one", "two", "three"];
const PATHS: [&str; 5] = ["/", "/a", "/a/", "/a/b", "/b"];
const TYPES: [&str; 3] = ["Exact", "Prefix", "ImplementationSpecific"];
const REQUESTS: [&str; 7] = ["/", "/a", "/A/", "/ab", "/a/b?q=1", "/a/b/c", "/b"];
/// ann's password is "password".
const USERS: &str = "
---
{apiVersion: v1, kind: Secret, metadata: {name: users}, stringData: {auth: 'ann:{SHA}W6ph5Mm5Pz8GgiULbPgzG37mj9g='}}
";
const ANN: &str = "Basic YW5uOnBhc3N3b3Jk";

/// Annotations that go together. None of them leaves an answer to chance.
const FEATURES: &[&[(&str, &str)]] = &[
    &[("use-regex", "true")],
    &[("rewrite-target", "/new")],
    &[("app-root", "/start")],
    &[("ssl-redirect", "false")],
    &[("force-ssl-redirect", "true")],
    &[("permanent-redirect", "https://moved.test/here")],
    &[("from-to-www-redirect", "true")],
    &[("upstream-vhost", "inner.test")],
    &[("x-forwarded-prefix", "/outer"), ("rewrite-target", "/")],
    &[("proxy-body-size", "4")],
    &[("proxy-read-timeout", "120")],
    &[("enable-cors", "true"), ("cors-allow-origin", "https://friend.test")],
    &[("auth-type", "basic"), ("auth-secret", "users"), ("auth-realm", "on")],
    &[("auth-url", "http://judge.default.svc.cluster.local/check")],
    &[("whitelist-source-range", "192.0.2.0/24")],
    &[("denylist-source-range", "192.0.2.0/24")],
    &[("configuration-snippet", "more_set_headers \"X-Flag: no\";")],
    &[("configuration-snippet", "return 418 \"1e3\";")],
    &[("configuration-snippet", "access_by_lua_block { ngx.exit(403) }")],
    &[("enable-modsecurity", "true")],
    &[("auth-type", "digest"), ("auth-secret", "users")],
    &[("auth-type", "basic"), ("auth-secret", "users"), ("whitelist-source-range", "nonsense")],
];
const CANARIES: &[&[(&str, &str)]] = &[
    &[("canary", "true"), ("canary-by-header", "x-canary")],
    &[("canary", "true"), ("canary-by-cookie", "canary")],
    &[("canary", "true"), ("canary-weight", "100")],
];

fn generate(random: &mut Rng, number: usize, host: &str) -> Vec<Value> {
    let mut ingresses = Vec::new();
    for index in 0..random.usize(1..=3) {
        let mut path =
            || (random.choice(PATHS).unwrap(), random.choice(TYPES).unwrap(), SERVICES[index]);
        let paths = [path(), path()];
        // Every feature has a turn alone, on its host's oldest Ingress, and then beside others.
        let is_alone = index == 0 && number < FEATURES.len();
        let turn = (index == 0).then_some(FEATURES[number % FEATURES.len()]);
        let chosen = turn
            .into_iter()
            .chain(random.choice(FEATURES).copied().filter(|_| random.bool() && !is_alone));
        let annotations = Vec::from_iter(chosen.flatten().copied());
        let made = ingress(&format!("i{number}-{index}"), host, &annotations, &paths);
        let made = if number.is_multiple_of(3) && index == 0 && !host.is_empty() {
            with_tls(made, "hosts")
        } else {
            made
        };
        ingresses.push(made_at(made, random.usize(1..4) * usize::from(!is_alone)));
        if random.u8(..5) == 0 {
            let paths = paths.map(|(path, kind, _)| (path, kind, SERVICES[(index + 1) % 3]));
            let name = format!("i{number}-{index}-canary");
            ingresses.push(ingress(&name, host, random.choice(CANARIES).unwrap(), &paths));
        }
    }
    ingresses
}

fn variants(request: Request) -> [Request; 3] {
    let known =
        request.clone().header("authorization", ANN).header("origin", "https://friend.test");
    let marked = known.clone().header("x-canary", "always").header("cookie", "canary=always");
    [request, known, marked.post("a body")]
}

/// All that the client and the backend see, less what no two requests share.
async fn outcome(request: &Request) -> (u16, String) {
    let Ok(response) = request.send().await else { return (0, String::new()) };
    let is_steady = |name: &str| {
        !["date", "content-length", "x-request-id", "x-envoy-upstream-service-time"].contains(&name)
    };
    let headers = response.headers.iter().filter(|(name, _)| is_steady(name.as_str()));
    let headers = BTreeMap::from_iter(headers.map(|(name, value)| (name.as_str(), value)));
    let body = response.seen().map_or(response.body.clone(), |mut seen| {
        seen.headers.retain(|name, _| is_steady(name));
        format!("{seen:?}")
    });
    (response.status, format!("{headers:?} {body}"))
}

#[tokio::test]
async fn an_ingress_and_its_migration_answer_alike() {
    let judge = axum::Router::new().fallback(async |headers: HeaderMap| {
        if headers.contains_key("authorization") { StatusCode::OK } else { StatusCode::FORBIDDEN }
    });
    let mut backends = join_all(SERVICES.map(Backend::start)).await;
    backends.push(Backend::serving("judge", judge).await);
    let (authority, mut random) = (Authority::generate(), Rng::with_seed(1));
    let mut hosts = Vec::from_iter((0..HOSTS).map(|number| format!("h{number}.hosts.test")));
    // The last two take what others leave.
    hosts.splice(HOSTS - 2.., ["*.hosts.test".to_owned(), String::new()]);
    let generated = hosts.iter().enumerate().flat_map(|(it, host)| generate(&mut random, it, host));
    let mut ingresses = Vec::from_iter(generated);
    ingresses.push(with_tls(
        ingress("ready", "ready.hosts.test", &[], &[("/", "Prefix", "one")]),
        "hosts",
    ));
    let given = String::from_iter(backends.iter().map(Backend::service))
        + USERS
        + &authority.issue("*.hosts.test").secret("hosts")
        + &authority.issue("*.hosts.test").secret("fallback");
    let input = documents(&ingresses) + &given;

    // On the served Ingresses' own Gateway, and on one that it prints.
    let named = migrate(&["--gateway", "default/edge"], &format!("{GATEWAY}{input}"));
    let printed = migrate(&["--default-certificate", "default/fallback"], &input);
    assert_eq!([named.code, printed.code], [Some(1); 2], "{}", printed.stderr);
    let printed = printed
        .stdout
        .replace("HTTP\n    port: 80\n", &format!("HTTP\n    port: {HTTP_PORT}\n"))
        .replace("\n    port: 443\n", &format!("\n    port: {HTTPS_PORT}\n"));
    let runs = [
        serve(&input),
        Gatewright::start(&format!("{}{GATEWAY}{given}", named.stdout)),
        Gatewright::start(&(printed + &given)),
    ];
    let request = |run: &Gatewright, host: &str, is_secure, path| match is_secure {
        true => Request::get(run.address(HTTPS_PORT), path).tls(&authority, host),
        false => run.get(path).host(host),
    };
    for run in &runs {
        request(run, "ready.hosts.test", true, "/").reaches("one").await;
        request(run, "ready.hosts.test", false, "/").answers(308).await;
    }

    let mut cases = Vec::new();
    for (number, host) in hosts.iter().enumerate() {
        let host = if host.is_empty() { "other.test".to_owned() } else { host.replace('*', "any") };
        let of = |host: &str, is_secure, path| {
            runs.each_ref().map(|run| request(run, host, is_secure, path))
        };
        let is_secure = number.is_multiple_of(3) && host.ends_with(".hosts.test");
        let main = REQUESTS.map(|path| of(&host, is_secure, path));
        let others = [of(&host, !is_secure, "/a"), of(&format!("www.{host}"), false, "/a")];
        for requests in main.into_iter().chain(others) {
            let requests = requests.map(variants);
            cases.extend((0..3).map(|variant| requests.each_ref().map(|it| it[variant].clone())));
        }
    }
    let outcomes = stream::iter(&cases).map(|requests| join_all(requests.iter().map(outcome)));
    let outcomes: Vec<_> = outcomes.buffered(4).collect().await;
    // Their logs would bury the differences.
    drop(runs);
    let wrong = cases.iter().zip(&outcomes).filter(|(_, all)| all.iter().any(|it| *it != all[0]));
    let wrong = Vec::from_iter(wrong.map(|([request, ..], all)| {
        format!("{} {}{}: {all:#?}", request.method, request.host, request.path)
    }));
    assert!(wrong.is_empty(), "{} of {} differ, such as:\n{}", wrong.len(), cases.len(), wrong[0]);
    let statuses = BTreeSet::from_iter(outcomes.iter().map(|all| all[0].0));
    let expected = BTreeSet::from([200, 301, 302, 308, 401, 403, 404, 413, 418, 503]);
    assert!(statuses.is_superset(&expected), "{statuses:?}");
}
