//! Requests through real Envoy land where a plain reading of Gateway API's matching rules says.
//! The reading below shares no code with the translator.

use std::cmp::Reverse;

use fastrand::Rng;
use serde_json::{Value, json};

use super::rig::*;
use crate::gatewayapi::Translator;
use crate::inspect::{World, explain};
use crate::xds::{sample::PORT, stream::Protocol};
use crate::{ir::Plan, provider::file};

const PATTERNS: [&str; 6] = ["a.test", "b.test", "*.test", "a.b.test", "*.b.test", "*.a.b.test"];
const HOSTS: [&str; 7] =
    ["a.test", "b.test", "c.test", "a.b.test", "c.b.test", "x.a.b.test", "test"];
const PATHS: [&str; 7] = ["/", "/a", "/a/", "/a/b", "/ab", "/b", "/A"];

struct Route {
    name: String,
    year: u16,
    hostnames: Vec<&'static str>,
    rules: Vec<Vec<Match>>,
}

#[derive(Clone, Copy, Debug)]
struct Match {
    exact: bool,
    path: &'static str,
    method: bool,
    header: bool,
    query: bool,
}

/// A pattern of "" is every host.
fn covers(pattern: &str, host: &str) -> bool {
    pattern.is_empty()
        || pattern == host
        || pattern.strip_prefix('*').is_some_and(|s| host.ends_with(s))
}

fn specificity(pattern: &str) -> (bool, usize) {
    (!pattern.is_empty() && !pattern.starts_with('*'), pattern.len())
}

fn matches(rule: &Match, request: &Match) -> bool {
    let segments =
        |path: &'static str| path.split('/').filter(|s| !s.is_empty()).collect::<Vec<_>>();
    let path = match rule.exact {
        true => rule.path == request.path,
        false => segments(request.path).starts_with(&segments(rule.path)),
    };
    path && rule.method <= request.method
        && rule.header <= request.header
        && rule.query <= request.query
}

/// `route/rule`, or 404. Routes attach to every listener.
fn expected(listeners: &[&str], routes: &[Route], host: &str, request: &Match) -> String {
    if !listeners.iter().any(|listener| covers(listener, host)) {
        return "404".to_owned();
    }
    let mut candidates = Vec::new();
    for route in routes {
        let patterns = if route.hostnames.is_empty() { &[""][..] } else { &route.hostnames };
        let Some(hostname) =
            patterns.iter().filter(|p| covers(p, host)).map(|p| specificity(p)).max()
        else {
            continue;
        };
        for (index, rule) in route.rules.iter().enumerate() {
            for m in rule.iter().filter(|m| matches(m, request)) {
                let rank = (
                    hostname,
                    m.exact,
                    m.path.trim_end_matches('/').len(),
                    m.method,
                    m.header,
                    m.query,
                );
                candidates.push((Reverse(rank), route.year, &route.name, index));
            }
        }
    }
    candidates.iter().min().map_or("404".to_owned(), |(.., name, index)| format!("{name}/{index}"))
}

fn any_match(random: &mut Rng, odds: u8) -> Match {
    let mut flag = || random.u8(..odds) == 0;
    let (exact, method, header, query) = (flag(), flag(), flag(), flag());
    Match { exact, path: random.choice(PATHS).unwrap(), method, header, query }
}

fn any_route(random: &mut Rng, number: usize) -> Route {
    let rule = |random: &mut Rng| (0..random.usize(1..3)).map(|_| any_match(random, 4)).collect();
    let count = random.usize(..3);
    Route {
        name: format!("r{number}"),
        year: random.u16(2020..2022),
        hostnames: random.choose_multiple(PATTERNS, count),
        rules: (0..random.usize(1..3)).map(|_| rule(random)).collect(),
    }
}

