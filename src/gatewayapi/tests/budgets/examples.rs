use super::*;
use crate::gatewayapi::Translator;
use crate::gatewayapi::resolve::limits::Limits;
use crate::ir::cost;

const NONE: [&str; 0] = [];

fn defaults() -> Snapshot {
    platform(json!({}), &["a", "b", "c"])
}

/// 16 rules and 128 matches.
fn full_rules() -> Vec<Value> {
    (0..16).map(|n| rule(prefixes(&format!("/r{n}/m"), 8))).collect()
}

fn heavy_rules() -> Vec<Value> {
    full_rules().into_iter().map(|rule| with_headers(rule, 8, 4096)).collect()
}

fn regex_rules(start: &str) -> Vec<Value> {
    let pattern = |n| regex(&format!("{start}{n}/{}", "[a-z]{1000}".repeat(9)));
    vec![rule((0..64).map(pattern))]
}

#[test]
fn a_route_at_the_limits_of_the_api_passes_with_a_backend_for_each_rule() {
    let mut rules = full_rules();
    for (port, rule) in (1..).zip(&mut rules) {
        rule["backendRefs"][0]["port"] = json!(port);
    }
    let translation = translate(defaults(), [route("a/full", 0, &hostnames("a", 16), rules)]);
    assert_eq!(refused(&translation), NONE);
    assert_eq!(answer(&translation, "a15.test", "/r15/m7"), "a/full");
}

#[test]
fn a_namespace_has_room_for_50000_ordinary_routes() {
    // A 500th of the routes, in a 500th of the budget.
    let budgets = json!({ "namespace": Limits::DEFAULT.namespace / 500 });
    let rules = || vec![with_headers(rule(prefixes("/api/v", 3)), 2, 30)];
    let ordinary = |n| route(&format!("a/app-{n}"), n, &[format!("app-{n}.test")], rules());
    assert_eq!(refused(&translate(platform(budgets, &["a"]), (0..100).map(ordinary))), NONE);
}

#[test]
fn each_way_to_multiply_is_refused_and_builds_nothing() {
    let with = |field: &str, value: Value| {
        let mut rules = full_rules();
        for rule in &mut rules {
            rule[field] = value.clone();
        }
        rules
    };
    let web = json!({ "name": "web", "port": 1 });
    let mirror = json!({ "type": "RequestMirror", "requestMirror": { "backendRef": web } });
    let origins = Vec::from_iter((0..64).map(|n| format!("https://*.o{n}.test")));
    let cors = json!([{ "type": "CORS", "cors": { "allowOrigins": origins } }]);
    let page = json!({ "group": "gatewright.dev", "kind": "DirectResponse", "name": "page" });
    let page = json!({ "matches": Vec::from_iter(prefixes("/p", 8)), "filters": [{ "type": "ExtensionRef", "extensionRef": page }] });
    let body = json!({ "statusCode": 200, "body": "x".repeat(60_000) });
    for rules in [
        heavy_rules(),
        regex_rules("/p"),
        with("filters", vec![mirror; 16].into()),
        with("filters", cors),
        with("backendRefs", json!([with_headers(web.clone(), 16, 100)])),
        vec![page],
    ] {
        let page = object(Kind::DirectResponse, "a/page", 0, body.clone());
        let translation =
            translate(defaults(), [page, route("a/big", 0, &hostnames("a", 16), rules)]);
        assert_eq!(refused(&translation), ["a/big"]);
        let (_, proxy) = proxies(&translation).next().unwrap();
        assert!(
            proxy.clusters.is_empty() && proxy.hosts.values().all(|host| host.rules.is_empty())
        );
    }
}

#[test]
fn a_routes_gateways_share_its_budget() {
    let mut spec = route_spec(&hostnames("a", 16), full_rules());
    let names = ["edge", "second", "third", "fourth"];
    spec["parentRefs"] = names.map(|name| json!({ "namespace": "infra", "name": name })).into();
    let route = object(Kind::HTTPRoute, "a/everywhere", 0, spec);
    let translation = translate(defaults(), names.map(gateway).into_iter().chain([route]));
    let serving = proxies(&translation).filter(|(_, proxy)| !proxy.clusters.is_empty());
    assert_eq!(Vec::from_iter(serving.map(|(key, _)| &*key.name)), ["edge", "second", "third"]);
    assert!(over_budget(&translation, "Accepted")[0].1.contains("on its other Gateways"));
}

