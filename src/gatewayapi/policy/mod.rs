//! What every kind of policy shares: attaching to targets, precedence, and ancestor status.
//!
//! ```text
//! the kind's own job: attach ─▶ whoever builds a target: Contenders, record ─▶ judge
//! ```

pub mod backend_tls;

use std::{collections::BTreeMap, sync::Arc};

use super::engine::{Cx, tables};
use super::fault::{Fault, INVALID, SPEC, accepted, resolved_refs};
use super::reference::{gateway_ref, not_found};
use super::verdict::{Body, Outcome, ParentVerdict, Verdict};
use super::{output, seniority::Seniority};
use crate::api::{Key, Kind, Object, ObjectId, reference::TargetRef};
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
    cx.emit::<Evaluations>(policy.id, evaluation);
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

    /// Those that name this section, or with `None` the whole target; the oldest first.
    pub fn naming(&self, section: Option<&str>) -> impl Iterator<Item = &'a ObjectId> {
        let names = move |named: &Option<String>| named.as_deref() == section;
        let policies = self.policies.iter().filter(move |(_, all)| all.iter().any(names));
        policies.map(|(seniority, _)| &seniority.id)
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
                effects.push((oldest.clone(), Effect::Idle(at.fault("Overridden", problem))));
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
            let fault = SPEC.key("targetRefs").fault("TargetNotFound", problem);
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

/// A policy that touches no Gateway of ours gets no verdict.
pub fn judge(cx: &Cx, id: &ObjectId, object: &Arc<Object>) {
    let effects = cx.all::<Effects, _>(id, |row| row);
    let Some(evaluation) = cx.get::<Evaluations>(id).filter(|_| !effects.is_empty()) else {
        return;
    };
    let ancestors = effects.chunk_by(|a, b| a.0 == b.0).take(MAX_ANCESTORS).map(|effects| {
        let (gateway, mut parts) = (&effects[0].0, Vec::new());
        let (mut refusal, mut idle) = (evaluation.refusal.as_ref(), None);
        for (_, effect) in effects {
            match effect {
                Effect::Applied(some) => parts.extend(some),
                Effect::Idle(fault) => idle = idle.or(Some(fault)),
                Effect::Rejected(fault) => refusal = refusal.or(Some(fault)),
            }
        }
        let unresolved = evaluation.unresolved.as_ref();
        let conditions = vec![accepted(refusal), resolved_refs(unresolved)];
        let outcome = match (refusal.or(unresolved), idle.filter(|_| parts.is_empty())) {
            (Some(fault), _) => Outcome { conditions, serving: fault.not_serving(INVALID) },
            (_, Some(idle)) => Outcome { conditions, serving: idle.not_serving(idle.reason) },
            _ => output::served(cx, gateway, (id, &object.meta, ()), conditions, parts),
        };
        ParentVerdict { parent: gateway_ref(gateway), outcome }
    });
    let body = Body::Policy { ancestors: ancestors.collect() };
    cx.emit::<output::Verdicts>(id.clone(), Arc::new(Verdict { meta: object.meta.clone(), body }));
}
