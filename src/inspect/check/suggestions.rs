//! What a reference that leads nowhere was probably meant to say.

use std::collections::BTreeSet;

use super::Finding;
use crate::api::references::Reference;
use crate::api::{Key, Kind, ObjectId, core::Service, route::Route};
use crate::inspect::{World, sections};
use crate::provider::file::ASSUMED_CLASS;
use crate::spelling::closest;

struct Suggestion {
    /// The field of the reference that is wrong.
    part: &'static str,
    problem: String,
    meant: String,
}

/// Adds each suggestion to the finding on its field. Where the controller is silent, as it is on
/// one of several parents, the suggestion is a warning of its own.
pub fn add(
    world: &World,
    unread: &BTreeSet<ObjectId>,
    id: &ObjectId,
    references: &[Reference],
    findings: &mut Vec<Finding>,
) {
    let reported = findings.len();
    let mut fields = Vec::new();
    for reference in references {
        let Some(Suggestion { part, problem, meant }) = suggest(world, unread, reference) else {
            continue;
        };
        let field = format!("{}{part}", reference.field);
        match findings[..reported].iter().position(|finding| finding.concerns(&reference.field)) {
            Some(index) => {
                findings[index].message += &format!("; did you mean {meant}?");
                fields.push((index, field));
            }
            None => {
                let message = format!("{field}: {problem}; did you mean {meant}?");
                findings.push(Finding::warning(id, &field, message));
            }
        }
    }
    for (index, field) in fields.into_iter().rev() {
        findings[index].field = Some(field);
    }
}

fn suggest(
    world: &World,
    unread: &BTreeSet<ObjectId>,
    reference: &Reference,
) -> Option<Suggestion> {
    let Some(target) = reference.target() else { return of_kind(reference) };
    if !world.snapshot.contains_key(&target) {
        return of_name(world, unread, &target);
    }
    let (section, known) = (reference.section.as_deref()?, section_names(world, &target));
    let meant = closest(section, known.iter().copied()).filter(|_| !known.contains(&section))?;
    let problem = format!("{target} has no section {section:?}");
    Some(Suggestion { part: ".sectionName", problem, meant: meant.to_owned() })
}

fn of_kind(Reference { group, kind, .. }: &Reference) -> Option<Suggestion> {
    let kinds = || Kind::ALL.iter().map(|kind| kind.info());
    let problem = format!("group {group:?} has no {kind}");
    if let Some(known) = kinds().find(|known| known.kind == kind) {
        // A group with a dot may be another project's, which has a kind of the same name.
        let is_typo = !group.contains('.') || closest(group, [known.group]).is_some();
        return is_typo.then(|| Suggestion {
            part: ".group",
            problem,
            meant: format!("group {:?}", known.group),
        });
    }
    let siblings = kinds().filter(|known| known.group == group).map(|known| known.kind);
    Some(Suggestion { part: ".kind", problem, meant: closest(kind, siblings)?.to_owned() })
}

fn of_name(world: &World, unread: &BTreeSet<ObjectId>, target: &ObjectId) -> Option<Suggestion> {
    let ids = world.all(target.kind).map(|(id, _)| id).chain(unread);
    let keys = Vec::from_iter(ids.filter(|id| id.kind == target.kind).map(|id| &id.key));
    let Key { namespace, name } = &target.key;
    let problem = format!("{target} does not exist");
    if target.kind == Kind::GatewayClass {
        let classes = keys.iter().map(|key| &*key.name).chain([ASSUMED_CLASS]);
        let meant = closest(name, classes).filter(|meant| *meant != &**name)?;
        return Some(Suggestion { part: "", problem, meant: meant.to_owned() });
    }
    let neighbours = keys.iter().filter(|key| key.namespace == *namespace);
    if let Some(meant) = closest(name, neighbours.map(|key| &*key.name)) {
        return Some(Suggestion { part: ".name", problem, meant: meant.to_owned() });
    }
    let homes =
        Vec::from_iter(keys.iter().filter(|key| key.name == *name).map(|key| &*key.namespace));
    let home = if let [only] = homes[..] { only } else { closest(namespace, homes)? };
    Some(Suggestion { part: ".namespace", problem, meant: format!("the one in namespace {home}") })
}

fn section_names<'a>(world: &'a World, target: &ObjectId) -> Vec<&'a str> {
    let listeners = sections::of_owner(world, target).into_iter().map(|it| it.spec.name.as_str());
    let rules = world.spec::<Route>(target).into_iter().flat_map(|it| it.rules.iter().flatten());
    let ports = world.spec::<Service>(target).into_iter().flat_map(|service| &service.ports);
    let others = rules.filter_map(|rule| rule.name.as_deref()).chain(ports.map(|port| &*port.name));
    listeners.chain(others).collect()
}
