//! The policies that reach something, in order of precedence.

use serde_json::Value;

use crate::api::{Kind, ObjectId};
use crate::gatewayapi::{Seniority, verdict::Body};
use crate::inspect::{World, references};

/// An object, with the sections of which a policy must name one. With none, it must name none.
pub type Level<'a> = (&'a ObjectId, &'a [&'a str]);

pub struct Policy<'a> {
    pub id: &'a ObjectId,
    /// The index of the first level that it names.
    pub distance: usize,
    /// Less its targets.
    pub spec: Value,
    /// An invalid policy sets nothing.
    pub fault: Option<&'a str>,
    target: String,
}

impl Policy<'_> {
    pub fn describe(&self) -> String {
        let fields = self.spec.as_object().into_iter().flatten().map(|(field, _)| field.as_str());
        let fault = self.fault.map_or(String::new(), |fault| format!("; it is invalid: {fault}"));
        format!("{}, on {}: {}{fault}", self.id, self.target, Vec::from_iter(fields).join(", "))
    }

    /// The value of a field such as `tls.minVersion`, if this policy sets it.
    pub fn get(&self, field: &str) -> Option<&Value> {
        self.spec.pointer(&format!("/{}", field.replace('.', "/"))).filter(|_| self.fault.is_none())
    }
}

/// The strongest first: by level, and then by age.
pub fn reaching<'a>(world: &'a World, kind: Kind, levels: &[Level]) -> Vec<Policy<'a>> {
    let mut found = Vec::<Policy>::new();
    for (distance, (target, sections)) in levels.iter().enumerate() {
        let mut candidates = Vec::from_iter(world.all_in(kind, &target.key.namespace));
        candidates.retain(|(id, _)| found.iter().all(|listed| listed.id != *id));
        candidates.sort_by_cached_key(|(id, object)| Seniority::of(id, object));
        for (id, object) in candidates {
            let named = references::of(id, object).into_iter().find(|to| {
                to.field.starts_with("spec.targetRefs")
                    && to.target().as_ref() == Some(*target)
                    && to
                        .section
                        .as_deref()
                        .map_or(sections.is_empty(), |it| sections.contains(&it))
            });
            let Some(named) = named else { continue };
            let mut spec = object.spec_as_json();
            spec["targetRefs"] = Value::Null;
            let section = named.section.map_or(String::new(), |name| format!(" section {name}"));
            let (target, fault) = (format!("{target}{section}"), refusal(world, id));
            found.push(Policy { id, distance, spec: without_blanks(spec), fault, target });
        }
    }
    found
}

/// Why a policy of ours is not accepted.
fn refusal<'a>(world: &'a World, id: &ObjectId) -> Option<&'a str> {
    let Body::Own { fault: Some(fault), ancestors, .. } = &world.translation.verdicts.get(id)?.body
    else {
        return None;
    };
    // One that only lacks a collector sets its other fields.
    let mut conditions = ancestors.iter().flat_map(|ancestor| &ancestor.outcome.conditions);
    (!conditions.any(|it| it.r#type == "Accepted" && it.status)).then_some(&fault.message)
}

/// Our types for Gateway API serialise the fields that are unset too.
pub fn without_blanks(value: Value) -> Value {
    let is_blank = |value: &Value| value.is_null() || value.as_array().is_some_and(Vec::is_empty);
    match value {
        Value::Array(items) => items.into_iter().map(without_blanks).collect(),
        Value::Object(fields) => {
            let set = fields.into_iter().filter(|(_, value)| !is_blank(value));
            set.map(|(name, value)| (name, without_blanks(value))).collect()
        }
        scalar => scalar,
    }
}
