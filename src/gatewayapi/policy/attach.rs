//! Attaches a policy to its targets, and lists a target's policies in order of precedence.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::targets;
use crate::api::policy::Target;
use crate::api::reference::{LocalRef, TargetRef};
use crate::api::{Key, Kind, Object, ObjectId};
use crate::gatewayapi::engine::{Cx, tables};
use crate::gatewayapi::report::effect::{Effect, Evaluation, as_refusal, evaluate, record};
use crate::gatewayapi::report::fault::{Fault, INVALID};
use crate::gatewayapi::report::field::SPEC;
use crate::gatewayapi::report::trace;
use crate::gatewayapi::report::verdict::TARGET_NOT_FOUND;
use crate::gatewayapi::resolve::reference::{Reference, not_found};
use crate::gatewayapi::resolve::seniority::Seniority;

tables! {
    /// The policies on each target, by their kind.
    Attached: (Kind, ObjectId) => Attachment;
}

/// A policy, and the sections that it names of one target. `None` is the whole target.
type Attachment = (Seniority, Vec<Option<String>>);

/// Attaches a policy, valid or not: a broken one must still close what it was meant to protect.
pub fn attach(cx: &Cx, policy: Seniority, targets: &[TargetRef], evaluation: Evaluation) {
    let mut sections = BTreeMap::<_, Vec<_>>::new();
    for target in targets {
        let Some(kind) = Kind::find(&target.group, &target.kind) else { continue };
        let key = Key::new(policy.id.key.namespace.clone(), target.name.as_str());
        let section = target.section_name.clone().filter(|name| !name.is_empty());
        sections.entry(ObjectId { kind, key }).or_default().push(section);
    }
    for (target, sections) in sections {
        cx.emit::<Attached>((policy.id.kind, target), (policy.clone(), sections));
    }
    evaluate(cx, &policy.id, evaluation);
}

/// Attaches a policy of ours. A target of the wrong kind is refused, and the rest still count.
pub fn attach_own(
    cx: &Cx,
    id: &ObjectId,
    object: &Object,
    refusal: Option<Fault>,
    unresolved: Option<Fault>,
) {
    let kinds = id.kind.targets();
    let targets = &object.targets(id.kind)[..];
    let mut refusal = refusal.or(SPEC.key("targetRefs").listed(targets, 16).err());
    let mut accepted = Vec::new();
    for (at, target) in SPEC.each("targetRefs", targets) {
        let Target { group, kind, name, section_name, optional: _ } = target.clone();
        if Kind::find(&group, &kind).is_some_and(|kind| kinds.contains(&kind)) {
            if !targets::awaits_listener(cx, id, target) {
                accepted.push(TargetRef { group, kind, name, section_name });
            }
        } else {
            // A slip in the group or the case must not leave the target open.
            if let Some(meant) = kinds.iter().find(|meant| meant.is_meant_by(&group, &kind)) {
                let (group, kind) = (meant.info().group.to_owned(), meant.to_string());
                accepted.push(TargetRef { group, kind, name: name.clone(), section_name });
            }
            let local = LocalRef { group, kind, name };
            refusal.get_or_insert(Reference::from(&local).wrong_kind(&at, kinds, INVALID));
        }
    }
    if refusal.is_none() {
        targets::index_extensions(cx, id, object);
    }
    let evaluation = Evaluation { refusal: refusal.as_ref().map(as_refusal), unresolved };
    attach(cx, Seniority::of(id, object), &accepted, evaluation);
}

/// After a panic in the job of a policy of ours.
pub fn refuse(cx: &Cx, id: &ObjectId, object: &Arc<Object>) {
    attach_own(cx, id, object, Some(Fault::internal()), None);
}

/// The policies of one kind on one target.
pub struct AttachedPolicies<'a> {
    target: ObjectId,
    /// The oldest first.
    policies: Vec<&'a Attachment>,
}

impl<'a> AttachedPolicies<'a> {
    pub fn on(cx: &Cx<'a>, kind: Kind, target: &ObjectId) -> Self {
        let key = (kind, target.clone());
        Self { policies: cx.all::<Attached, _>(&key, |(seniority, _)| seniority), target: key.1 }
    }

    pub fn is_empty(&self) -> bool {
        self.policies.is_empty()
    }

