//! Snapshot → IR and verdicts. All Gateway API and policy semantics live here.

pub mod parameters;
pub mod verdict;

use std::sync::Arc;

use imbl::OrdMap;

use crate::api::{Key, ObjectId, Snapshot};
use crate::ir;

/// Successive translations share structure, so comparing two costs what changed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Translation {
    /// By Gateway. A Gateway that is absent is verifiably not ours.
    pub gateways: OrdMap<Key, ir::Plan<ir::Proxy>>,
    /// By Gateway, with the same keys.
    pub fleets: OrdMap<Key, ir::Plan<Arc<ir::Fleet>>>,
    /// An object that is absent is not ours to report on.
    pub verdicts: OrdMap<ObjectId, Arc<verdict::Verdict>>,
}

/// Remembers its work, and redoes only what a new snapshot changes.
#[derive(Default)]
pub struct Translator {}

impl Translator {
    pub fn translate(&mut self, _snapshot: &Snapshot) -> Translation {
        Translation::default()
    }
}
