//! What the API server would refuse to create, worked out without one.
//!
//! ```text
//! CRDs among the files ─┐
//! api::crd, for ours ───┼─▶ Schema ─▶ validate ─▶ Refusal
//! gateway_api, core ────┘
//! ```

mod core;
mod gateway_api;
mod patterns;
mod relation;
mod schema;
#[cfg(test)]
mod tests;
mod validate;

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::{Value, json};

use self::schema::Schema;
use crate::api::{Kind, crd};
use crate::json::items;

#[derive(Debug, PartialEq)]
pub struct Refusal {
    /// Such as `spec.rules[0].name`.
    pub field: String,
    pub problem: String,
}

/// Compiles each schema when it is first needed.
pub struct Admission<'a> {
    definitions: &'a [Value],
    /// By kind and version, or why there is none.
    schemas: HashMap<(Kind, String), Result<Schema, String>>,
}

impl<'a> Admission<'a> {
    /// `definitions` are CustomResourceDefinitions, which replace the built-in ones.
    pub fn new(definitions: &'a [Value]) -> Self {
        Self { definitions, schemas: HashMap::new() }
    }

    /// `document` has no `apiVersion`, `kind` or `status`.
    pub fn refusals(&mut self, kind: Kind, version: &str, mut document: Value) -> Vec<Refusal> {
        let compile = || {
            let mut schema = body(self.definitions, kind, version)?;
            json_patch::merge(
                &mut schema,
                &json!({ "properties": { "metadata": core::metadata(kind) } }),
            );
            Schema::deserialize(schema).map_err(|error| format!("its CRD is unusable: {error}"))
        };
        match self.schemas.entry((kind, version.to_owned())).or_insert_with(compile) {
            Ok(schema) => {
                schema.apply_defaults(&mut document);
                validate::refusals(schema, &document)
            }
            Err(why) => vec![Refusal { field: "apiVersion".to_owned(), problem: why.clone() }],
        }
    }
}

fn body(definitions: &[Value], kind: Kind, version: &str) -> Result<Value, String> {
    let info = kind.info();
    let mut specs = definitions.iter().rev().map(|definition| &definition["spec"]);
    let given =
        specs.find(|spec| spec["group"] == info.group && spec["names"]["kind"] == info.kind);
    let spec = match given {
        Some(definition) => Some(served_spec(definition, version)?),
        None => crd::schema::of_spec(kind).or_else(|| gateway_api::spec(kind, version)),
    };
    Ok(match spec {
        Some(spec) => {
            json!({ "type": "object", "required": ["spec"], "properties": { "spec": spec } })
        }
        None => core::body(kind),
    })
}

fn served_spec(definition: &Value, version: &str) -> Result<Value, String> {
    let versions = items(&definition["versions"]).iter();
    let served = Vec::from_iter(versions.filter(|version| version["served"] == true));
    let Some(found) = served.iter().find(|served| served["name"] == version) else {
        let names = Vec::from_iter(served.iter().filter_map(|served| served["name"].as_str()));
        return Err(format!("its CRD does not serve {version}; use {}", names.join(" or ")));
    };
    Ok(found["schema"]["openAPIV3Schema"]["properties"]["spec"].clone())
}
