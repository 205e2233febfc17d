//! One tenant adds whatever the API admits, of any kind and age and in any order.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::*;
use crate::gatewayapi::Translator;
use crate::ir::cost;

/// Small, so that small objects pass them.
const ROUTE_BUDGET: u64 = 512 << 10;
const NAMESPACE_BUDGET: u64 = 1 << 20;
const VICTIMS: [&str; 2] = ["u", "v"];

/// Each has a host that needs its wildcard's route, and a route with no hostname.
fn victims(rng: &mut Rng) -> Vec<Entry> {
    let mut routes = Vec::new();
    for victim in VICTIMS {
        for (name, hostnames) in [
            ("exact", vec![format!("www.{victim}.test")]),
            ("wildcard", vec![format!("*.{victim}.test")]),
            ("hostless", Vec::new()),
        ] {
            let rules = vec![rule([prefix(&format!("/{victim}/{name}"))])];
            routes.push(route(&format!("{victim}/{name}"), rng.usize(..9), &hostnames, rules));
        }
    }
    routes
}

fn assert_victims_are_served(translation: &Translation) {
    for victim in VICTIMS {
        for (host, name) in [("www", "exact"), ("www", "wildcard"), ("any", "wildcard")] {
            let (host, path) = (format!("{host}.{victim}.test"), format!("/{victim}/{name}"));
            assert_eq!(answer(translation, &host, &path), path[1..], "{host}");
        }
    }
    let refused = refused(translation);
    assert!(refused.iter().all(|name| name.starts_with("x/")), "{refused:?}");
}

fn size(rng: &mut Rng, most: usize) -> usize {
    [1, 1, rng.usize(1..=most), most][rng.usize(..4)]
}

fn hostile_rule(rng: &mut Rng, kind: Kind) -> Value {
    let start = format!("/x{}-", rng.usize(..99));
    let mut rule = match (kind, rng.usize(..5)) {
        (Kind::GRPCRoute, _) => {
            let method = |n| json!({ "method": { "service": format!("x.S{n}") } });
            rule((0..size(rng, 32)).map(method))
        }
        (_, 0) => rule([]),
        (_, 1) => {
            let pattern = format!("{start}[a-z]{{1,{}}}", size(rng, 1000));
            rule(vec![regex(&pattern); size(rng, 8)])
        }
        _ => rule(prefixes(&start, size(rng, 32))),
    };
    let web = |port| json!({ "name": "web", "port": port });
    match rng.usize(..5) {
        0 => rule = with_headers(rule, size(rng, 16), size(rng, 4096)),
        1 => rule["backendRefs"] = (1..=size(rng, 16)).map(web).collect(),
        2 => {
            let mirror =
                |n| json!({ "type": "RequestMirror", "requestMirror": { "backendRef": web(n) } });
            rule["filters"] = (1..=size(rng, 16)).map(mirror).collect();
        }
        _ => {}
    }
    rule
}

fn intruder(rng: &mut Rng) -> Entry {
    let (name, year) = (format!("x/n{}", rng.usize(..8)), rng.usize(..9));
    let named = hostnames(&format!("x{}-", rng.usize(..99)), size(rng, 16));
    match rng.usize(..12) {
        0 => protection(&name, year),
        1 => {
            let spec = json!({ "responseHeaders": headers(size(rng, 16), size(rng, 4096)) });
            policy(&format!("{name}-headers"), year, (Kind::HTTPRoute, &name[2..]), spec)
        }
        2 => {
            let rules = vec![json!({ "backendRefs": [{ "name": "web", "port": 1 }] })];
            object(Kind::TLSRoute, &name, year, route_spec(&hostnames("x", size(rng, 64)), rules))
        }
        number => {
            let kind = if number == 3 { Kind::GRPCRoute } else { Kind::HTTPRoute };
            let hostnames = [Vec::new(), vec!["*.test".into()], named.clone(), named];
            let rules = (0..size(rng, 3)).map(|_| hostile_rule(rng, kind)).collect();
            object(kind, &name, year, route_spec(&hostnames[rng.usize(..4)], rules))
        }
    }
}

/// Adds up what was built, with every copy, and not what the routes said that they would build.
fn assert_within_budgets(translation: &Translation) {
    let (_, proxy) = proxies(translation).next().unwrap();
    let mut by_route = BTreeMap::<_, u64>::new();
    for rule in proxy.hosts.values().flat_map(|host| &host.rules) {
        *by_route.entry(&rule.origin.route).or_default() += cost::rule(rule);
    }
    for (route, cost) in &by_route {
        assert!(*cost <= ROUTE_BUDGET, "{route} costs {cost}");
    }
    let mut own = (proxy.relays.len() as u64).saturating_sub(1) * cost::stream(1);
    let refused = refused(translation);
    for (key, host) in &proxy.hosts {
        let rules = host.rules.iter().filter(|rule| {
            let route = &rule.origin.route.key;
            &*route.namespace == "x" && !refused.contains(&route.to_string())
        });
        // Every host but `*` may hold copies, so only its first route is surely its own.
        let first = host.rules.first().map(|rule| &rule.origin.route);
        let is_own = |rule: &&Arc<Rule>| key.hostname.is_any() || Some(&rule.origin.route) == first;
        own += rules.filter(is_own).map(|rule| cost::rule(rule)).sum::<u64>();
    }
    let clusters = proxy.clusters.keys().filter(|name| name.starts_with("x/")).count() as u64;
    own += clusters * cost::cluster(None);
    assert!(own <= NAMESPACE_BUDGET, "the namespace costs {own}");
}

#[test]
fn no_admissible_object_changes_another_namespaces_answers_or_passes_a_budget() {
    let mut unseen = vec!["budgets.route", "budgets.namespace", "Copies for all"];
    for seed in super::super::properties::seeds() {
        let rng = &mut Rng::with_seed(seed);
        let budgets = json!({ "route": ROUTE_BUDGET, "namespace": NAMESPACE_BUDGET });
        let mut snapshot = platform(budgets, &["u", "v", "x"]);
        let mut objects = victims(rng);
        objects.extend((0..12).map(|_| intruder(rng)));
        rng.shuffle(&mut objects);
        let mut victims_to_come = 3 * VICTIMS.len();
        let mut translator = Translator::default();
        for (id, object) in objects {
            victims_to_come -= usize::from(&*id.key.namespace != "x");
            snapshot.insert(id, object);
            let translation = translator.translate(&snapshot);
            assert_within_budgets(&translation);
            if victims_to_come == 0 {
                assert_victims_are_served(&translation);
            }
        }
        let translation = translator.translate(&snapshot);
        assert_eq!(translation, from_scratch(&snapshot));
        for (_, message) in
            ["Accepted", "PartiallyInvalid"].map(|of| over_budget(&translation, of)).concat()
        {
            unseen.retain(|words| !message.contains(words));
        }
        translator.translate(&Snapshot::new());
        assert!(translator.engine.is_empty(), "deleted objects left something behind");
    }
    assert_eq!(unseen, [""; 0]);
}
