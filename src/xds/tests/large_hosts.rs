//! A host with very many rules behaves as one list of them, and a change to it costs the change.

use std::collections::HashSet;
use std::net::Ipv4Addr;
use std::sync::Arc;

use fastrand::Rng;
use serde_json::{Value, json};

use super::{on_both_protocols, rig::*};
use crate::gatewayapi::Translator;
use crate::inspect::matching;
use crate::ir::*;
use crate::provider::file;
use crate::xds::resource::{Config, Type};
use crate::xds::sample::*;
use crate::xds::{Options, dump, encode::Encoder, stream::Protocol};

on_both_protocols!(a_refused_rule_of_a_large_host_is_set_aside_alone);

fn options() -> Options {
    Options::for_pods(Ipv4Addr::UNSPECIFIED.into())
}

fn apps(count: usize) -> impl Iterator<Item = Rule> {
    (0..count).map(|n| rule(&format!("app-{n}"), &format!("/api/v1/app-{n}"), "web"))
}

async fn a_refused_rule_of_a_large_host_is_set_aside_alone(protocol: Protocol) {
    let mut rig = Rig::new(protocol, |_| {});
    rig.max_regex_size = 1000;
    rig.replace_envoy().await;
    let mut proxy = http_proxy();
    set_cluster(&mut proxy, "web", backend("web").await);
    let root = || [rule("root", "/", "web")];
    set_host(&mut proxy, "*", apps(10).chain(root()));
    rig.apply(&proxy).await;
    let load = rig.load(&["a"], |_, answer| answer == "web").await;

    let pattern = Regex::new("/big[a-z]{1000}").unwrap();
    let path_rewrite =
        Some(PathRewrite::Regex(RegexRewrite { pattern, substitution: Text::new("/").unwrap() }));
    let mut bad = rule("bad", "/api/v1/app-77/bad", "web");
    let Action::Forward(forward) = &mut bad.action else { unreachable!() };
    Arc::make_mut(forward).path_rewrite = path_rewrite;
    set_host(&mut proxy, "*", [bad].into_iter().chain(apps(300)).chain(root()));
    let state = rig.apply(&proxy).await;
    assert_eq!(Vec::from_iter(state.refused.keys()), [&Part::Route(&route_id("bad")).id()]);
    assert_eq!(rig.answer("a", "/api/v1/app-77/bad").await, "500");
    assert_eq!(rig.answer("a", "/api/v1/app-77").await, "web");

    set_host(&mut proxy, "*", apps(10).chain(root()));
    assert!(rig.apply(&proxy).await.refused.is_empty());
    load.finish().await;
}

fn any_path(random: &mut Rng, segments: &[&str]) -> String {
    let depth = random.choice([1, 2, 2, 3, 3, 3, 3, 3]).unwrap();
    (0..depth).map(|_| format!("/{}", random.choice(segments).unwrap())).collect()
}

/// It forwards and names itself in the response, or it refuses. The longer its path, the earlier.
fn any_rule(random: &mut Rng, number: u16, has_regexes: bool) -> (Precedence, Arc<Rule>) {
    let path = match number {
        0 => "/".to_owned(),
        _ => any_path(random, &["a", "ab", "b", "c", "d", "e", "f", "g", "%C3"]),
    };
    let mut rule = rule(&format!("r{number}"), &path, "web");
    match random.u8(..100) {
        0 if has_regexes => rule.matcher.path = PathMatch::Regex(Regex::new(&path).unwrap()),
        1..20 => rule.matcher.path = PathMatch::Exact(Path::new(&path).unwrap()),
        _ => {}
    }
    if random.u8(..15) == 0 && (number < 100 || !path.contains('%')) {
        rule.action = Action::Respond { status: 403 };
    }
    let name = HeaderValue::Literal(Text::new(&rule.origin.route.key.name).unwrap());
    let set = vec![(MutableHeader::new("x-rule").unwrap(), name)];
    Arc::make_mut(&mut rule.filters).response_headers.set = set;
    let [high, low] = number.to_be_bytes();
    (Precedence::new(vec![!(path.len() as u8), high, low]), Arc::new(rule))
}

