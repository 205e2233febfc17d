//! What is over a budget is refused, and harms no one else.

mod examples;
mod property;

use std::sync::Arc;

use serde_json::{Value, json};

use super::{from_scratch, outcomes, proxies};
use crate::api::{Kind, Object, ObjectId, Snapshot};
use crate::gatewayapi::assemble::translation::Translation;
use crate::gatewayapi::generate::decode;
use crate::gatewayapi::report::size::OVER_BUDGET;
use crate::ir::{Action, HostKey, Hostname, PathMatch, Port, Rule};

type Entry = (ObjectId, Arc<Object>);

/// `name` is `namespace/name`, and the object was made in the year 2000 + `year`.
fn object(kind: Kind, name: &str, year: usize, spec: Value) -> Entry {
    let (namespace, name) = name.split_once('/').unwrap();
    let created = format!("{}-01-01T00:00:00Z", 2000 + year);
    let metadata = json!({ "namespace": namespace, "name": name, "creationTimestamp": created });
    decode(kind, &json!({ "metadata": metadata, "spec": spec }))
}

/// Open to all, with HTTP on ports 80 and 81, and TLS on 443.
fn gateway(name: &str) -> Entry {
    let all = json!({ "namespaces": { "from": "All" } });
    let http = |port| json!({ "name": format!("p{port}"), "protocol": "HTTP", "port": port, "allowedRoutes": all });
    let tls = json!({ "name": "tls", "protocol": "TLS", "port": 443, "tls": { "mode": "Passthrough" }, "allowedRoutes": all });
    let listeners = json!([http(80), http(81), tls]);
    let spec =
        json!({ "gatewayClassName": "ours", "allowedListeners": all, "listeners": listeners });
    object(Kind::Gateway, &format!("infra/{name}"), 0, spec)
}

fn parameters(spec: Value) -> Entry {
    object(Kind::GatewayParameters, "infra/ours", 0, spec)
}

/// The Gateway `infra/edge`, and in each namespace a Service `web` with ports 1 to 16.
fn platform(budgets: Value, namespaces: &[&str]) -> Snapshot {
    let reference = json!({ "group": "gatewright.dev", "kind": "GatewayParameters", "namespace": "infra", "name": "ours" });
    let class = json!({ "controllerName": crate::CONTROLLER_NAME, "parametersRef": reference });
    let class = object(Kind::GatewayClass, "/ours", 0, class);
    let ports = Vec::from_iter((1..=16).map(|n| json!({ "name": format!("p{n}"), "port": n })));
    let service =
        |name| object(Kind::Service, &format!("{name}/web"), 0, json!({ "ports": ports }));
    let platform = [class, parameters(json!({ "budgets": budgets })), gateway("edge")];
    namespaces.iter().map(service).chain(platform).collect()
}

fn route_spec(hostnames: &[String], rules: Vec<Value>) -> Value {
    json!({ "parentRefs": [{ "namespace": "infra", "name": "edge" }], "hostnames": hostnames, "rules": rules })
}

fn route(name: &str, year: usize, hostnames: &[String], rules: Vec<Value>) -> Entry {
    object(Kind::HTTPRoute, name, year, route_spec(hostnames, rules))
}

fn rule(matches: impl IntoIterator<Item = Value>) -> Value {
    json!({ "matches": Vec::from_iter(matches), "backendRefs": [{ "name": "web", "port": 1 }] })
}

fn prefix(path: &str) -> Value {
    json!({ "path": { "value": path } })
}

fn prefixes(start: &str, count: usize) -> impl Iterator<Item = Value> {
    (0..count).map(move |n| prefix(&format!("{start}{n}")))
}

fn regex(pattern: &str) -> Value {
    json!({ "path": { "type": "RegularExpression", "value": pattern } })
}

fn hostnames(start: &str, count: usize) -> Vec<String> {
    (0..count).map(|n| format!("{start}{n}.test")).collect()
}

fn headers(count: usize, length: usize) -> Value {
    let header = |n| json!({ "name": format!("x-{n}"), "value": "v".repeat(length) });
    json!({ "set": Vec::from_iter((0..count).map(header)) })
}

fn with_headers(mut rule: Value, count: usize, length: usize) -> Value {
    let modifier = headers(count, length);
    rule["filters"] =
        json!([{ "type": "RequestHeaderModifier", "requestHeaderModifier": modifier }]);
    rule
}

fn policy(name: &str, year: usize, (kind, target): (Kind, &str), mut spec: Value) -> Entry {
    let kind = kind.to_string();
    spec["targetRefs"] =
        json!([{ "group": "gateway.networking.k8s.io", "kind": kind, "name": target }]);
    object(Kind::TrafficPolicy, name, year, spec)
}

/// A policy that protects the HTTPRoute of this name.
fn protection(route: &str, year: usize) -> Entry {
    let target = (Kind::HTTPRoute, route.split_once('/').unwrap().1);
    policy(route, year, target, json!({ "csrf": {} }))
}

/// The rule that takes a request with no headers on port 80 of `infra/edge`.
fn taker<'a>(translation: &'a Translation, host: &str, path: &str) -> Option<&'a Rule> {
    let (_, proxy) = proxies(translation).find(|(key, _)| &*key.name == "edge").unwrap();
    let find = |hostname| proxy.hosts.get(&HostKey { port: Port::new(80).unwrap(), hostname });
    let host = Hostname::new(host).unwrap().coverers().find_map(find)?;
    let mut rules = host.rules.iter().filter(|rule| rule.matcher.headers.is_empty());
    let rule = rules.find(|rule| match &rule.matcher.path {
        PathMatch::Exact(exact) => **exact == *path,
        PathMatch::Prefix(prefix) => {
            format!("{path}/").starts_with(&format!("{}/", prefix.trim_end_matches('/')))
        }
        // Compiling is slow, and every pattern here begins with two plain characters or a dot.
        PathMatch::Regex(regex) => {
            (regex.starts_with('.') || path.starts_with(&regex[..2])) && regex.is_full_match(path)
        }
    });
    rule.map(|rule| &**rule)
}

/// The route that forwards a request, or else the status.
fn answer(translation: &Translation, host: &str, path: &str) -> String {
    match taker(translation, host, path) {
        None => "404".into(),
        Some(Rule { action: Action::Respond { status }, .. }) => status.to_string(),
        Some(rule) => rule.origin.route.key.to_string(),
    }
}

/// Each object that has a condition with this type and the reason `OverBudget`, and its message.
fn over_budget(translation: &Translation, r#type: &str) -> Vec<(String, String)> {
    let found = translation.verdicts.iter().filter_map(|(id, verdict)| {
        let mut conditions = outcomes(verdict).into_iter().flat_map(|one| &one.conditions);
        let condition = conditions.find(|one| (one.r#type, one.reason) == (r#type, OVER_BUDGET))?;
        Some((id.key.to_string(), condition.message.to_string()))
    });
    found.collect()
}

fn refused(translation: &Translation) -> Vec<String> {
    over_budget(translation, "Accepted").into_iter().map(|(name, _)| name).collect()
}

fn translate(mut platform: Snapshot, objects: impl IntoIterator<Item = Entry>) -> Translation {
    platform.extend(objects);
    from_scratch(&platform)
}
