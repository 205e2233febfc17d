//! What an object refers to, field by field.

use serde_json::Value;

use crate::api::{GATEWAY_GROUP, Key, Kind, Object, ObjectId};
use crate::json::items;

pub struct Reference {
    /// Such as `spec.parentRefs[0]`.
    pub field: String,
    pub group: String,
    pub kind: String,
    pub key: Key,
    pub section: Option<String>,
}

impl Reference {
    /// `None` if it is of a kind that we do not read.
    pub fn target(&self) -> Option<ObjectId> {
        Some(ObjectId { kind: Kind::find(&self.group, &self.kind)?, key: self.key.clone() })
    }
}

pub fn of(id: &ObjectId, object: &Object) -> Vec<Reference> {
    let mut found = Vec::new();
    // The others refer to nothing, or to what only Kubernetes resolves.
    if id.kind.has_status() && id.kind != Kind::GatewayParameters {
        collect(id, "spec", "spec", &object.spec_as_json(), &mut found);
    }
    found
}

/// `name` is the last field's name in `path`.
fn collect(id: &ObjectId, path: &str, name: &str, value: &Value, found: &mut Vec<Reference>) {
    found.extend(reference(id, path, name, value));
    for (index, item) in items(value).iter().enumerate() {
        collect(id, &format!("{path}[{index}]"), name, item, found);
    }
    for (name, value) in value.as_object().into_iter().flatten().filter(|(_, it)| !it.is_null()) {
        collect(id, &format!("{path}.{name}"), name, value, found);
    }
}

fn reference(from: &ObjectId, path: &str, name: &str, value: &Value) -> Option<Reference> {
    let field = path.to_owned();
    if name == "gatewayClassName" {
        let (group, kind) = (GATEWAY_GROUP.to_owned(), Kind::GatewayClass.to_string());
        let key = Key::cluster_scoped(value.as_str()?);
        return Some(Reference { field, group, kind, key, section: None });
    }
    let text = |field| value[field].as_str().filter(|text| !text.is_empty());
    let role = name.trim_end_matches('s').strip_suffix("Ref")?;
    let (group, kind) = match text("kind") {
        Some(kind) => (text("group").unwrap_or_default(), kind),
        None => implied_kind(role).map(|kind| (kind.info().group, kind.info().kind))?,
    };
    Some(Reference {
        field,
        group: group.to_owned(),
        kind: kind.to_owned(),
        key: Key::new(text("namespace").unwrap_or(&from.key.namespace), text("name")?),
        section: text("sectionName").map(str::to_owned),
    })
}

/// In our own kinds, the name of a field can stand for the kind that it refers to.
fn implied_kind(role: &str) -> Option<Kind> {
    match role {
        "backend" => Some(Kind::Service),
        "extension" => Some(Kind::GatewayExtension),
        "caCertificate" => Some(Kind::ConfigMap),
        _ => role.to_lowercase().ends_with("secret").then_some(Kind::Secret),
    }
}