/// Each rule redirects to a path that names it.
fn manifests(listeners: &[&str], routes: &[Route]) -> String {
    let object = |kind, metadata, spec| json!({ "apiVersion": "gateway.networking.k8s.io/v1", "kind": kind, "metadata": metadata, "spec": spec });
    let listener = |(index, hostname): (usize, &&str)| {
        let hostname = Some(hostname).filter(|hostname| !hostname.is_empty());
        json!({ "name": format!("l{index}"), "protocol": "HTTP", "port": PORT, "hostname": hostname })
    };
    let listeners = Value::from_iter(listeners.iter().enumerate().map(listener));
    let spec = json!({ "gatewayClassName": "gatewright", "listeners": listeners });
    let mut items = vec![object("Gateway", json!({ "name": "edge" }), spec)];
    let written = |m: &Match| {
        json!({
            "path": { "type": if m.exact { "Exact" } else { "PathPrefix" }, "value": m.path },
            "method": m.method.then_some("DELETE"),
            "headers": m.header.then(|| json!([{ "name": "X-Flag", "value": "on" }])),
            "queryParams": m.query.then(|| json!([{ "name": "flag", "value": "on" }])),
        })
    };
    for route in routes {
        let rules = route.rules.iter().enumerate().map(|(index, matches)| {
            let path = json!({ "type": "ReplaceFullPath", "replaceFullPath": format!("/{}/{index}", route.name) });
            let redirect = json!({ "type": "RequestRedirect", "requestRedirect": { "path": path } });
            json!({ "matches": Value::from_iter(matches.iter().map(written)), "filters": [redirect] })
        });
        let metadata = json!({ "name": route.name, "creationTimestamp": format!("{}-01-01T00:00:00Z", route.year) });
        let spec = json!({ "parentRefs": [{ "name": "edge" }], "hostnames": route.hostnames, "rules": Value::from_iter(rules) });
        items.push(object("HTTPRoute", metadata, spec));
    }
    json!({ "apiVersion": "v1", "kind": "List", "items": items }).to_string()
}

/// The method, the path with its query, and the value of the header.
fn on_the_wire(request: &Match) -> (&'static str, String, &'static str) {
    let flag = |on| if on { "on" } else { "off" };
    let path = format!("{}?flag={}", request.path, flag(request.query));
    (if request.method { "DELETE" } else { "GET" }, path, flag(request.header))
}

async fn landing(client: &mut Client, host: &str, request: &Match) -> String {
    let (method, path, flag) = on_the_wire(request);
    let reply = client.send(method, host, &path, &[("x-flag", flag)]).await;
    let location =
        reply.headers.get("location").map(|l| l.to_str().unwrap().parse::<http::Uri>().unwrap());
    location.map_or(reply.status.to_string(), |location| location.path()[1..].to_owned())
}

/// What `gatewright explain` says of the same request.
fn explained(world: &World, host: &str, request: &Match) -> String {
    let (method, path, flag) = on_the_wire(request);
    let request = explain::Request::new(
        method,
        &format!("{host}:{PORT}{path}"),
        &[format!("X-Flag: {flag}")],
    );
    let (_, explanation) = explain::explain(world, &request.unwrap()).remove(0);
    let short = |rule: String| {
        rule.replace("HTTPRoute default/", "").replace(" rules[", "/").replace(']', "")
    };
    explanation.rule.map_or_else(|| explanation.status.unwrap().to_string(), short)
}

#[tokio::test(flavor = "multi_thread")]
async fn requests_land_where_the_specification_says() {
    let mut rig = Rig::started(Protocol::Delta).await;
    let (mut translator, mut routed) = (Translator::default(), 0);
    for seed in 0..30 {
        let mut random = Rng::with_seed(seed);
        let count = random.usize(1..4);
        let listeners = random.choose_multiple(PATTERNS.into_iter().chain([""]), count);
        let routes: Vec<_> = (0..8).map(|number| any_route(&mut random, number)).collect();
        let snapshot = file::snapshot(&manifests(&listeners, &routes));
        let world = World { translation: translator.translate(&snapshot), snapshot };
        let Some((_, Plan::Run(proxy))) = world.translation.gateways.get_min() else {
            panic!("seed {seed}")
        };
        rig.apply(proxy).await;
        let mut client = rig.connect().await;
        for _ in 0..60 {
            let (host, request) = (random.choice(HOSTS).unwrap(), any_match(&mut random, 2));
            let expected = expected(&listeners, &routes, host, &request);
            assert_eq!(
                landing(&mut client, host, &request).await,
                expected,
                "seed {seed}: {host} {request:?}"
            );
            assert_eq!(explained(&world, host, &request), expected, "explain, seed {seed}");
            routed += usize::from(expected != "404");
        }
    }
    assert!(routed > 500, "only {routed} requests matched a rule");
}