#[test]
fn health_checks_and_a_tls_routes_hostnames_count() {
    let backends = Vec::from_iter((1..=16).map(|port| json!({ "name": "web", "port": port })));
    let spec = route_spec(&hostnames("a", 1), vec![json!({ "backendRefs": backends })]);
    let few = object(Kind::TLSRoute, "a/few", 0, spec);
    let many = object(
        Kind::TLSRoute,
        "b/many",
        0,
        route_spec(&hostnames("b", 64), vec![json!({ "backendRefs": backends[..1] })]),
    );
    let target = json!([{ "group": "", "kind": "Service", "name": "web" }]);
    let check = json!({ "targetRefs": target, "healthCheck": { "type": "TCP" } });
    let check = object(Kind::BackendConfigPolicy, "a/check", 0, check);
    let platform = || platform(json!({ "route": "1Mi" }), &["a", "b"]);
    assert_eq!(refused(&translate(platform(), [few.clone(), many])), ["b/many"]);
    assert_eq!(refused(&translate(platform(), [few, check])), ["a/few"]);
}

#[test]
fn a_raised_budget_outlives_a_mistake_in_another_parameter() {
    let big = route("a/big", 0, &hostnames("a", 1), heavy_rules());
    assert_eq!(refused(&translate(defaults(), [big.clone()])), ["a/big"]);
    let raised = parameters(json!({ "budgets": { "route": "64Mi" }, "workers": -1 }));
    assert_eq!(refused(&translate(defaults(), [big, raised])), NONE);
}

#[test]
fn a_full_namespace_refuses_its_newest_route_until_there_is_room() {
    let app =
        |name: &str, year| route(name, year, &[format!("{}.test", &name[2..])], vec![rule([])]);
    let mut snapshot = platform(json!({ "namespace": "128Ki" }), &["a", "b"]);
    let mut translator = Translator::default();
    snapshot.extend([app("a/new", 3), app("a/middle", 2), app("b/other", 4)]);
    assert_eq!(refused(&translator.translate(&snapshot)), NONE);

    let old = app("a/old", 1);
    let translation = translator.translate(&snapshot.update(old.0, old.1));
    assert_eq!(refused(&translation), ["a/new"]);
    assert_eq!(answer(&translation, "new.test", "/"), "404");
    assert_eq!(answer(&translator.translate(&snapshot), "new.test", "/"), "a/new");
}

#[test]
fn a_refused_route_closes_only_if_it_is_protected_and_leaves_others_their_paths() {
    let shared = hostnames("shared", 16);
    let neighbours = [
        route("a/open", 9, &shared, vec![rule([])]),
        route("b/neighbour", 9, &shared, vec![rule([prefix("/r1/neighbour"), prefix("/b")])]),
    ];
    let long = "a".repeat(9000);
    // So many regexes cannot be told apart cheaply, so the namespace's own open route closes whole.
    for (rules, path, rest) in [
        (heavy_rules(), "/r1/m1".into(), "a/open"),
        (regex_rules("/p"), format!("/p7/{long}"), "500"),
    ] {
        let objects = Vec::from_iter(
            [route("a/big", 0, &shared, rules)].into_iter().chain(neighbours.clone()),
        );
        assert_eq!(answer(&translate(defaults(), objects.clone()), &shared[3], &path), "a/open");

        let translation =
            translate(defaults(), objects.into_iter().chain([protection("a/big", 1)]));
        assert_eq!(refused(&translation), ["a/big"]);
        assert_eq!(answer(&translation, &shared[3], &path), "500");
        assert_eq!(answer(&translation, &shared[3], "/r1/neighbour"), "b/neighbour");
        assert_eq!(answer(&translation, &shared[3], "/"), rest);
    }
}

#[test]
fn a_protected_route_that_could_match_any_path_closes_its_own_namespaces_open_routes() {
    let shared = hostnames("shared", 16);
    let translation = translate(
        defaults(),
        [
            route("a/big", 0, &shared, regex_rules(".*")),
            protection("a/big", 1),
            route("a/open", 9, &shared, vec![rule([prefix("/a")])]),
            route("b/neighbour", 9, &shared, vec![rule([])]),
        ],
    );
    assert_eq!(answer(&translation, &shared[0], "/a"), "500");
    assert_eq!(answer(&translation, &shared[0], "/b"), "b/neighbour");
}

/// Routes of 16 hostnames each, which leave most paths to the wildcards.
fn many_hosts(namespace: &str, routes: usize) -> impl Iterator<Item = Entry> {
    (0..routes).map(move |n| {
        let hostnames = hostnames(&format!("{namespace}{n}-"), 16);
        route(&format!("{namespace}/r{n}"), 5, &hostnames, vec![rule([prefix("/own")])])
    })
}

