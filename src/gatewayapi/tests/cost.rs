//! The cost of a change, counted in jobs.

use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use super::proxies;
use crate::api::{Kind, Object, ObjectId, Snapshot};
use crate::gatewayapi::Translator;
use crate::gatewayapi::generate::decode;

type Entry = (ObjectId, Arc<Object>);

fn route(index: usize, hostname: &str, path: &str) -> Entry {
    let name = format!("n{index}");
    let rule = json!({ "matches": [{ "path": { "value": path } }], "backendRefs": [{ "name": name, "port": 80 }] });
    let spec =
        json!({ "parentRefs": [{ "name": "edge" }], "hostnames": [hostname], "rules": [rule] });
    decode(Kind::HTTPRoute, &json!({ "metadata": { "name": name }, "spec": spec }))
}

fn slice(index: usize, address: &str) -> Entry {
    let name = format!("n{index}");
    let metadata = json!({ "name": name, "labels": { "kubernetes.io/service-name": name } });
    let (ports, endpoints) = (json!([{ "port": 8080 }]), json!([{ "addresses": [address] }]));
    decode(
        Kind::EndpointSlice,
        &json!({ "metadata": metadata, "ports": ports, "endpoints": endpoints }),
    )
}

fn fresh_certificate() -> Entry {
    let pair = rcgen::generate_simple_self_signed(["*.test".to_owned()]).unwrap();
    let [chain, key] =
        [pair.cert.pem(), pair.signing_key.serialize_pem()].map(|pem| BASE64_STANDARD.encode(pem));
    let data = json!({ "tls.crt": chain, "tls.key": key });
    decode(Kind::Secret, &json!({ "metadata": { "name": "cert" }, "data": data }))
}

fn gateway(generation: i64, more: &[Value]) -> Entry {
    let tls = json!({ "certificateRefs": [{ "name": "cert" }] });
    let mut listeners =
        vec![json!({ "name": "https", "protocol": "HTTPS", "port": 443, "tls": tls })];
    listeners.splice(0..0, more.iter().cloned());
    let spec = json!({ "gatewayClassName": "ours", "listeners": listeners });
    let metadata = json!({ "name": "edge", "generation": generation });
    decode(Kind::Gateway, &json!({ "metadata": metadata, "spec": spec }))
}

/// Each route has its own hostname, Service and slice.
fn cluster(routes: usize) -> Snapshot {
    let spec = json!({ "controllerName": crate::CONTROLLER_NAME });
    let class =
        decode(Kind::GatewayClass, &json!({ "metadata": { "name": "ours" }, "spec": spec }));
    let apps = (0..routes).flat_map(|index| {
        let metadata = json!({ "name": format!("n{index}") });
        let service = json!({ "metadata": metadata, "spec": { "ports": [{ "port": 80 }] } });
        let route = route(index, &format!("n{index}.test"), "/");
        [route, decode(Kind::Service, &service), slice(index, "192.0.2.1")]
    });
    apps.chain([class, gateway(1, &[]), fresh_certificate()]).collect()
}

fn jobs_for_each_change(routes: usize) -> Vec<(&'static str, usize)> {
    let (mut snapshot, mut translator) = (cluster(routes), Translator::default());
    translator.translate(&snapshot);
    let changes = [
        ("endpoint", slice(7, "192.0.2.2")),
        ("edited route", route(7, "n7.test", "/new")),
        ("new route", route(routes, "new.test", "/")),
        ("wildcard route", route(8, "*.test", "/")),
        ("certificate", fresh_certificate()),
        ("generation of the Gateway", gateway(2, &[])),
    ];
    let apply = |(what, (id, object))| {
        snapshot.insert(id, object);
        (what, translator.engine.update(&snapshot))
    };
    changes.map(apply).into()
}

#[test]
fn a_change_runs_the_same_few_jobs_at_50_routes_and_at_5000() {
    let jobs = jobs_for_each_change(50);
    assert_eq!(jobs, jobs_for_each_change(5000));
    assert!(jobs.iter().all(|(_, count)| (1..=8).contains(count)), "{jobs:?}");
}

