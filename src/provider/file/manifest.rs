//! Documents → the objects that a cluster would hold after `kubectl apply`.

use std::sync::Arc;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use super::document::{self, Document, Found, given_twice};
use super::node::Node;
use super::problem::{LineProblem, Origin, Problem, Problems};
use super::{Options, fields};
use crate::api::{Kind, Metadata, Object, ObjectId};

pub struct Manifest {
    pub id: ObjectId,
    pub object: Arc<Object>,
    pub origin: Origin,
    /// Where the object has a value of the wrong type.
    pub bad_value: Option<Problem>,
}

pub fn read(file: &Arc<str>, bytes: &[u8], options: &Options) -> Result<Vec<Manifest>, Problems> {
    let mut manifests = Vec::new();
    let problems = document::read(file, bytes, options, |found| {
        if let Found::Object(document) = found {
            manifests.push(decode(*document)?);
        }
        Ok(())
    });
    if problems.is_empty() { Ok(manifests) } else { Err(Problems(problems)) }
}

/// Fails on a field that is unknown or given twice.
pub fn decode(document: Document) -> Result<Manifest, LineProblem> {
    let (id, origin, value) = (document.id(), document.origin_of(""), document.as_sent());
    let Document { kind, metadata, mut node, file, .. } = document;
    if let Some(repeated) = node.search(&Node::repeated_field) {
        return Err(given_twice(repeated, "remove one").about(&id));
    }
    let object = admit(kind, &metadata, value);
    let bad_value = bad_value(kind, &object, &mut node).map_err(|fault| fault.about(&id))?;
    let bad_value = bad_value.map(|fault| fault.about(&id).in_file(&file));
    Ok(Manifest { id, object, origin, bad_value })
}

fn bad_value(
    kind: Kind,
    object: &Object,
    node: &mut Node,
) -> Result<Option<LineProblem>, LineProblem> {
    let mut found = object.defect().map(|defect| {
        let path = defect.split_once(": ").map_or("", |(path, _)| path);
        LineProblem::new(node.line_of(path), defect)
    });
    while let Some(metadata) = node.take("metadata") {
        found = found.or(fields::check_metadata(&metadata)?);
    }
    let in_body = fields::check_body(kind, node)?;
    // A Secret's defect speaks of `data`, even where the file has `stringData`.
    Ok(if kind == Kind::Secret { in_body.or(found) } else { found.or(in_body) })
}

/// Decodes a document after doing to it what the API server does on a write.
pub fn admit(kind: Kind, metadata: &Metadata, mut document: Value) -> Arc<Object> {
    match kind {
        Kind::Namespace => {
            let name = json!(metadata.name);
            set(&mut document["metadata"]["labels"], "kubernetes.io/metadata.name", name);
        }
        Kind::Secret => match document["stringData"].take() {
            Value::Null => {}
            Value::Object(entries) => entries.into_iter().for_each(|(key, value)| {
                let encoded = value.as_str().map(|text| BASE64_STANDARD.encode(text).into());
                set(&mut document["data"], &key, encoded.unwrap_or(value));
            }),
            not_a_map => document["data"] = not_a_map,
        },
        _ => {}
    }
    // A label that should have been quoted is an error, but a policy that selects it still holds.
    let written = document["metadata"]["labels"].as_object().into_iter().flatten();
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let labels = written.map(|(key, value)| (key.clone(), text(value))).collect();
    Arc::new(Object::decode(kind, &Metadata { labels, ..metadata.clone() }, &document))
}

/// Leaves a `map` of the wrong type for the decoder to refuse.
fn set(map: &mut Value, key: &str, value: Value) {
    if map.is_null() || map.is_object() {
        map[key] = value;
    }
}