/// What `explain` makes of the host's rules and guards, which it reads as one list.
fn expected(host: &VirtualHost, path: &str) -> String {
    let path = PathMatch::Exact(Path::new(path).unwrap());
    let request = Matcher { path, method: None, headers: Vec::new(), query: Vec::new() };
    match matching::first(host, &request) {
        _ if matching::is_guarded(host, &request) => "400".to_owned(),
        Some(rule) => rule.origin.route.key.name.to_string(),
        None => "404".to_owned(),
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_large_host_guards_its_protected_paths_through_any_history_of_edits() {
    let (mut rig, mut proxy) = (Rig::started(Protocol::Delta).await, http_proxy());
    set_cluster(&mut proxy, "web", backend("web").await);
    let (random, mut running) = (&mut Rng::with_seed(3), Encoder::new(options()));
    let (mut rules, mut refused) = (RankedRules::new(), 0);
    rules.extend((1..400).map(|number| any_rule(random, number, false)));
    for round in 0..24_u16 {
        for _ in 0..random.usize(..4) {
            let place = rules.keys().nth(random.usize(..rules.len())).unwrap().clone();
            rules.remove(&place);
        }
        let numbers = (400 + 4 * round..).take(random.usize(..4)).chain((round == 8).then_some(0));
        rules.extend(numbers.map(|number| any_rule(random, number, false)));
        if round == 16 {
            rules.extend((1000..1300).map(|number| any_rule(random, number, true)));
        }
        let host = VirtualHost::clone(&proxy.hosts[&host_key("*")]);
        let host = Arc::new(VirtualHost { rules: rules.clone().into(), ..host });
        proxy.hosts.insert(host_key("*"), host.clone());
        assert!(running.update(&proxy) == Encoder::new(options()).update(&proxy), "round {round}");
        if round % 8 != 7 {
            continue;
        }
        assert!(rig.apply(&proxy).await.refused.is_empty());
        let protected = host.rules.iter().filter(|it| it.action == Action::Respond { status: 403 });
        let near = protected.filter_map(|rule| match &rule.matcher.path {
            PathMatch::Exact(path) | PathMatch::Prefix(path) => Some(path),
            PathMatch::Regex(_) => None,
        });
        let near =
            near.step_by(2).flat_map(|it| [it.to_string(), format!("{it};x"), it.to_lowercase()]);
        let others = (0..40).map(|_| any_path(random, &["a", "ab", "abc", "b", "c", "a;x", "%c3"]));
        for path in Vec::from_iter(near.chain(others)) {
            // Envoy closes the connection after a 400.
            let reply = rig.connect().await.get("a", &path, &[]).await;
            let rule = reply.headers.get("x-rule").map(|name| name.to_str().unwrap().to_owned());
            assert_eq!(rule.unwrap_or(reply.summary()), expected(&host, &path), "{round}: {path}");
            refused += usize::from(reply.status == 400);
        }
    }
    assert!(refused > 20, "only {refused} requests met a guard");
}

/// How many routes each of the only host's lists has.
fn list_lengths(rules: impl IntoIterator<Item = Rule>) -> Vec<usize> {
    let mut proxy = http_proxy();
    set_host(&mut proxy, "*", rules);
    let config = dump(&proxy, &options()).unwrap();
    let matcher = &config["routes"][0]["virtual_hosts"][0]["matcher"];
    let by_key = matcher["matcher_tree"]["prefix_match_map"]["map"].as_object();
    let lists = by_key.into_iter().flat_map(|map| map.values()).chain([&matcher["on_no_match"]]);
    let routes = lists.map(|list| list["action"]["typed_config"]["routes"].as_array());
    routes.map(|routes| routes.map_or(0, Vec::len)).collect()
}

#[test]
fn a_request_tries_few_of_2000_prefixes_and_copies_add_at_most_half() {
    let lengths = list_lengths(apps(2000).chain([rule("root", "/", "web")]));
    assert!(lengths.iter().all(|length| *length <= 14), "{lengths:?}");
    for wide in [1, 5, 50, 500] {
        let everywhere = (0..wide).map(|n| rule(&format!("wide-{n}"), "/api", "web"));
        let routes: usize = list_lengths(apps(1200).chain(everywhere)).into_iter().sum();
        assert!((1200 + wide..=1800 + wide).contains(&routes), "{wide}: {routes}");
    }
}

fn route(name: &str, hostname: &str, path: &str, backends: Value) -> Value {
    let rule = json!({ "matches": [{ "path": { "value": path } }], "backendRefs": backends });
    let spec =
        json!({ "parentRefs": [{ "name": "edge" }], "hostnames": [hostname], "rules": [rule] });
    object("HTTPRoute", name, spec)
}

fn object(kind: &str, name: &str, spec: Value) -> Value {
    let version = if kind == "Service" { "v1" } else { "gateway.networking.k8s.io/v1" };
    json!({ "apiVersion": version, "kind": kind, "metadata": { "name": name }, "spec": spec })
}

/// The address and the length of each piece of the tables' bytes.
fn pieces(config: &Config) -> HashSet<(usize, usize)> {
    let mut pieces = HashSet::new();
    for table in config.resources[Type::Table].values() {
        table.bytes.for_each_piece(&mut |it| _ = pieces.insert((it.as_ptr().addr(), it.len())));
    }
    pieces
}

/// For each change: how many of the host's rules got a new holder, and how many bytes are new.
///
/// The old config is still held, so every list or map that is built again adds a holder to each
/// rule in it. The host falls back to a wildcard, and has a rule that refuses.
fn work_for_each_change(routes: usize) -> Vec<(&'static str, usize, usize)> {
    let web = || json!([{ "name": "web", "port": 80 }]);
    let app = |n: usize, path: &str| route(&format!("app-{n}"), "a.test", path, web());
    let listeners = json!([{ "name": "http", "protocol": "HTTP", "port": PORT }]);
    let gateway = json!({ "gatewayClassName": "gatewright", "listeners": listeners });
    let mut items = vec![
        object("Gateway", "edge", gateway),
        object("Service", "web", json!({ "ports": [{ "port": 80 }] })),
        route("fallback", "*.test", "/", web()),
        route("closed", "a.test", "/closed", json!([])),
    ];
    items.extend((0..routes).map(|n| app(n, &format!("/api/v1/app-{n}"))));
    let list = json!({ "apiVersion": "v1", "kind": "List", "items": items });
    let mut snapshot = file::snapshot(&list.to_string());
    let (mut translator, mut encoder) = (Translator::default(), Encoder::new(options()));
    let mut configure = |snapshot: &_| {
        let translation = translator.translate(snapshot);
        let Some((_, Plan::Run(proxy))) = translation.gateways.get_min() else { unreachable!() };
        (proxy.hosts[&host_key("a.test")].clone(), encoder.update(proxy).clone())
    };
    let mut held = vec![configure(&snapshot)];
    let changes = [
        ("new route", 9999, Some("/api/v1/app-9999")),
        ("edited route", 123, Some("/api/v2/app-123")),
        ("deleted route", 234, None),
    ];
    let measure = |(what, number, path): (_, usize, Option<&str>)| {
        let (host, config) = held.last().unwrap().clone();
        let rules = host.rules.of_large_host().unwrap();
        assert!(rules.len() > routes);
        let before = Vec::from_iter(rules.values().map(Arc::strong_count));
        let id = route_id(&format!("app-{number}"));
        match path.map(|path| file::snapshot(&app(number, path).to_string())) {
            Some(edit) => snapshot.insert(id.clone(), edit[&id].clone()),
            None => snapshot.remove(&id),
        };
        held.push(configure(&snapshot));
        let holders = rules.values().map(Arc::strong_count).zip(before);
        let (old, new) = (pieces(&config), pieces(&held.last().unwrap().1));
        let bytes = new.difference(&old).map(|(_, length)| length).sum::<usize>();
        (what, holders.filter(|(after, before)| after != before).count(), bytes)
    };
    changes.map(measure).into()
}

#[test]
fn a_change_to_a_host_copies_the_same_few_rules_and_bytes_at_500_routes_and_at_5000() {
    for work in [500, 5000].map(work_for_each_change) {
        let is_little = |(_, rules, bytes): &(_, usize, usize)| {
            (1..=128).contains(rules) && (1..=8 << 10).contains(bytes)
        };
        assert!(work.iter().all(is_little), "{work:?}");
    }
}
