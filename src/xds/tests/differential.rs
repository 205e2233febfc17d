//! Requests through real Envoy land where a plain reading of Gateway API's matching rules says.
//! The reading below shares no code with the translator.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::LazyLock;

use fastrand::Rng;
use serde_json::{Value, json};

use super::rig::*;
use crate::gatewayapi::Translator;
use crate::inspect::{World, explain};
use crate::xds::{Options, dump, sample::PORT, stream::Protocol};
use crate::{ir::Plan, ir::Proxy, provider::file};

const PATTERNS: [&str; 6] = ["a.test", "b.test", "*.test", "a.b.test", "*.b.test", "*.a.b.test"];
const HOSTS: [&str; 7] =
    ["a.test", "b.test", "c.test", "a.b.test", "c.b.test", "x.a.b.test", "test"];
const PATHS: [&str; 7] = ["/", "/a", "/a/", "/a/b", "/ab", "/b", "/A"];

/// For large hosts: up to three of these segments, some of which begin others.
static DEEP_PATHS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let longer = |paths: &Vec<String>| {
        let each = |path| ["a", "ab", "a-b", "A", "b"].map(|segment| format!("{path}/{segment}"));
        Some(Vec::from_iter(paths.iter().flat_map(each)))
    };
    let paths = std::iter::successors(Some(vec![String::new()]), longer).take(4).flatten();
    paths.flat_map(|path| [format!("{path}/"), path]).filter(|path| !path.is_empty()).collect()
});

/// Their literal starts end at a segment, inside one, before a repeat and at once.
static REGEXES: LazyLock<HashMap<&str, regex::Regex>> = LazyLock::new(|| {
    let whole = |pattern| (pattern, regex::Regex::new(&format!("^(?:{pattern})$")).unwrap());
    HashMap::from(REGEX_PATHS.map(whole))
});
const REGEX_PATHS: [&str; 8] = [
    "/a/[ab]+/b",
    "/ab?/A/.*",
    "^/b/a.*b$",
    "/a-b/(a|b)/a",
    "/A/b/a|/b/A/a",
    "(?i)/AB/a/A",
    "/b/b/ab*",
    ".*/a-b/a-b/",
];

struct Route {
    name: String,
    year: u16,
    hostnames: Vec<&'static str>,
    rules: Vec<Vec<Match>>,
}

/// The last has precedence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum PathType {
    PathPrefix,
    RegularExpression,
    Exact,
}

#[derive(Clone, Copy, Debug)]
struct Match {
    path_type: PathType,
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
    let path = match rule.path_type {
        PathType::Exact => rule.path == request.path,
        PathType::RegularExpression => REGEXES[rule.path].is_match(request.path),
        PathType::PathPrefix => segments(request.path).starts_with(&segments(rule.path)),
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
                let is_prefix = m.path_type == PathType::PathPrefix;
                let path = if is_prefix { m.path.trim_end_matches('/') } else { m.path };
                let rank = (hostname, m.path_type, path.len(), m.method, m.header, m.query);
                candidates.push((Reverse(rank), route.year, &route.name, index));
            }
        }
    }
    candidates.iter().min().map_or("404".to_owned(), |(.., name, index)| format!("{name}/{index}"))
}

fn any_match(random: &mut Rng, odds: u8) -> Match {
    let mut flag = || random.u8(..odds) == 0;
    let (exact, method, header, query) = (flag(), flag(), flag(), flag());
    let path_type = if exact { PathType::Exact } else { PathType::PathPrefix };
    Match { path_type, path: random.choice(PATHS).unwrap(), method, header, query }
}

fn deep_match(random: &mut Rng, odds: u8) -> Match {
    Match { path: &DEEP_PATHS[random.usize(..DEEP_PATHS.len())], ..any_match(random, odds) }
}

/// A few are regexes or short prefixes, which overlap many others.
fn match_of_large_host(random: &mut Rng) -> Match {
    let regex = (PathType::RegularExpression, random.choice(REGEX_PATHS).unwrap());
    match random.u8(..100) {
        0..3 => Match { path_type: regex.0, path: regex.1, ..any_match(random, 2) },
        3 => any_match(random, 2),
        _ => deep_match(random, 3),
    }
}

