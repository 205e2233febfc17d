//! One file → the objects that a cluster would hold after `kubectl apply`.

use std::sync::Arc;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use super::identity::{self, TypeName};
use super::node::{Data, Node};
use super::problem::{Fault, Origin, Problem, Problems};
use super::{fields, syntax};
use crate::api::{Kind, Metadata, Object, ObjectId};

pub struct Manifest {
    pub id: ObjectId,
    pub object: Arc<Object>,
    pub origin: Origin,
    /// Where the object has a value of the wrong type.
    pub bad_value: Option<Problem>,
}

pub fn read(file: &Arc<str>, bytes: &[u8]) -> Result<Vec<Manifest>, Problems> {
    let mut reading = Reading { file, manifests: Vec::new(), faults: Vec::new() };
    let outcome = syntax::documents(bytes, |document| reading.add(document, None));
    reading.faults.extend(outcome.err());
    match reading.faults.is_empty() {
        true => Ok(reading.manifests),
        false => Err(Problems(reading.faults.into_iter().map(|f| f.in_file(file)).collect())),
    }
}

struct Reading<'a> {
    file: &'a Arc<str>,
    manifests: Vec<Manifest>,
    faults: Vec<Fault>,
}

impl Reading<'_> {
    fn add(&mut self, document: Node, implied: Option<TypeName>) {
        if let Err(fault) = self.try_add(document, implied) {
            self.faults.push(fault);
        }
    }

    fn try_add(&mut self, mut document: Node, implied: Option<TypeName>) -> Result<(), Fault> {
        if let Some(repeated) = document.repeated_field() {
            return Err(given_twice(repeated, "is a --- missing above this object?"));
        }
        let is_list = TypeName::of(&document, implied)?.kind.ends_with("List");
        let items = if is_list { document.take("items") } else { None };
        let type_name = TypeName::of(&document, implied)?;
        if let Some(item_kind) = type_name.kind.strip_suffix("List") {
            let implied = Some(TypeName { kind: item_kind, ..type_name });
            match items {
                Some(Node { data: Data::List(items), .. }) => {
                    let implied = implied.filter(|_| !item_kind.is_empty());
                    items.into_iter().for_each(|item| self.add(item, implied));
                }
                Some(items) if items.is_null() => {}
                _ if item_kind.is_empty() => {
                    return Err(Fault::new(document.line, "a List needs a list of items"));
                }
                // Some unrelated kind, such as an IPAllowList.
                _ => {}
            }
        } else if let Some(kind) = type_name.resolve(&document)? {
            let metadata = identity::metadata(kind, &document).map_err(|f| f.about(kind))?;
            let manifest = self.decode(kind, &metadata, document);
            self.manifests.push(manifest.map_err(|fault| fault.about(metadata.id(kind)))?);
        }
        Ok(())
    }

    fn decode(&self, kind: Kind, metadata: &Metadata, mut node: Node) -> Result<Manifest, Fault> {
        for unread in ["apiVersion", "kind", "status"] {
            while node.take(unread).is_some() {}
        }
        if let Some(repeated) = node.search(&Node::repeated_field) {
            return Err(given_twice(repeated, "remove one"));
        }
        for strings in [&["metadata", "labels"][..], &["data"], &["stringData"]] {
            node.blank_nulls(strings);
        }
        let object = admit(kind, metadata, node.to_value());
        let id = metadata.id(kind);
        let mut bad_value = object.defect().map(|defect| {
            let path = defect.split_once(": ").map_or("", |(path, _)| path);
            Fault::new(node.line_of(path), defect)
        });
        while let Some(metadata) = node.take("metadata") {
            bad_value = bad_value.or(fields::check_metadata(&metadata)?);
        }
        let in_body = fields::check_body(kind, &node)?;
        // A Secret's defect speaks of `data`, even where the file has `stringData`.
        let bad_value =
            if kind == Kind::Secret { in_body.or(bad_value) } else { bad_value.or(in_body) };
        let bad_value = bad_value.map(|fault| fault.about(&id).in_file(self.file));
        let origin = Origin { file: self.file.clone(), line: Some(node.line) };
        Ok(Manifest { id, object, origin, bad_value })
    }
}

fn given_twice((name, node): &(String, Node), advice: &str) -> Fault {
    Fault::new(node.line, format!("{name}: given twice; {advice}"))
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
    Arc::new(Object::decode(kind, metadata, &document))
}

/// Leaves a `map` of the wrong type for the decoder to refuse.
fn set(map: &mut Value, key: &str, value: Value) {
    if map.is_null() || map.is_object() {
        map[key] = value;
    }
}
