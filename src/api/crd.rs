//! Our CustomResourceDefinitions and their reference pages, generated from the Rust types.
//!
//! To add a kind: declare its spec with [`crd_structs`], implement `CustomKind`, list it in
//! `generate.rs` and `schema.rs`, and run the tests with `UPDATE_GOLDEN=1`.

#[cfg(test)]
mod coverage;
#[cfg(test)]
pub mod generate;
#[cfg(test)]
mod reference;
pub mod schema;
#[cfg(test)]
mod status;

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

/// Declares structs of our own CRDs. A field's doc comment is its description in the schema.
macro_rules! crd_structs {
    ($($(#[$outer:meta])* pub struct $name:ident {
        $($(#[$inner:meta])* pub $field:ident: $type:ty,)*
    })*) => {$(
        #[derive(Clone, Debug, Default, PartialEq, Eq)]
        #[derive(serde::Deserialize, serde::Serialize, schemars::JsonSchema)]
        #[serde(rename_all = "camelCase")]
        $(#[$outer])*
        pub struct $name {$(
            $(#[$inner])*
            #[serde(skip_serializing_if = "crate::api::crd::is_unset")]
            pub $field: $type,
        )*}
    )*};
}
pub(crate) use crd_structs;

pub(crate) fn is_unset<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// A CEL rule, for `#[schemars(extend("x-kubernetes-validations" = [rule(..)]))]`.
pub fn rule(expression: &str, message: &str) -> Value {
    json!({ "rule": expression, "message": message })
}

/// A number, or text such as `25%` or `128Mi`.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(untagged, expecting = "expected a whole number or a string")]
pub enum IntOrString {
    Int(i64),
    String(String),
}

impl JsonSchema for IntOrString {
    fn schema_name() -> Cow<'static, str> {
        "IntOrString".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "x-kubernetes-int-or-string": true })
    }
}

/// An object that is handed to Kubernetes as it is. Its schema would not fit in the annotation
/// that a client-side `kubectl apply` writes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub struct Verbatim(pub Map<String, Value>);

impl JsonSchema for Verbatim {
    fn schema_name() -> Cow<'static, str> {
        "Verbatim".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "object", "x-kubernetes-preserve-unknown-fields": true })
    }
}