    /// For a kind that merges: those that name one of `sections`, then those for the whole target.
    pub fn applying_to<'s>(
        &self,
        sections: impl IntoIterator<Item = &'s str>,
    ) -> impl Iterator<Item = &'a ObjectId> {
        let sections = Vec::from_iter(sections);
        let is_named =
            |name: &Option<String>| name.as_deref().is_some_and(|name| sections.contains(&name));
        let (named, others): (Vec<_>, Vec<_>) =
            self.policies.iter().copied().partition(|(_, all)| all.iter().any(is_named));
        let whole = others.into_iter().filter(|(_, all)| all.contains(&None));
        named.into_iter().chain(whole).map(|(seniority, _)| &seniority.id)
    }

    /// The same, each with the section by which it applies, for the trace.
    pub fn traced(&self, sections: &[&str]) -> Vec<trace::Attachment> {
        let attachment = |policy: &ObjectId| {
            let is_named = |name: &&&str| self.naming(Some(name)).any(|id| id == policy);
            let section = sections.iter().find(is_named).map(ToString::to_string);
            trace::Attachment { policy: policy.clone(), target: self.target.clone(), section }
        };
        self.applying_to(sections.iter().copied()).map(attachment).collect()
    }

    /// Makes `gateway` an ancestor of each, even one that nothing is under yet.
    pub fn acknowledge(&self, cx: &Cx, gateway: &Key, has_section: impl Fn(&str) -> bool) {
        for (policy, _) in &self.policies {
            record(cx, gateway, &policy.id, &Effect::Applied(Vec::new()));
        }
        for (policy, mut effect) in self.astray(|section| section.is_none_or(&has_section)) {
            if let Effect::Rejected(fault) = &mut effect
                && self.target.kind.is_route()
                && cx.object(&policy).is_some_and(|object| targets::protects(policy.kind, object))
            {
                *fault = fault.followed_by(". Until then, the whole route is protected");
            }
            record(cx, gateway, &policy, &effect);
        }
    }

    /// Those that name this section, or with `None` the whole target; the oldest first.
    pub fn naming(&self, section: Option<&str>) -> impl Iterator<Item = &'a ObjectId> {
        let names = move |named: &Option<String>| named.as_deref() == section;
        let policies = self.policies.iter().filter(move |(_, all)| all.iter().any(names));
        policies.map(|(seniority, _)| &seniority.id)
    }

    /// Those that name a section for which `exists` is false; the oldest first.
    pub fn naming_missing(
        &self,
        exists: impl Fn(&str) -> bool,
    ) -> impl Iterator<Item = &'a ObjectId> {
        let policies = self.policies.iter();
        let astray =
            policies.filter(move |(_, all)| !all.iter().flatten().all(|name| exists(name)));
        astray.map(|(seniority, _)| &seniority.id)
    }

    /// For a kind that does not merge: the one policy that applies to a section. The effects on
    /// all the others are added to `effects`.
    pub fn winner(
        &self,
        section: &str,
        effects: &mut Vec<(ObjectId, Effect)>,
    ) -> Option<&'a ObjectId> {
        let (at, target) = (SPEC.key("targetRefs"), &self.target);
        let mut winner = None;
        for level in [Some(section), None] {
            let mut policies = self.naming(level);
            let Some(oldest) = policies.next() else { continue };
            let problem = format!("{oldest} has precedence on {target}; keep only one of them");
            let conflict = Effect::Rejected(at.fault("Conflicted", problem));
            effects.extend(policies.map(|policy| (policy.clone(), conflict.clone())));
            let winner = *winner.get_or_insert(oldest);
            if winner != oldest {
                let problem = format!("{winner} names the section of {target} that is in use");
                effects.push((oldest.clone(), Effect::Overridden(at.fault("Overridden", problem))));
            }
        }
        winner
    }

    /// The effects on policies that name something for which `exists` is false.
    pub fn astray(&self, exists: impl Fn(Option<&str>) -> bool) -> Vec<(ObjectId, Effect)> {
        let astray = |(policy, sections): &&Attachment| {
            let problem = match sections.iter().find(|section| !exists(section.as_deref()))? {
                Some(name) => format!("{} has no section {name:?}; correct the name", self.target),
                None => not_found(&self.target),
            };
            let fault = SPEC.key("targetRefs").fault(TARGET_NOT_FOUND, problem);
            Some((policy.id.clone(), Effect::Rejected(fault)))
        };
        self.policies.iter().filter_map(astray).collect()
    }
}