fn any_route(random: &mut Rng, number: usize, any_match: fn(&mut Rng) -> Match) -> Route {
    let rule = |random: &mut Rng| (0..random.usize(1..3)).map(|_| any_match(random)).collect();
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
            "path": { "type": format!("{:?}", m.path_type), "value": m.path },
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

/// Serves the routes, and tries each request. Says how many matched a rule.
async fn compare(
    (rig, translator): (&mut Rig, &mut Translator),
    (listeners, routes): (&[&str], &[Route]),
    requests: Vec<(&str, Match)>,
    case: &str,
) -> (Proxy, usize) {
    let snapshot = file::snapshot(&manifests(listeners, routes));
    let world = World { translation: translator.translate(&snapshot), snapshot };
    let Some((_, Plan::Run(proxy))) = world.translation.gateways.get_min() else {
        panic!("{case}")
    };
    assert!(rig.apply(proxy).await.refused.is_empty(), "{case}");
    let (mut client, mut routed) = (rig.connect().await, 0);
    for (index, (host, request)) in requests.into_iter().enumerate() {
        let expected = expected(listeners, routes, host, &request);
        let landed = landing(&mut client, host, &request).await;
        assert_eq!(landed, expected, "{case}: {host} {request:?}");
        // On a large host it compiles many regexes for each request.
        if routes.len() < 10 || index < 15 {
            assert_eq!(explained(&world, host, &request), expected, "explain, {case}");
        }
        routed += usize::from(expected != "404");
    }
    (proxy.clone(), routed)
}

#[tokio::test(flavor = "multi_thread")]
async fn requests_land_where_the_specification_says() {
    let mut rig = Rig::started(Protocol::Delta).await;
    let (mut translator, mut routed) = (Translator::default(), 0);
    for seed in 0..30 {
        let random = &mut Rng::with_seed(seed);
        let count = random.usize(1..4);
        let listeners = random.choose_multiple(PATTERNS.into_iter().chain([""]), count);
        let routes = Vec::from_iter((0..8).map(|n| any_route(random, n, |it| any_match(it, 4))));
        let requests = (0..60).map(|_| (random.choice(HOSTS).unwrap(), any_match(random, 2)));
        let (config, case) = ((&listeners[..], &routes[..]), format!("seed {seed}"));
        routed += compare((&mut rig, &mut translator), config, requests.collect(), &case).await.1;
    }
    assert!(routed > 500, "only {routed} requests matched a rule");
}

/// One translator and one proxy see every edit, as the hosts grow large, change and shrink.
#[tokio::test(flavor = "multi_thread")]
async fn requests_to_large_hosts_land_where_the_specification_says() {
    let mut rig = Rig::started(Protocol::Delta).await;
    let (mut translator, mut routes) = (Translator::default(), Vec::new());
    let (random, mut routed, mut lists) = (&mut Rng::with_seed(1), 0, 0);
    let any_route = |random: &mut Rng, number| {
        let hostnames = [&["a.test"][..], &["a.test"], &["*.test"], &["a.test", "*.b.test"], &[]];
        let hostnames = random.choice(hostnames).unwrap().to_vec();
        Route { hostnames, ..any_route(random, number, match_of_large_host) }
    };
    for (round, size) in [20, 40, 250, 251, 250, 250, 120, 20].into_iter().enumerate() {
        routes.truncate(size);
        routes.extend((routes.len()..size).map(|number| any_route(random, number)));
        for number in random.choose_multiple(0..size, 6) {
            routes[number] = any_route(random, number);
        }
        let hosts = ["a.test", "a.test", "c.test", "c.b.test", "test"];
        let requests = (0..300).map(|_| (random.choice(hosts).unwrap(), deep_match(random, 2)));
        let (config, case) = ((&[""][..], &routes[..]), format!("round {round}"));
        let (proxy, count) =
            compare((&mut rig, &mut translator), config, requests.collect(), &case).await;
        routed += count;
        if size == 251 {
            let config = dump(&proxy, &Options::for_local_processes(rig.ip)).unwrap();
            lists = config.to_string().matches("v3.RouteList").count();
        }
    }
    assert!(routed > 1000, "only {routed} requests matched a rule");
    assert!(lists > 20, "the hosts have only {lists} lists of routes");
}

/// A connection to a port with few hosts begins knowing their buckets, and keeps that for life.
#[tokio::test(flavor = "multi_thread")]
async fn requests_land_alike_on_connections_of_any_age_and_in_any_spelling() {
    let mut rig = Rig::started(Protocol::Delta).await;
    let (mut translator, mut clients) = (Translator::default(), Vec::new());
    let (random, mut routed) = (&mut Rng::with_seed(1), 0);
    let hosts = Vec::from_iter((0..140).map(|number| &*format!("h{number}.test").leak()));
    for size in [3, 15, 40, 140, 8] {
        let hostnames = hosts[..size].iter().copied().chain(["*.test"]).enumerate();
        let routes = Vec::from_iter(hostnames.map(|(number, hostname)| Route {
            hostnames: vec![hostname],
            ..any_route(random, number, |it| any_match(it, 4))
        }));
        compare((&mut rig, &mut translator), (&[""], &routes), Vec::new(), "growing").await;
        clients.push(rig.connect().await);
        for (age, client) in clients.iter_mut().rev().enumerate() {
            for host in &hosts[..20] {
                let request = any_match(random, 2);
                let expected = expected(&[""], &routes, host, &request);
                for spelling in [host.to_string(), format!("{host}:{PORT}"), host.to_uppercase()] {
                    let landed = landing(client, &spelling, &request).await;
                    assert_eq!(landed, expected, "{size} hosts, age {age}: {spelling} {request:?}");
                }
                routed += usize::from(expected != "404");
            }
        }
    }
    assert!(routed > 50, "only {routed} requests matched a rule");
}
