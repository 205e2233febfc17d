//! What the API server or the controller would refuse, and what looks like a mistake.

mod files;
mod ingress;
mod suggestions;
mod unmatchable;
mod warnings;

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

pub use self::files::check_files;
use super::{BadCondition, World, bad_conditions};
use crate::api::ObjectId;
use crate::gatewayapi::verdict::Problem;
use crate::provider::file::Origin;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Refuser {
    ApiServer,
    Controller,
}

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Finding {
    /// Only files have one.
    pub origin: Option<Origin>,
    pub object: Option<ObjectId>,
    /// Such as `spec.rules[0].name`.
    pub field: Option<String>,
    /// `None` is a warning.
    pub refused_by: Option<Refuser>,
    /// It is right for Gateway API v1.6 but not for v1.7, so it is said but fails nothing.
    pub is_note: bool,
    /// It begins with the object.
    pub message: String,
}

impl Finding {
    fn warning(id: &ObjectId, field: &str, message: impl std::fmt::Display) -> Self {
        Self {
            object: Some(id.clone()),
            field: Some(field.to_owned()).filter(|field| !field.is_empty()),
            message: format!("{id}: {message}"),
            ..Self::default()
        }
    }

    fn error(by: Refuser, id: &ObjectId, field: &str, message: impl std::fmt::Display) -> Self {
        Self { refused_by: Some(by), ..Self::warning(id, field, message) }
    }

    /// Whether it is about this field, one inside it or one around it.
    fn concerns(&self, field: &str) -> bool {
        let holds = |outer: &str, inner: &str| {
            inner
                .strip_prefix(outer)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
        };
        self.field.as_ref().is_some_and(|own| holds(own, field) || holds(field, own))
    }
}

/// The findings on objects that a cluster holds. `unread` names those that the snapshot lacks.
pub fn check(world: &World, unread: &BTreeSet<ObjectId>, now: jiff::Timestamp) -> Vec<Finding> {
    let faults =
        world.translation.verdicts.keys().map(|id| (id, bad_conditions(&world.status(id))));
    let faults = BTreeMap::from_iter(faults);
    // Nothing is looked up, so what waits for a lookup is no fault, nor is what waits for that.
    let waiting = faults.iter().filter(|(_, all)| all.iter().any(is_pending));
    let waiting = BTreeSet::from_iter(waiting.map(|(id, _)| *id));
    let mut findings = BTreeSet::from_iter(ingress::findings(world));
    let is_written = |id: &ObjectId| !id.is_made() && world.ingress_verdict(id).is_none();
    for (id, object) in world.snapshot.iter().filter(|(id, _)| is_written(id)) {
        let faults = faults.get(id).into_iter().flatten().filter(|it| !is_pending(it));
        // A default or wildcard certificate overlaps on purpose, and nothing is refused for it.
        let faults = faults.filter(|it| it.reason != "OverlappingHostnames");
        let mut own =
            Vec::from_iter(faults.flat_map(|condition| refusals(world, id, condition, &waiting)));
        drop_summary(&mut own);
        let references = crate::api::references::of(id, object);
        own.extend(warnings::unattached(world, id, &references));
        own.extend(warnings::unassignable(world, id));
        suggestions::add(world, unread, id, &references, &mut own);
        findings.extend(own);
    }
    for (_, proxy) in world.proxies() {
        findings.extend(warnings::shadowed(proxy).chain(warnings::expiring(proxy, now)));
        findings.extend(unmatchable::findings(proxy));
    }
    let reworded = findings.into_iter().filter_map(|finding| ingress::reword(world, finding));
    Vec::from_iter(BTreeSet::from_iter(reworded))
}

/// A Gateway's conditions also say that some listener has a fault.
fn drop_summary(findings: &mut Vec<Finding>) {
    let is_summary = |finding: &Finding| finding.field.as_deref() == Some("spec.listeners");
    if !findings.iter().all(is_summary) {
        findings.retain(|finding| !is_summary(finding));
    }
}

fn is_pending(condition: &BadCondition) -> bool {
    condition.reason == "Pending"
}

fn refusals(
    world: &World,
    id: &ObjectId,
    condition: &BadCondition,
    waiting: &BTreeSet<&ObjectId>,
) -> Vec<Finding> {
    let message = world.message(id, &condition.message);
    let mut problems = message.problems();
    problems.retain(|problem| problem.cause.is_none_or(|cause| !waiting.contains(cause)));
    let refusal = |Problem { text, field, .. }| {
        let condition = BadCondition { message: text.to_owned(), ..condition.clone() };
        Finding::error(Refuser::Controller, id, field.unwrap_or_default(), condition)
    };
    problems.into_iter().map(refusal).collect()
}
