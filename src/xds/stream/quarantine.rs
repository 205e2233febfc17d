//! Finds what Envoy refuses, and keeps it from that proxy until it changes.
//!
//! This is per stream, so a proxy with a fault of its own, such as a port in use or an older
//! Envoy, costs the others nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use tokio::time::Instant;

use crate::ir::{Name, PartId};
use crate::xds::Options;
use crate::xds::encode::{Piece, Source};
use crate::xds::resource::{Resource, Type};

#[derive(Default)]
pub struct Quarantine {
    /// By the fingerprint of a piece, or the version of a whole resource.
    refusals: BTreeMap<u64, Refusal>,
}

struct Refusal {
    parts: Vec<PartId>,
    message: Arc<str>,
    since: Instant,
    is_whole_listener: bool,
    /// The resources that contain it. With none left, it is forgotten.
    found_in: BTreeSet<(Type, Name)>,
}

impl Quarantine {
    pub fn report(&self) -> impl Iterator<Item = (PartId, Arc<str>)> {
        (self.refusals.values())
            .flat_map(|refusal| refusal.parts.iter().map(|part| (*part, refusal.message.clone())))
    }

    /// What to send in place of `resource`: itself, a version that fails closed, or nothing.
    pub fn screen(
        &mut self,
        kind: Type,
        name: &Name,
        mut resource: Arc<Resource>,
        options: &Options,
    ) -> Option<Arc<Resource>> {
        if self.refusals.is_empty() {
            return Some(resource);
        }
        let mut hits = BTreeSet::new();
        let mut is_refused = |fingerprint| {
            let refused = self.refusals.contains_key(&fingerprint);
            hits.extend(refused.then_some(fingerprint));
            refused
        };
        let cleaned = resource.source.without(&mut is_refused);
        if cleaned != resource.source {
            resource = cleaned.encode(name, options);
        }
        let allowed = if is_refused(resource.version) {
            let closed = resource.source.closed().map(|source| source.encode(name, options));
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
        self.refusals.retain(|fingerprint, refusal| {
            match hits.contains(fingerprint) {
                true => refusal.found_in.insert((kind, name.clone())),
                false => refusal.found_in.remove(&(kind, name.clone())),
            };
            !refusal.found_in.is_empty()
        });
    }

    pub fn has_listeners(&self) -> bool {
        self.refusals.values().any(|refusal| refusal.is_whole_listener)
    }

    /// Lets listeners that were refused as a whole be tried again, and names them.
    pub fn release_listeners(&mut self, is_due: impl Fn(Instant) -> bool) -> Vec<Name> {
        (self.refusals.extract_if(.., |_, r| r.is_whole_listener && is_due(r.since)))
            .flat_map(|(_, refusal)| refusal.found_in)
            .map(|(_, name)| name)
            .collect()
    }
}

/// A search by halves for the pieces at fault in one resource. Each half is tried in a probe
/// resource that no traffic reaches, while the proxy goes on serving what it had.
pub struct Diagnosis {
    kind: Type,
    name: Name,
    resource: Arc<Resource>,
    message: Arc<str>,
    /// The last is the one being tried.
    suspects: Vec<Vec<Piece>>,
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
        let suspects = can_probe.then(|| resource.source.pieces()).into_iter().collect();
        Self { kind, name, resource, message, suspects, found_culprit: false }
    }

    pub fn next_probe(&mut self, quarantine: &Quarantine) -> Option<Source> {
        while let Some(suspects) = self.suspects.last_mut() {
            let before = suspects.len();
            suspects.retain(|piece| !quarantine.refusals.contains_key(&piece.fingerprint));
            self.found_culprit |= suspects.len() < before;
            if !suspects.is_empty() {
                return Some(self.resource.source.only(suspects));
            }
            self.suspects.pop();
        }
        None
    }

    /// Takes the proxy's answer to the last probe.
    pub fn learn(&mut self, refusal: Option<Arc<str>>, quarantine: &mut Quarantine, now: Instant) {
        let (Some(tried), Some(message)) = (self.suspects.pop(), refusal) else { return };
        if let [piece] = tried[..] {
            self.found_culprit = true;
            quarantine
                .refusals
                .insert(piece.fingerprint, self.refusal(vec![piece.part], message, now));
        } else {
            self.suspects.extend(tried.chunks(tried.len().div_ceil(2)).map(<[_]>::to_vec));
        }
    }

    /// Blames the whole resource if no piece was refused alone. Returns its name.
    pub fn conclude(self, quarantine: &mut Quarantine, now: Instant) -> Name {
        if !self.found_culprit {
            let parts = self.resource.source.parts(&self.name);
            let refusal = Refusal {
                is_whole_listener: self.kind == Type::Listener,
                ..self.refusal(parts, self.message.clone(), now)
            };
            quarantine.refusals.insert(self.resource.version, refusal);
        }
        self.name
    }

    fn refusal(&self, parts: Vec<PartId>, message: Arc<str>, since: Instant) -> Refusal {
        let found_in = BTreeSet::from([(self.kind, self.name.clone())]);
        Refusal { parts, message, since, is_whole_listener: false, found_in }
    }
}
