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

pub use self::content::Slot;
use self::layout::Layout;
use super::{PROBE, ResourceIr};
use crate::ir::{self, FilterSet, FilterSetKey, HostKey, Name, Phase, content_hash};
use crate::message::{changes, set_if_changed};
use crate::xds::Options;
use crate::xds::resource::{Config, Type};

/// One listener's rate limits.
#[derive(Default)]
struct RateLimits {
    by_name: BTreeMap<Name, Arc<FilterSet>>,
    by_age: BTreeSet<(jiff::Timestamp, Name)>,
    /// Those that have a slot to themselves, and its index.
    sole: BTreeMap<Name, usize>,
}

impl RateLimits {
    fn set(&mut self, name: &Name, limit: Option<&Arc<FilterSet>>) {
        let aged = |limit: &FilterSet| match limit {
            FilterSet::RateLimit { created, .. } => (*created, name.clone()),
            _ => (jiff::Timestamp::MAX, name.clone()),
        };
        if let Some(old) = self.by_name.remove(name) {
            self.by_age.remove(&aged(&old));
        }
        if let Some(limit) = limit {
            self.by_name.insert(name.clone(), limit.clone());
            self.by_age.insert(aged(limit));
        }
    }

    /// Gives the oldest limits a slot each. A newer policy can so never move, or share a slot
    /// with, one of them.
    fn choose_sole(&self, slots: usize) -> BTreeMap<Name, usize> {
        let mut sole = BTreeMap::new();
        for (_, name) in self.by_age.iter().take(slots) {
            // Starting from the name's hash keeps most limits in place when an older one goes.
            let start = content_hash(name) as usize % slots;
            let is_free = |index: &usize| !sole.values().any(|taken| taken == index);
            if let Some(index) = (start..slots).chain(0..start).find(is_free) {
                sole.insert(name.clone(), index);
            }
        }
        sole
    }
}

/// One Gateway's slots.
#[derive(Default)]
pub struct Slots {
    slots: BTreeMap<Name, Slot>,
    changed: BTreeSet<Name>,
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
        let mut limited = BTreeMap::<_, BTreeSet<_>>::new();
        for change in changes(&old.filter_sets, &new.filter_sets) {
            let FilterSetKey { name, phase, listener } = change.key;
            let slot = match (listener, phase) {
                (None, _) => layout::GATEWAY.into(),
                (Some(listener), Phase::RateLimit) => {
                    self.limits.entry(listener.clone()).or_default().set(name, change.new);
                    limited.entry(listener).or_default().insert(name.clone());
                    continue;
                }
                (Some(listener), _) => Layout::of(listener).slot(*phase, name),
            };
            self.edit(slot, |slot| {
                set_if_changed(&mut slot.sets, &(*phase, name.clone()), change.new)
            });
        }
        for (listener, names) in limited {
            self.place_limits(listener, names);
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

    /// Puts the limits that changed in their slots, and any that this moves.
    fn place_limits(&mut self, listener: &HostKey, mut names: BTreeSet<Name>) {
        let Some(mut limits) = self.limits.remove(listener) else { return };
        let layout = Layout::of(listener);
        let sole = limits.choose_sole(layout.sole_limits);
        names.extend(limits.sole.keys().chain(sole.keys()).cloned());
        for name in names {
            let index = |sole: &BTreeMap<Name, usize>| {
                sole.get(&name).copied().unwrap_or_else(|| layout.shared_limit_index(&name))
            };
            let (old, new) = (index(&limits.sole), index(&sole));
            let (limit, key) = (limits.by_name.get(&name), (Phase::RateLimit, name.clone()));
            if old != new {
                self.edit(layout.limit_slot(old), |it| set_if_changed(&mut it.sets, &key, None));
            }
            self.edit(layout.limit_slot(new), |it| set_if_changed(&mut it.sets, &key, limit));
        }
        self.edit(layout.shaping_slot(), |slot| replace(&mut slot.moved_limits, sole.clone()));
        limits.sole = sole;
        if !limits.by_name.is_empty() {
            self.limits.insert(listener.clone(), limits);
        }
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
