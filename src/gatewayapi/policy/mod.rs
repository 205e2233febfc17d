//! What every kind of policy shares: attaching to targets, precedence, and ancestor status.
//!
//! ```text
//! the kind's own job: attach ─▶ whoever builds a target: Contenders, record ─▶ judge
//! ```

pub mod backend_config;
pub mod backend_tls;
pub mod extension;
mod fields;
pub mod listener;
mod merge;
mod protection;
mod targets;
pub mod traffic;

use std::{collections::BTreeMap, sync::Arc};

use self::merge::Merge;
use super::engine::{Cx, tables};
use super::fault::{Fault, INVALID, SPEC, UNSUPPORTED_VALUE, accepted, resolved_refs};
use super::reference::{Reference, gateway_ref, not_found};
use super::verdict::{Body, Outcome, ParentVerdict, TARGET_NOT_FOUND, Targets, Verdict};
use super::{output, remote::PENDING, seniority::Seniority};
use crate::api::policy::{Target, traffic::TrafficPolicy};
use crate::api::policy::{backend_config::BackendConfigPolicy, listener::ListenerPolicy};
use crate::api::{
    Key, Kind, Object, ObjectId, SpecType,
    reference::{LocalRef, TargetRef},
};
use crate::ir::PartId;

/// The most that a status may list.
pub const MAX_ANCESTORS: usize = 16;

tables! {
    /// By kind of policy and target.
    Attached: (Kind, ObjectId) => Attachment;
    Evaluations: ObjectId => Evaluation;
    /// Many routes may report the same effect; a job for each key passes it on once.
    pub Reports: (ObjectId, Key, Effect) => ();
    Effects: ObjectId => (Key, Effect);
}

/// A policy, and the sections that it names of one target. `None` is the whole target.
type Attachment = (Seniority, Vec<Option<String>>);

/// What is wrong with a policy by itself.
#[derive(Default, PartialEq)]
pub struct Evaluation {
    pub refusal: Option<Fault>,
    pub unresolved: Option<Fault>,
}

/// What became of a policy at one target on one Gateway.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Effect {
    /// It is carried out by these parts of the config.
    Applied(Vec<PartId>),
    /// It is attached there, but does nothing.
    Idle(Fault),
    /// It applies, but some of it loses to something stronger.
    Overridden(Fault),
    Rejected(Fault),
}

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

/// For a policy, or an object that is reported on as policies are.
pub fn evaluate(cx: &Cx, id: &ObjectId, evaluation: Evaluation) {
    cx.emit::<Evaluations>(id.clone(), evaluation);
}

pub fn decoded<T: SpecType>(object: &Object) -> Result<&T, Fault> {
    object.spec().map_err(|defect| Fault::undecodable(INVALID, defect))
}

/// Policies say `Invalid` where routes say `UnsupportedValue`.
pub fn as_refusal(fault: &Fault) -> Fault {
    fault.because(if fault.reason == UNSUPPORTED_VALUE { INVALID } else { fault.reason })
}

/// Attaches a policy of ours. A target of the wrong kind is refused, and the rest still count.
fn attach_own(
    cx: &Cx,
    id: &ObjectId,
    object: &Object,
    refusal: Option<Fault>,
    unresolved: Option<Fault>,
) {
    let kinds = id.kind.targets();
    let targets: Option<&[Target]> = match id.kind {
        Kind::TrafficPolicy => object.addressing::<TrafficPolicy>().map(|it| &*it.target_refs),
        Kind::ListenerPolicy => object.addressing::<ListenerPolicy>().map(|it| &*it.target_refs),
        _ => object.addressing::<BackendConfigPolicy>().map(|it| &*it.target_refs),
    };
    let targets = targets.unwrap_or_default();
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

pub fn refuse_object(cx: &Cx, id: &ObjectId, _: &Arc<Object>) {
    evaluate(cx, id, Evaluation { refusal: Some(Fault::internal()), unresolved: None });
}

/// The policies of one kind on one target.
pub struct Contenders<'a> {
    target: ObjectId,
    /// The oldest first.
    policies: Vec<&'a Attachment>,
}

impl<'a> Contenders<'a> {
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
                fault.message += ". Until then, the whole route is protected";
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

/// Makes `gateway` an ancestor of `policy`.
pub fn record(cx: &Cx, gateway: &Key, policy: &ObjectId, effect: &Effect) {
    cx.emit::<Reports>((policy.clone(), gateway.clone(), effect.clone()), ());
}

pub fn collect(cx: &Cx, (policy, gateway, effect): &(ObjectId, Key, Effect)) {
    cx.emit::<Effects>(policy.clone(), (gateway.clone(), effect.clone()));
}

/// Another API's policy gets a verdict only if it touches a Gateway of ours.
pub fn judge(cx: &Cx, id: &ObjectId, object: &Arc<Object>) {
    let Some(evaluation) = cx.get::<Evaluations>(id) else { return };
    let effects = cx.all::<Effects, _>(id, |row| row);
    let is_ours = id.kind.info().group == crate::api::OUR_GROUP;
    let targets = targets::find(cx, id, object, &effects);
    // Another API's policy has no conditions of its own, so its ancestors must say it.
    let missing = match &targets {
        Targets::Missing(message) if !is_ours => Some(Fault::new(TARGET_NOT_FOUND, message)),
        _ => None,
    };
    let by_gateway = effects.chunk_by(|a, b| a.0 == b.0).take(MAX_ANCESTORS);
    let ancestors: Vec<_> = by_gateway
        .map(|effects| ancestor(cx, id, object, evaluation, missing.as_ref(), effects))
        .collect();
    let body = if is_ours {
        let fault = evaluation.refusal.as_ref().or(evaluation.unresolved.as_ref());
        Body::Own { fault: fault.map(|fault| accepted(Some(fault))), ancestors, targets }
    } else if ancestors.is_empty() {
        return;
    } else {
        Body::Policy { ancestors }
    };
    cx.emit::<output::Verdicts>(id.clone(), Arc::new(Verdict { meta: object.meta.clone(), body }));
}

/// `effects` are all on one Gateway.
fn ancestor(
    cx: &Cx,
    id: &ObjectId,
    object: &Object,
    evaluation: &Evaluation,
    missing_target: Option<&Fault>,
    effects: &[&(Key, Effect)],
) -> ParentVerdict {
    let (gateway, mut parts, mut overrides) = (&effects[0].0, Vec::new(), Vec::new());
    let (mut refusal, mut idle) = (evaluation.refusal.as_ref(), None);
    for (_, effect) in effects {
        match effect {
            Effect::Applied(some) => parts.extend(some),
            Effect::Idle(fault) => idle = idle.or(Some(fault)),
            Effect::Overridden(fault) => overrides.push(fault),
            Effect::Rejected(fault) => refusal = refusal.or(Some(fault)),
        }
    }
    let (refusal, unresolved) = (refusal.or(missing_target), evaluation.unresolved.as_ref());
    let mut conditions = vec![accepted(refusal), resolved_refs(unresolved)];
    conditions.extend(Fault::join(overrides).map(|fault| fault.condition("Overridden", true)));
    let outcome = match (refusal.or(unresolved), idle.filter(|_| parts.is_empty())) {
        (Some(fault), _) => {
            let reason = if fault.reason == PENDING { PENDING } else { INVALID };
            Outcome { conditions, serving: fault.not_serving(reason) }
        }
        (_, Some(idle)) => Outcome { conditions, serving: idle.not_serving(idle.reason) },
        _ => output::served(cx, gateway, (id, &object.meta, ()), conditions, parts),
    };
    ParentVerdict { parent: gateway_ref(gateway), outcome }
}