#[test]
fn a_hostless_route_and_many_hostnames_both_serve_and_only_the_many_lose_the_copies() {
    let hostless = route("a/hostless", 9, &[], full_rules());
    let hosts = many_hosts("a", 1).chain(many_hosts("b", 1)).chain(many_hosts("c", 20));
    let translation = translate(defaults(), hosts.chain([hostless]));
    assert_eq!(refused(&translation), NONE);
    assert_eq!(over_budget(&translation, "PartiallyInvalid")[0].0, "a/hostless");
    for host in ["unknown.test", "a0-0.test", "b0-0.test"] {
        assert_eq!(answer(&translation, host, "/r1/m1"), "a/hostless");
    }
    assert_eq!(answer(&translation, "c0-0.test", "/r1/m1"), "404");
    assert_eq!(answer(&translation, "c0-0.test", "/own"), "c/r0");
}

#[test]
fn a_host_that_lacks_a_protected_wildcard_route_lacks_its_namespaces_open_ones_too() {
    let routes = [
        route("a/admin", 1, &["*.test".into()], full_rules()),
        protection("a/admin", 1),
        route("a/beside", 0, &["*.test".into()], vec![rule([prefix("/r1")])]),
        route("a/over", 0, &[], vec![rule([prefix("/r2")])]),
        route("b/other", 0, &[], vec![rule([prefix("/b")])]),
    ];
    let translation = translate(defaults(), many_hosts("c", 20).chain(routes));
    assert_eq!(answer(&translation, "c0-0.test", "/r1/m1"), "404");
    assert_eq!(answer(&translation, "c0-0.test", "/r2/m1"), "404");
    assert_eq!(answer(&translation, "c0-0.test", "/b"), "b/other");
}

#[test]
fn one_routes_hostnames_bring_no_more_copies_than_a_route_may_cost() {
    let hostless = (0..20).map(|n| route(&format!("a/h{n}"), n, &[], full_rules()));
    let translation = translate(defaults(), hostless.chain(many_hosts("b", 1)));
    let (_, proxy) = proxies(&translation).next().unwrap();
    let hosts =
        proxy.hosts.iter().filter(|(key, _)| key.port.get() == 80 && key.hostname.is_exact());
    let rules = hosts
        .flat_map(|(_, host)| &host.rules)
        .filter(|rule| &*rule.origin.route.key.namespace == "a");
    let copies: u64 = rules.map(|rule| cost::rule(rule)).sum();
    assert!((Limits::DEFAULT.route / 2..=Limits::DEFAULT.route).contains(&copies), "{copies}");
}

#[test]
fn a_routes_own_policy_counts_against_it_and_a_gateways_is_itself_refused() {
    let app = || route("a/app", 0, &hostnames("a", 16), full_rules());
    let large = || json!({ "responseHeaders": headers(8, 4096), "csrf": {} });
    let own = policy("a/large", 1, (Kind::HTTPRoute, "app"), large());
    assert_eq!(refused(&translate(defaults(), [app(), own])), ["a/app"]);

    let on_gateway = |name, year, spec| policy(name, year, (Kind::Gateway, "edge"), spec);
    let small = on_gateway("infra/small", 2, json!({ "responseHeaders": headers(4, 100) }));
    let translation = translate(defaults(), [app(), on_gateway("infra/large", 1, large()), small]);
    assert_eq!(refused(&translation), ["infra/large"]);
    let rule = taker(&translation, "a0.test", "/r0/m0").unwrap();
    assert!(matches!(rule.action, Action::Forward(_)) && !rule.filters.protection.is_empty());
    assert_eq!(rule.filters.response_headers.set.len(), 4);
}

#[test]
fn a_change_in_a_namespace_that_is_over_budget_translates_no_other_route_again() {
    let jobs = |routes: usize| {
        let app = |n, path| {
            route(&format!("a/r{n}"), n, &[format!("{n}.test")], vec![rule([prefix(path)])])
        };
        let mut snapshot = platform(json!({ "namespace": "1Mi" }), &["a"]);
        snapshot.extend((0..routes).map(|n| app(n, "/old")));
        let mut translator = Translator::default();
        assert!(!refused(&translator.translate(&snapshot)).is_empty());
        snapshot.extend([app(3, "/new")]);
        translator.engine.update(&snapshot)
    };
    assert_eq!(jobs(30), jobs(300));
}
