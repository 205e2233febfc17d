//! Finds what Envoy refuses, and keeps it from that proxy until it changes.
//!
//! This is per stream, so a proxy with a fault of its own, such as a port in use or an older
//! Envoy, costs the others nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use tokio::time::Instant;

use crate::ir::{Name, PartId};
use crate::xds::Options;
use crate::xds::encode::{Element, ResourceIr};
use crate::xds::resource::{Resource, Type};

#[derive(Default)]
pub struct Quarantine {
    /// By the fingerprint of an element, or the version of a whole resource.
    nacks: BTreeMap<u64, Nack>,
}

struct Nack {
    parts: Vec<PartId>,
    message: Arc<str>,
    since: Instant,
    is_whole_listener: bool,
    /// The resources that contain it. With none left, it is forgotten.
    found_in: BTreeSet<(Type, Name)>,
}

impl Quarantine {
    pub fn report(&self) -> impl Iterator<Item = (PartId, Arc<str>)> {
        (self.nacks.values())
            .flat_map(|nack| nack.parts.iter().map(|part| (*part, nack.message.clone())))
    }

    /// What to send in place of `resource`: itself, a version that fails closed, or nothing.
    pub fn screen(
        &mut self,
        kind: Type,
        name: &Name,
        mut resource: Arc<Resource>,
        options: &Options,
    ) -> Option<Arc<Resource>> {
        if self.nacks.is_empty() {
            return Some(resource);
        }
        let mut hits = BTreeSet::new();
        let mut is_refused = |fingerprint| {
            let refused = self.nacks.contains_key(&fingerprint);
            hits.extend(refused.then_some(fingerprint));
            refused
        };
        let cleaned = resource.ir.without(&mut is_refused);
        if cleaned != resource.ir {
            resource = cleaned.encode(name, options);
        }
        let allowed = if is_refused(resource.version) {
            let closed = resource.ir.closed().map(|ir| ir.encode(name, options));
            closed.filter(|closed| !is_refused(closed.version))
        } else {
            Some(resource)
        };
        self.set_found_in(kind, name, &hits);
        allowed
    }

    pub fn forget(&mut self, kind: Type, name: &Name) {
        self.set_found_in(kind, name, &BTreeSet::new());
    }

    fn set_found_in(&mut self, kind: Type, name: &Name, hits: &BTreeSet<u64>) {
        self.nacks.retain(|fingerprint, nack| {
            match hits.contains(fingerprint) {
                true => nack.found_in.insert((kind, name.clone())),
                false => nack.found_in.remove(&(kind, name.clone())),
            };
            !nack.found_in.is_empty()
        });
    }

    pub fn has_listeners(&self) -> bool {
        self.nacks.values().any(|nack| nack.is_whole_listener)
    }

    /// Lets listeners that were refused as a whole be tried again, and names them.
    pub fn release_listeners(&mut self, is_due: impl Fn(Instant) -> bool) -> Vec<Name> {
        (self.nacks.extract_if(.., |_, r| r.is_whole_listener && is_due(r.since)))
            .flat_map(|(_, nack)| nack.found_in)
            .map(|(_, name)| name)
            .collect()
    }
}

/// A search by halves for the elements at fault in one resource. Each half is tried in a probe
/// resource that no traffic reaches, while the proxy goes on serving what it had.
pub struct Diagnosis {
    kind: Type,
    name: Name,
    resource: Arc<Resource>,
    message: Arc<str>,
    /// The last is the one being tried.
    suspects: Vec<Vec<Element>>,
    found_culprit: bool,
}

impl Diagnosis {
    pub fn new(
        kind: Type,
        name: Name,
        resource: Arc<Resource>,
        message: Arc<str>,
        can_probe: bool,
    ) -> Self {
        let suspects = can_probe.then(|| resource.ir.elements()).into_iter().collect();
        Self { kind, name, resource, message, suspects, found_culprit: false }
    }

    pub fn next_probe(&mut self, quarantine: &Quarantine) -> Option<ResourceIr> {
        while let Some(suspects) = self.suspects.last_mut() {
            let before = suspects.len();
            suspects.retain(|element| !quarantine.nacks.contains_key(&element.fingerprint));
            self.found_culprit |= suspects.len() < before;
            if !suspects.is_empty() {
                return Some(self.resource.ir.only(suspects));
            }
            self.suspects.pop();
        }
        None
    }

    /// Takes the proxy's answer to the last probe.
    pub fn learn(
        &mut self,
        error_detail: Option<Arc<str>>,
        quarantine: &mut Quarantine,
        now: Instant,
    ) {
        let (Some(tried), Some(message)) = (self.suspects.pop(), error_detail) else { return };
        if let [element] = tried[..] {
            self.found_culprit = true;
            quarantine
                .nacks
                .insert(element.fingerprint, self.nack(vec![element.part], message, now));
        } else {
            self.suspects.extend(tried.chunks(tried.len().div_ceil(2)).map(<[_]>::to_vec));
        }
    }

    /// Blames the whole resource if no element was refused alone. Returns its name.
    pub fn conclude(self, quarantine: &mut Quarantine, now: Instant) -> Name {
        if !self.found_culprit {
            let parts = self.resource.ir.parts(&self.name);
            let nack = Nack {
                is_whole_listener: self.kind == Type::Listener,
                ..self.nack(parts, self.message.clone(), now)
            };
            quarantine.nacks.insert(self.resource.version, nack);
        }
        self.name
    }

    fn nack(&self, parts: Vec<PartId>, message: Arc<str>, since: Instant) -> Nack {
        let found_in = BTreeSet::from([(self.kind, self.name.clone())]);
        Nack { parts, message, since, is_whole_listener: false, found_in }
    }
}
