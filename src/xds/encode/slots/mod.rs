//! Where a proxy keeps the filter sets: in slots, which ECDS fills.
//!
//! ```text
//! route ─▶ turns slots on, and names its sets in headers ─▶ slot ─▶ the named set's filters
//! ```
//! A listener always has the same slots, so no policy's edit drains it. Envoy builds a whole slot
//! again when any of it changes, so sets are spread over several. That also resets a rate limit's
//! counts, so most rate limits have a slot each.

mod content;
pub mod layout;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use imbl::OrdMap;

pub use self::content::Slot;
use self::layout::Layout;
use super::{PROBE, ResourceIr};
use crate::ir::{self, FilterSet, FilterSetKey, HostKey, Name, Phase, content_hash};
use crate::message::{changes, set_if_changed};
use crate::xds::Options;
use crate::xds::resource::{Config, Type};

type RateLimits = BTreeMap<Name, Arc<FilterSet>>;

/// One Gateway's slots.
#[derive(Default)]
pub struct Slots {
    slots: BTreeMap<Name, Slot>,
    changed: BTreeSet<Name>,
    /// Each listener's rate limits.
    limits: BTreeMap<HostKey, RateLimits>,
}

impl Slots {
    pub fn new() -> Self {
        let mut slots = Self::default();
        slots.add(layout::GATEWAY.into(), layout::GATEWAY_PHASES);
        slots.add(PROBE.into(), &[]);
        slots
    }

    pub fn update(
        &mut self,
        old: &ir::Proxy,
        new: &ir::Proxy,
        options: &Options,
        out: &mut Config,
    ) {
        for change in changes(&old.listeners, &new.listeners) {
            let speaking = |listener: Option<&Arc<ir::Listener>>| -> BTreeSet<HostKey> {
                listener.into_iter().flat_map(|it| layout::listeners(*change.key, it)).collect()
            };
            // HTTP/3 shares the slots of the TCP socket that it belongs to.
            if change.key.transport == ir::Transport::Tcp {
                self.set_listeners(&speaking(change.old), &speaking(change.new));
            }
        }
        let mut limited = BTreeSet::new();
        for change in changes(&old.filter_sets, &new.filter_sets) {
            let FilterSetKey { name, phase, listener } = change.key;
            let slot = match (listener, phase) {
                (None, _) => layout::GATEWAY.into(),
                (Some(listener), Phase::RateLimit) => {
                    let limits = self.limits.entry(listener.clone()).or_default();
                    match change.new {
                        Some(limit) => limits.insert(name.clone(), limit.clone()),
                        None => limits.remove(name),
                    };
                    limited.insert(listener);
                    continue;
                }
                (Some(listener), _) => Layout::of(listener).slot(*phase, name),
            };
            self.edit(slot, |slot| {
                set_if_changed(&mut slot.sets, &(*phase, name.clone()), change.new)
            });
        }
        for listener in limited {
            self.place_limits(listener);
        }
        for name in std::mem::take(&mut self.changed) {
            let ir = self.slots.get(&name).map(|slot| ResourceIr::Slot(slot.clone()));
            out.set(Type::Extension, name.clone(), ir.map(|it| it.encode(&name, options)));
        }
    }

    fn add(&mut self, name: Name, phases: &'static [Phase]) {
        self.slots.insert(name.clone(), Slot::empty(phases));
        self.changed.insert(name);
    }

    /// Edits a slot. `change` returns false if it left the slot as it was.
    fn edit(&mut self, name: Name, change: impl FnOnce(&mut Slot) -> bool) {
        if self.slots.get_mut(&name).is_some_and(change) {
            self.changed.insert(name);
        }
    }

    fn set_listeners(&mut self, old: &BTreeSet<HostKey>, new: &BTreeSet<HostKey>) {
        for (name, _) in old.difference(new).flat_map(|it| Layout::of(it).own_slots()) {
            self.slots.remove(&name);
            self.changed.insert(name);
        }
        for (name, phases) in new.difference(old).flat_map(|it| Layout::of(it).own_slots()) {
            self.add(name, phases);
        }
    }

    /// Gives the oldest limits a slot each. A newer policy can so never move, or share a slot with,
    /// one of them. The others share by namespace.
    fn place_limits(&mut self, listener: &HostKey) {
        let layout = Layout::of(listener);
        let mut limits = Vec::from_iter(self.limits.get(listener).into_iter().flatten());
        limits.sort_by_key(|(_, limit)| match ***limit {
            FilterSet::RateLimit { created, .. } => created,
            _ => jiff::Timestamp::MAX,
        });
        let mut placed = vec![OrdMap::new(); layout.limit_slots()];
        let mut moved = BTreeMap::new();
        for (name, limit) in limits {
            // Starting from the name's hash keeps most limits in place when an older one goes.
            let (start, count) =
                (content_hash(name) as usize % layout.sole_limits, layout.sole_limits);
            let free = (start..count).chain(0..start).find(|index| placed[*index].is_empty());
            moved.extend(free.map(|index| (name.clone(), index)));
            let index = free.unwrap_or_else(|| layout.shared_limit_index(name));
            placed[index].insert((Phase::RateLimit, name.clone()), limit.clone());
        }
        if moved.is_empty() {
            self.limits.remove(listener);
        }
        for (index, sets) in placed.into_iter().enumerate() {
            self.edit(layout.limit_slot(index), |slot| replace(&mut slot.sets, sets));
        }
        self.edit(layout.shaping_slot(), |slot| replace(&mut slot.moved_limits, moved));
    }
}

/// Says whether that changed the value.
fn replace<T: PartialEq>(value: &mut T, new: T) -> bool {
    let differs = *value != new;
    if differs {
        *value = new;
    }
    differs
}
