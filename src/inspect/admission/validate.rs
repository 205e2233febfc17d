//! Holds a document against its schema.

use std::collections::HashSet;
use std::fmt::Display;
use std::net::{Ipv4Addr, Ipv6Addr};

use serde_json::{Map, Number, Value};

use super::{Refusal, patterns, schema::Schema};
use crate::spelling;

pub fn refusals(schema: &Schema, document: &Value) -> Vec<Refusal> {
    let mut walk = Walk::default();
    walk.value(schema, document);
    walk.refusals
}

#[derive(Default)]
struct Walk {
    path: String,
    refusals: Vec<Refusal>,
}

impl Walk {
    fn refuse(&mut self, problem: impl Display) {
        let field = self.path.trim_start_matches('.').to_owned();
        self.refusals.push(Refusal { field, problem: problem.to_string() });
    }

    fn within(&mut self, step: impl Display, visit: impl FnOnce(&mut Self)) {
        let length = self.path.len();
        self.path += &step.to_string();
        visit(self);
        self.path.truncate(length);
    }

    fn value(&mut self, schema: &Schema, value: &Value) {
        if let Some(problem) = wrong_type(schema, value).or_else(|| not_listed(schema, value)) {
            return self.refuse(problem);
        }
        let known = self.refusals.len();
        match value {
            Value::String(text) => self.text(schema, text),
            Value::Number(number) => self.number(schema, number),
            Value::Array(items) => self.list(schema, items),
            Value::Object(fields) => self.object(schema, fields),
            Value::Null | Value::Bool(_) => {}
        }
        // A rule assumes that what it reads is well formed.
        if self.refusals.len() == known {
            self.alternatives(schema, value);
            let faults = schema.relations.iter().filter_map(|relation| relation.fault(value));
            faults.chain(schema.broken_rules(value)).for_each(|message| self.refuse(message));
        }
    }

    fn text(&mut self, schema: &Schema, text: &str) {
        let known = self.refusals.len();
        self.count(text.chars().count(), schema.min_length, schema.max_length, "characters");
        let wanted = match schema.format.as_deref() {
            _ if self.refusals.len() > known => return,
            Some("ipv4") if text.parse::<Ipv4Addr>().is_err() => "be an IP address".to_owned(),
            Some("ipv6") if text.parse::<Ipv6Addr>().is_err() => "be an IP address".to_owned(),
            _ if schema.regex().is_none_or(|regex| regex.is_match(text)) => return,
            _ => patterns::describe(schema.pattern.as_deref().unwrap_or_default()),
        };
        self.refuse(format_args!("the value {text:?} must {wanted}"));
    }

    /// Kubernetes 1.34 lets a number overflow `format: int32`. The controller refuses it.
    fn number(&mut self, schema: &Schema, number: &Number) {
        if let Some(least) = schema.minimum.filter(|least| number.as_f64() < Some(*least)) {
            self.refuse(format_args!("the value {number} must be at least {least}"));
        } else if let Some(most) = schema.maximum.filter(|most| number.as_f64() > Some(*most)) {
            self.refuse(format_args!("the value {number} must be at most {most}"));
        }
    }

    fn count(&mut self, count: usize, least: Option<usize>, most: Option<usize>, what: &str) {
        match (least, most) {
            (Some(1), _) if count == 0 => self.refuse("must not be empty"),
            (Some(least), _) if count < least => {
                self.refuse(format_args!("needs at least {least} {what}, not {count}"));
            }
            (_, Some(most)) if count > most => {
                self.refuse(format_args!("may have at most {most} {what}, not {count}"));
            }
            _ => {}
        }
    }

    fn list(&mut self, schema: &Schema, items: &[Value]) {
        self.count(items.len(), schema.min_items, schema.max_items, "items");
        let mut seen = HashSet::new();
        for (index, item) in items.iter().enumerate() {
            self.within(format_args!("[{index}]"), |walk| {
                if let Some(schema) = &schema.items {
                    walk.value(schema, item);
                }
                let keys = &schema.list_map_keys;
                let (identity, what) = match schema.list_type.as_deref() {
                    Some("set") => (vec![item], "value".to_owned()),
                    Some("map") => {
                        (keys.iter().map(|key| &item[key]).collect(), keys.join(" and "))
                    }
                    _ => return,
                };
                if !seen.insert(identity) {
                    walk.refuse(format_args!("an earlier item has the same {what}; keep one"));
                }
            });
        }
    }

