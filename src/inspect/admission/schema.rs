//! The part of OpenAPI that a CRD may use.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use kube::core::cel::{self, CompiledSchema, ErrorKind};
use regex::Regex;
use serde::Deserialize;
use serde_json::{Value, json};

use super::relation::Relation;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Schema {
    pub r#type: Option<String>,
    pub format: Option<String>,
    pub default: Option<Value>,
    pub r#enum: Vec<Value>,
    nullable: bool,
    pub minimum: Option<f64>,
    pub maximum: Option<f64>,
    pub pattern: Option<String>,
    pub min_length: Option<usize>,
    pub max_length: Option<usize>,
    pub items: Option<Box<Schema>>,
    pub min_items: Option<usize>,
    pub max_items: Option<usize>,
    pub properties: BTreeMap<String, Schema>,
    pub required: Vec<String>,
    pub additional_properties: Option<Box<Schema>>,
    /// No CRD has this; Kubernetes' own kinds need it.
    pub property_names: Option<Box<Schema>>,
    pub min_properties: Option<usize>,
    pub max_properties: Option<usize>,
    pub one_of: Vec<Schema>,
    pub any_of: Vec<Schema>,
    pub not: Option<Box<Schema>>,
    #[serde(rename = "x-kubernetes-int-or-string")]
    pub int_or_string: bool,
    #[serde(rename = "x-kubernetes-preserve-unknown-fields")]
    pub preserves_unknown_fields: bool,
    #[serde(rename = "x-kubernetes-list-type")]
    pub list_type: Option<String>,
    #[serde(rename = "x-kubernetes-list-map-keys")]
    pub list_map_keys: Vec<String>,
    #[serde(rename = "x-kubernetes-validations")]
    rules: Vec<Value>,
    /// What the built-in schemas of Gateway API's kinds have in place of CEL rules.
    #[serde(rename = "x-relations")]
    pub relations: Vec<Relation>,
    #[serde(skip)]
    regex: OnceCell<Option<Regex>>,
    #[serde(skip)]
    programs: OnceCell<CompiledSchema>,
}

impl Schema {
    pub fn field(&self, name: &str) -> Option<&Schema> {
        self.properties.get(name).or(self.additional_properties.as_deref())
    }

    pub fn apply_defaults(&self, value: &mut Value) {
        match (value, &self.items) {
            (Value::Array(items), Some(schema)) => {
                items.iter_mut().for_each(|item| schema.apply_defaults(item));
            }
            (Value::Object(fields), _) => {
                // The API server refuses a null only if it keeps it and has a list of values.
                let is_judged = |field: &Schema| field.nullable && !field.r#enum.is_empty();
                fields.retain(|name, it| !it.is_null() || self.field(name).is_some_and(is_judged));
                for (name, schema) in &self.properties {
                    if let Some(default) = &schema.default {
                        fields.entry(name).or_insert_with(|| default.clone());
                    }
                }
                for (name, value) in fields {
                    if let Some(schema) = self.field(name) {
                        schema.apply_defaults(value);
                    }
                }
            }
            _ => {}
        }
    }

    /// `None` if there is no pattern, or only Go can compile it.
    pub fn regex(&self) -> Option<&Regex> {
        // Go's `\s` is ASCII alone.
        let compile = || Regex::new(&self.pattern.as_ref()?.replace(r"\s", r"[\t\n\f\r ]")).ok();
        self.regex.get_or_init(compile).as_ref()
    }

    /// This node's CEL rules, without those of its fields.
    pub fn programs(&self) -> &CompiledSchema {
        self.programs.get_or_init(|| {
            let mut schema = self.shape();
            schema["x-kubernetes-validations"] = json!(self.rules);
            cel::compile_schema(&schema)
        })
    }

    /// Where the maps are. Their keys reach a rule as they are, and field names escaped.
    fn shape(&self) -> Value {
        let fields = self.properties.iter().map(|(name, schema)| (name, schema.shape()));
        let values = self.additional_properties.as_deref().map_or(json!(false), Self::shape);
        let items = self.items.as_deref().map(Self::shape);
        json!({ "properties": Value::from_iter(fields), "additionalProperties": values, "items": items })
    }

    /// The messages of the rules that `value` breaks. As on a server, so does a rule that reads a
    /// field that is not there. One that needs a function that we lack is passed over.
    pub fn broken_rules(&self, value: &Value) -> Vec<String> {
        if self.rules.is_empty() {
            return Vec::new();
        }
        let errors = cel::validate_compiled(self.programs(), value, None).err();
        let message = |error: cel::ValidationError| match error.kind {
            ErrorKind::ValidationFailure => Some(error.message),
            ErrorKind::EvaluationError => {
                let rule = self.rules.iter().find(|rule| rule["rule"] == error.rule)?;
                Some(rule["message"].as_str().map_or(error.message, str::to_owned))
            }
            _ => None,
        };
        errors.into_iter().flatten().filter_map(message).collect()
    }
}