fn jobs_for_each_change_of_listeners(routes: usize, owns_hostnames: bool) -> Vec<usize> {
    let (mut snapshot, mut translator) = (cluster(routes), Translator::default());
    if owns_hostnames {
        let target =
            json!({ "group": crate::api::GATEWAY_GROUP, "kind": "Gateway", "name": "edge" });
        let spec = json!({ "targetRefs": [target], "hostnameOwnership": {} });
        let policy = json!({ "metadata": { "name": "owners" }, "spec": spec });
        snapshot.extend([decode(Kind::ListenerPolicy, &policy)]);
    }
    translator.translate(&snapshot);
    let https = |hostname: &str| {
        let tls = json!({ "certificateRefs": [{ "name": "cert" }] });
        json!({ "name": "more", "protocol": "HTTPS", "port": 443, "hostname": hostname, "tls": tls })
    };
    let changes = [
        vec![https("*.example")],
        vec![https("n7.test")],
        // A new port is news to every hostname that has an owner.
        match owns_hostnames {
            true => vec![https("n8.test")],
            false => vec![
                json!({ "name": "more", "protocol": "HTTP", "port": 80, "hostname": "n8.test" }),
            ],
        },
        vec![json!({ "name": "more", "protocol": "TCP", "port": 5432 })],
        vec![],
    ];
    let apply = |more: &Vec<Value>| {
        snapshot.extend([gateway(1, more)]);
        translator.engine.update(&snapshot)
    };
    changes.iter().map(apply).collect()
}

#[test]
fn a_change_of_listeners_runs_only_the_routes_that_could_attach_to_them() {
    for owns_hostnames in [false, true] {
        let jobs = jobs_for_each_change_of_listeners(50, owns_hostnames);
        assert_eq!(jobs, jobs_for_each_change_of_listeners(500, owns_hostnames));
        assert!(jobs.iter().all(|count| (5..40).contains(count)), "{jobs:?}");
    }
}

/// Every Service has a policy of its own, and all share their first label.
fn jobs_for_each_change_of_labels(routes: usize) -> Vec<(&'static str, usize)> {
    let labels = |index: usize| json!({ "a-shared": "yes", "instance": format!("n{index}") });
    let service = |index: usize, labels| {
        let metadata = json!({ "name": format!("n{index}"), "labels": labels });
        decode(
            Kind::Service,
            &json!({ "metadata": metadata, "spec": { "ports": [{ "port": 80 }] } }),
        )
    };
    let policy = |name: usize, selected: usize, timeout: &str| {
        let selector = json!({ "group": "", "kind": "Service", "matchLabels": labels(selected) });
        let spec = json!({ "targetSelectors": [selector], "connectTimeout": timeout });
        let metadata = json!({ "name": format!("n{name}") });
        decode(Kind::BackendConfigPolicy, &json!({ "metadata": metadata, "spec": spec }))
    };
    let (mut snapshot, mut translator) = (cluster(routes), Translator::default());
    snapshot.extend((0..routes).flat_map(|n| [service(n, labels(n)), policy(n, n, "1s")]));
    translator.translate(&snapshot);
    let changes = [
        ("edited policy", policy(7, 7, "2s")),
        ("new policy", policy(routes, 8, "2s")),
        ("edited selector", policy(9, 10, "1s")),
        ("edited labels", service(11, labels(12))),
    ];
    let apply = |(what, (id, object))| {
        snapshot.insert(id, object);
        (what, translator.engine.update(&snapshot))
    };
    changes.map(apply).into()
}

#[test]
fn a_change_of_labels_or_selectors_runs_the_same_few_jobs_at_50_routes_and_at_2000() {
    let jobs = jobs_for_each_change_of_labels(50);
    assert_eq!(jobs, jobs_for_each_change_of_labels(2000));
    assert!(jobs.iter().all(|(_, count)| (5..=30).contains(count)), "{jobs:?}");
}

#[test]
fn a_rule_that_did_not_change_keeps_its_identity() {
    let (mut snapshot, mut translator) = (cluster(2), Translator::default());
    let mut last_rule_of_first_host = |snapshot: &Snapshot| {
        let translation = translator.translate(snapshot);
        let (_, proxy) = proxies(&translation).next().unwrap();
        let (_, host) = proxy.hosts.iter().find(|(key, _)| &*key.hostname == "n0.test").unwrap();
        (host.rules.len(), host.rules.last().unwrap().clone())
    };
    let (_, before) = last_rule_of_first_host(&snapshot);
    snapshot.extend([route(1, "n0.test", "/neighbour")]);
    let (count, after) = last_rule_of_first_host(&snapshot);
    assert_eq!(count, 2);
    assert!(Arc::ptr_eq(&before, &after));
}
