//! The Gateway that a migration prints when none is named.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::api::ingress_options::IngressSettings;
use crate::api::{GATEWAY_GROUP, Key, Kind, OUR_GROUP, ObjectId};
use crate::ingress::{Made, Source};
use crate::json::{items, text};
use crate::provider::file::ASSUMED_CLASS;

const NAME: &str = "gateway";
/// Gateway API's limit for one object.
const MAX_LISTENERS: usize = 64;

/// It is beside the Ingresses if they have one namespace, and otherwise beside the controller.
pub fn key(sources: &[Source]) -> Key {
    let mut namespaces = BTreeSet::from_iter(sources.iter().map(|it| it.key.namespace.clone()));
    let shared = namespaces.pop_first().filter(|_| namespaces.is_empty());
    Key::new(shared.unwrap_or(IngressSettings::default().gateway.namespace), NAME)
}

/// A Gateway that admits everyone, with the listeners that all hosts share.
pub fn open_spec(default_certificate: Option<&Key>) -> Value {
    let everyone = json!({ "namespaces": { "from": "All" } });
    let http = json!({ "name": "http", "protocol": "HTTP", "port": 80, "allowedRoutes": everyone });
    let https = default_certificate.map(|Key { namespace, name }| {
        let tls = json!({ "certificateRefs": [{ "namespace": namespace, "name": name }] });
        json!({ "name": "https", "protocol": "HTTPS", "port": 443, "tls": tls, "allowedRoutes": everyone })
    });
    let listeners = Value::from_iter([http].into_iter().chain(https));
    json!({ "gatewayClassName": ASSUMED_CLASS, "allowedListeners": everyone, "listeners": listeners })
}

/// Adds the Gateway to the objects that were made for it. It admits only what they need.
pub fn add(gateway: &Key, default_certificate: Option<&Key>, objects: &mut Vec<Made>) {
    let mut spec = open_spec(default_certificate);
    let mut listeners = items(&spec["listeners"]).to_vec();
    let has_guests = |objects: &[Made], is_kind: fn(Kind) -> bool| {
        objects.iter().any(|it| is_kind(it.id.kind) && it.id.key.namespace != gateway.namespace)
    };
    if !has_guests(objects, Kind::is_route) {
        for listener in &mut listeners {
            listener["allowedRoutes"] = Value::Null;
        }
    }
    absorb_listener_sets(gateway, &mut listeners, objects);
    spec["listeners"] = listeners.into();
    if objects.iter().all(|it| it.id.kind != Kind::ListenerSet) {
        spec["allowedListeners"] = Value::Null;
    } else if !has_guests(objects, |kind| kind == Kind::ListenerSet) {
        spec["allowedListeners"]["namespaces"]["from"] = "Same".into();
    }
    if objects.iter().any(checks_passwords) {
        let id = ObjectId { kind: Kind::GatewayParameters, key: gateway.clone() };
        spec["infrastructure"]["parametersRef"] =
            json!({ "group": OUR_GROUP, "kind": id.kind.to_string(), "name": gateway.name });
        objects.push(made(id, json!({ "passwordVerifier": { "enabled": true } })));
    }
    objects.push(made(ObjectId::gateway(gateway), spec));

    if let Some(secret) = default_certificate.filter(|it| it.namespace != gateway.namespace) {
        let key = Key::new(secret.namespace.clone(), "default-certificate");
        let from =
            json!({ "group": GATEWAY_GROUP, "kind": "Gateway", "namespace": gateway.namespace });
        let to = json!({ "group": "", "kind": "Secret", "name": secret.name });
        let spec = json!({ "from": [from], "to": [to] });
        objects.push(made(ObjectId { kind: Kind::ReferenceGrant, key }, spec));
    }
}

/// `htpasswd` salts its hashes, so a proxy needs the verifier for them.
pub fn checks_passwords(made: &Made) -> bool {
    made.spec.get("basicAuth").is_some()
}

fn made(id: ObjectId, spec: Value) -> Made {
    Made { id, spec, source: None, annotations: Vec::new() }
}

/// A ListenerSet in the Gateway's own namespace is needless, while the Gateway has room for all.
fn absorb_listener_sets(gateway: &Key, listeners: &mut Vec<Value>, objects: &mut Vec<Made>) {
    let own = objects.iter().filter(|it| it.id.kind == Kind::ListenerSet);
    let own = own.filter(|set| set.id.key.namespace == gateway.namespace);
    let absorbed = BTreeMap::from_iter(own.filter_map(|set| {
        let [listener] = items(&set.spec["listeners"]) else { return None };
        let is_taken = listeners.iter().any(|it| it["name"] == *set.id.key.name);
        (!is_taken).then(|| (set.id.key.clone(), listener.clone()))
    }));
    if listeners.len() + absorbed.len() > MAX_LISTENERS {
        return;
    }
    objects.retain(|it| it.id.kind != Kind::ListenerSet || !absorbed.contains_key(&it.id.key));
    for Made { id, spec, .. } in objects {
        let field = if id.kind.is_route() { "parentRefs" } else { "targetRefs" };
        for to in spec.get_mut(field).and_then(Value::as_array_mut).into_iter().flatten() {
            let namespace = to["namespace"].as_str().unwrap_or(&id.key.namespace);
            let set = Key::new(namespace, text(&to["name"]));
            if to["kind"] == "ListenerSet" && absorbed.contains_key(&set) {
                to["kind"] = "Gateway".into();
                to["name"] = (*gateway.name).into();
                to["sectionName"] = (*set.name).into();
            }
        }
    }
    for (set, mut listener) in absorbed {
        listener["name"] = (*set.name).into();
        listeners.push(listener);
    }
}
