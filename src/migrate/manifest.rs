//! Made objects as a person would write them: in a useful order, and with nothing needless.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::api::{GATEWAY_GROUP, Key, Kind, ObjectId};
use crate::ingress::Made;
use crate::json::{items, text};

/// What says which thing is meant comes first. Other fields follow in alphabetical order.
const FIRST_FIELDS: &[&str] = &[
    "apiVersion",
    "group",
    "kind",
    "metadata",
    "type",
    "name",
    "namespace",
    "sectionName",
    "gatewayClassName",
    "parentRef",
    "parentRefs",
    "targetRefs",
    "protocol",
    "scheme",
    "hostnames",
    "hostname",
    "port",
    "matches",
    "path",
    "filters",
    "tls",
];

/// A field, one inside it, and the latter's default.
const DEFAULTS: &[[&str; 3]] = &[
    ["parentRef", "group", GATEWAY_GROUP],
    ["parentRef", "kind", "Gateway"],
    ["parentRefs", "group", GATEWAY_GROUP],
    ["parentRefs", "kind", "Gateway"],
    ["tls", "mode", "Terminate"],
];

/// Takes out nulls, defaults, and a reference's namespace where it is the object's own.
pub fn tidy(made: &mut Made) {
    prune("spec", &mut made.spec, &made.id.key.namespace);
}

fn prune(field: &str, value: &mut Value, namespace: &str) {
    match value {
        Value::Array(items) => {
            for item in items {
                prune(field, item, namespace);
            }
        }
        Value::Object(fields) => fields.retain(|name, value| {
            prune(name, value, namespace);
            let is_reference = field.ends_with("Ref") || field.ends_with("Refs");
            let is_own_namespace = is_reference && name == "namespace" && *value == *namespace;
            let is_default = DEFAULTS.contains(&[field, name.as_str(), text(value)]);
            !(value.is_null() || is_own_namespace || is_default)
        }),
        _ => {}
    }
}

/// The objects in the same namespace that a policy targets.
pub fn targets(made: &Made) -> impl Iterator<Item = ObjectId> {
    items(&made.spec["targetRefs"]).iter().filter_map(|target| {
        let kind = Kind::find(text(&target["group"]), text(&target["kind"]))?;
        Some(ObjectId { kind, key: Key::new(made.id.key.namespace.clone(), text(&target["name"])) })
    })
}

/// The Gateway, and then each Ingress's objects. kubectl applies them in order, so a policy comes
/// before the routes that it protects.
pub fn sort(objects: &mut [Made]) {
    let sources = BTreeMap::from_iter(objects.iter().map(|it| (it.id.clone(), it.source.clone())));
    objects.sort_by_cached_key(|made| {
        let routes = targets(made).filter(|id| id.kind.is_route());
        let earliest = routes.filter_map(|id| sources.get(&id)).fold(&made.source, Ord::min);
        // The routes of all a host's Ingresses rely on its listener's client certificates.
        let earliest = if made.id.kind == Kind::ListenerPolicy { &None } else { earliest };
        let is_policy = !made.id.kind.targets().is_empty();
        (earliest.clone(), made.id.kind.is_route(), is_policy, made.id.clone())
    });
}

/// Serialises with its fields in the usual order.
pub struct Ordered<'a>(pub &'a Value);

impl Serialize for Ordered<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Array(items) => serializer.collect_seq(items.iter().map(Ordered)),
            Value::Object(fields) => {
                let mut fields =
                    Vec::from_iter(fields.iter().map(|(name, it)| (name, Ordered(it))));
                let rank = |name: &str| FIRST_FIELDS.iter().position(|first| *first == name);
                fields.sort_by_key(|(name, _)| rank(name).unwrap_or(usize::MAX));
                serializer.collect_map(fields)
            }
            scalar => scalar.serialize(serializer),
        }
    }
}