    fn object(&mut self, schema: &Schema, fields: &Map<String, Value>) {
        self.count(fields.len(), schema.min_properties, schema.max_properties, "entries");
        let known = Vec::from_iter(schema.properties.keys().map(String::as_str));
        // An alternative has no type, and lists only the fields that it constrains.
        let is_closed = schema.r#type.is_some() && !schema.preserves_unknown_fields;
        let mut misspelt = Vec::new();
        for (name, value) in fields {
            self.within(format_args!(".{name}"), |walk| {
                if let Some(names) = &schema.property_names {
                    walk.text(names, name);
                }
                match schema.field(name) {
                    Some(schema) => walk.value(schema, value),
                    None if is_closed => {
                        misspelt.extend(spelling::closest(name, known.iter().copied()));
                        let advice = spelling::advice(name, "fields", &known);
                        walk.refuse(format_args!("unknown field; {advice}"));
                    }
                    None => {}
                }
            });
        }
        let is_missing =
            |name: &&String| !fields.contains_key(*name) && !misspelt.contains(&&***name);
        for name in schema.required.iter().filter(is_missing) {
            self.within(format_args!(".{name}"), |walk| walk.refuse("is missing; set it"));
        }
    }

    fn alternatives(&mut self, schema: &Schema, value: &Value) {
        if schema.not.as_ref().is_some_and(|not| refusals(not, value).is_empty()) {
            self.refuse("this value is not allowed here");
        }
        for (choices, most) in [(&schema.one_of, 1), (&schema.any_of, usize::MAX)] {
            let mut outcomes = Vec::from_iter(choices.iter().map(|choice| {
                let mut trial = Walk { path: self.path.clone(), refusals: Vec::new() };
                trial.value(choice, value);
                trial.refusals
            }));
            let met = outcomes.iter().filter(|refusals| refusals.is_empty()).count();
            if met > most {
                self.refuse("sets more than one of its alternatives; keep one");
            } else if let (0, Some(first)) = (met, outcomes.first_mut()) {
                self.refusals.append(first);
            }
        }
    }
}

/// It quotes no value, which could be a Secret's.
fn wrong_type(schema: &Schema, value: &Value) -> Option<String> {
    let (fits, wanted) = match schema.r#type.as_deref() {
        _ if schema.int_or_string => {
            (value.is_i64() || value.is_string(), "a whole number or text")
        }
        Some("string") => (value.is_string(), "text"),
        Some("integer") => (value.is_i64(), "a whole number"),
        Some("number") => (value.is_number(), "a number"),
        Some("boolean") => (value.is_boolean(), "true or false"),
        Some("array") => (value.is_array(), "a list"),
        Some("object") => (value.is_object(), "a map of fields"),
        _ => return None,
    };
    let advice = match value {
        _ if fits => return None,
        Value::Null => "; fill it in or remove it",
        Value::Bool(_) | Value::Number(_) if wanted == "text" => "; quote it",
        Value::String(text) if text.parse::<i64>().is_ok() && wanted.ends_with("number") => {
            "; remove its quotes"
        }
        _ if wanted == "a list" => "; begin each item with -",
        _ => "",
    };
    Some(format!("must be {wanted}{advice}"))
}

fn not_listed(schema: &Schema, value: &Value) -> Option<String> {
    if schema.r#enum.is_empty() || schema.r#enum.contains(value) {
        return None;
    }
    let bare = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let allowed = Vec::from_iter(schema.r#enum.iter().map(bare));
    let allowed = Vec::from_iter(allowed.iter().map(String::as_str));
    // Numbers that look alike are unrelated.
    let advice = spelling::advice(value.as_str().unwrap_or_default(), "values", &allowed);
    Some(format!("the value {value} is not allowed; {advice}"))
}
