//! What a proxy has, and is still to get, of one resource type.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, LazyLock};

use foldhash::{HashMap, HashSet};
use tokio::time::Instant;

use super::quarantine::Diagnosis;
use crate::ir::Name;
use crate::xds::encode::ResourceIr;
use crate::xds::resource::{Resource, Type};

/// Stands for a version that the proxy may hold but that we do not have.
pub static UNKNOWN: LazyLock<Arc<Resource>> =
    LazyLock::new(|| Resource::new(Vec::new(), ResourceIr::Opaque));

/// About what an entry of `SubscriptionState::resources` takes.
const ENTRY_BYTES: usize = 32;
/// The same for a name that is not in the config, which may get a resource of its own.
const UNKNOWN_ENTRY_BYTES: usize = 400;

/// Our side of a proxy's subscription to one resource type.
#[derive(Default)]
pub struct SubscriptionState {
    /// `None` until the proxy asks for this type.
    pub interest: Option<Interest>,
    /// A wildcard's first request is answered even if there is nothing to send.
    pub owes_response: bool,
    /// What was last sent under each name; `None` for a name that is only asked for.
    pub resources: HashMap<Name, Option<Arc<Resource>>>,
    /// Names to look at again, and whether to send them even if unchanged.
    pub pending: BTreeMap<Name, bool>,
    pub unacked: VecDeque<UnackedResponse>,
    /// Halves of refused responses, to send one at a time.
    pub retries: VecDeque<Vec<Name>>,
    pub diagnoses: VecDeque<Diagnosis>,
    pub warming: BTreeMap<Name, Warming>,
    /// What the proxy holds and the config no longer has, and since when it has been unused.
    pub leaving: BTreeMap<Name, Option<Instant>>,
    /// The names in `resources` that the proxy brought and the config lacked, and their length.
    unknown_names: HashSet<Name>,
    unknown_length: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Interest {
    Wildcard,
    ByName,
}

/// A response that the proxy has not answered.
pub struct UnackedResponse {
    pub nonce: u64,
    pub since: Instant,
    pub resources: Vec<Sent>,
    pub is_probe: bool,
}

pub struct Sent {
    pub name: Name,
    pub resource: Arc<Resource>,
    pub replaced: Option<Arc<Resource>>,
}

/// A resource that Envoy does not use until these dependencies have arrived.
pub struct Warming {
    pub since: Instant,
    pub dependencies: Vec<(Type, Name)>,
}

impl SubscriptionState {
    pub fn is_open(&self) -> bool {
        self.interest.is_some()
    }

    pub fn has_names(&self) -> bool {
        !self.resources.is_empty()
    }

    pub fn has_removals(&self) -> bool {
        !self.leaving.is_empty()
    }

    pub fn wants(&self, name: &Name) -> bool {
        self.interest == Some(Interest::Wildcard) || self.resources.contains_key(name)
    }

    pub fn get(&self, name: &Name) -> Option<&Arc<Resource>> {
        self.resources.get(name)?.as_ref()
    }

    pub fn held(&self) -> impl Iterator<Item = (&Name, &Arc<Resource>)> {
        (self.resources.iter())
            .filter_map(|(name, sent)| Some((name, sent.as_ref()?)))
            .filter(|(_, resource)| !Arc::ptr_eq(resource, &UNKNOWN))
    }

    /// Sends the resource if it differs from what the proxy holds.
    pub fn review(&mut self, name: &Name) {
        self.mark(name, false);
    }

    pub fn resend(&mut self, name: &Name) {
        self.mark(name, true);
    }

    fn mark(&mut self, name: &Name, force: bool) {
        if self.wants(name) {
            self.leaving.remove(name);
            *self.pending.entry(name.clone()).or_default() |= force;
        }
    }

    pub fn forget(&mut self, name: &str) {
        self.resources.remove(name);
        self.pending.remove(name);
        self.warming.remove(name);
        if self.unknown_names.remove(name) {
            self.unknown_length -= name.len();
            // The limit counts names, not capacity, so a large empty set must not stay.
            if self.unknown_names.len() < self.unknown_names.capacity() / 8 {
                self.unknown_names.shrink_to_fit();
            }
        }
    }

    pub fn note_unknown(&mut self, name: &Name) {
        if self.unknown_names.insert(name.clone()) {
            self.unknown_length += name.len();
        }
    }

    /// A name is held twice: by itself, and in the empty assignment that may answer it.
    pub fn unknown_name_bytes(&self) -> usize {
        2 * self.unknown_length + self.unknown_names.len() * UNKNOWN_ENTRY_BYTES
    }

    pub fn state_bytes(&self) -> usize {
        self.resources.capacity() * ENTRY_BYTES
    }

    pub fn start_warming(&mut self, name: &Name, resource: &Resource, now: Instant) {
        let dependencies = resource.ir.dependencies(name);
        if !dependencies.is_empty() {
            self.warming.insert(name.clone(), Warming { since: now, dependencies });
        }
    }

    pub fn is_delivered(&self, name: &Name) -> bool {
        self.get(name).is_some() && !self.pending.contains_key(name)
    }

    pub fn is_recovering(&self) -> bool {
        !self.retries.is_empty() || !self.diagnoses.is_empty()
    }

    // In these three, `counts` takes the time when a wait began, and is false once it has timed out.

    pub fn is_unanswered(&self, counts: impl Fn(Instant) -> bool) -> bool {
        self.unacked.iter().any(|response| counts(response.since))
    }

    pub fn is_busy(&self, counts: impl Fn(Instant) -> bool) -> bool {
        self.owes_response
            || !self.pending.is_empty()
            || self.is_recovering()
            || self.is_unanswered(counts)
    }

    pub fn is_warming(&self, counts: impl Fn(Instant) -> bool) -> bool {
        self.warming.values().any(|warming| counts(warming.since))
    }
}
