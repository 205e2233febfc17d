//! The constraints that Gateway API's experimental channel puts on each kind.
//!
//! `constraints.json` holds each distinct schema once, under the path where it first occurs. A
//! string in the place of a schema is such a path. `make golden` writes the file.

#[cfg(test)]
mod generate;
#[cfg(test)]
mod recognise;

use std::sync::LazyLock;

use serde_json::Value;

use crate::api::Kind;

static TABLE: LazyLock<Value> =
    LazyLock::new(|| serde_json::from_str(include_str!("constraints.json")).unwrap_or_default());

/// Begins the paths of the previous release's schemas.
const PREVIOUS: &str = "v1.6 ";

/// The schema of a `spec`, or `None` if Gateway API has no such kind and version.
pub fn spec(kind: Kind, version: &str) -> Option<Value> {
    at(&format!("{kind}/{version}"))
}

/// The same in the previous release.
pub fn previous_spec(kind: Kind, version: &str) -> Option<Value> {
    at(&format!("{PREVIOUS}{kind}/{version}"))
}

fn at(path: &str) -> Option<Value> {
    let mut schema = TABLE.get(path)?.clone();
    expand(&mut schema);
    Some(schema)
}

fn expand(schema: &mut Value) {
    while let Value::String(path) = schema {
        *schema = TABLE[&**path].clone();
    }
    children(schema).for_each(|(_, child)| expand(child));
}

/// The schemas directly inside this one, each with its step in a path.
fn children(schema: &mut Value) -> impl Iterator<Item = (String, &mut Value)> {
    schema.as_object_mut().into_iter().flatten().flat_map(|(keyword, value)| {
        match (keyword.as_str(), value) {
            ("items" | "additionalProperties", child) => vec![("[]".to_owned(), child)],
            ("properties", Value::Object(fields)) => {
                fields.iter_mut().map(|(name, child)| (format!(".{name}"), child)).collect()
            }
            _ => Vec::new(),
        }
    })
}
