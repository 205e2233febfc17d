//! Makes one response of one type.

use std::collections::{BTreeMap, HashSet};
use std::{sync::Arc, time::Duration};

use tokio::time::Instant;

use super::watch::{Flight, Sent, UNKNOWN};
use super::{Protocol, Response, Stream};
use crate::ir::Name;
use crate::xds::encode::{PROBE, READINESS, Source};
use crate::xds::resource::{Resource, Type};

/// How many responses of a type may be unanswered before changes coalesce.
const DELTA_WINDOW: usize = 8;
/// A call's buffers stay as large as its largest message, so a large config goes in pieces.
pub(super) const RESPONSE_BYTES: usize = 32 << 10;
/// About what a resource's name, version and type add to it.
const ENVELOPE_BYTES: usize = 100;

type Batch = Vec<(Name, Arc<Resource>)>;

impl Stream {
    /// Sends the pending resources for which `allows`, told whether the proxy holds one already.
    pub(super) fn send(
        &mut self,
        kind: Type,
        now: Instant,
        allows: impl Fn(bool) -> bool,
    ) -> Option<Response> {
        if !self.has_room(kind) {
            return None;
        }
        if let Some(probe) = self.next_probe(kind, now) {
            return Some(self.respond(kind, vec![(PROBE.into(), probe)], Vec::new(), now, true));
        }
        let mut batch = Batch::new();
        while batch.is_empty()
            && let Some(names) = self.watches[kind].retries.pop_front()
        {
            batch = names.into_iter().filter_map(|name| self.prepare(kind, name, true)).collect();
        }
        if batch.is_empty() {
            batch = self.take_pending(kind, allows);
        }
        if !std::mem::take(&mut self.watches[kind].owes_response) && batch.is_empty() {
            return None;
        }
        batch.iter().for_each(|(name, resource)| self.resend_loads(kind, name, resource, now));
        Some(self.respond(kind, batch, Vec::new(), now, false))
    }

    /// Removes what nothing has referred to for `grace`.
    pub(super) fn send_removals(
        &mut self,
        kind: Type,
        now: Instant,
        grace: Duration,
    ) -> Option<Response> {
        let has_room = self.has_room(kind);
        let watch = &mut self.watches[kind];
        let is_due = |_: &Name, since: &mut Option<Instant>| {
            now >= *since.get_or_insert(now) + grace && has_room
        };
        let due: Vec<_> = watch.leaving.extract_if(.., is_due).map(|(name, _)| name).collect();
        due.iter().for_each(|name| watch.forget(name));
        (!due.is_empty()).then(|| self.respond(kind, Batch::new(), due, now, false))
    }

    /// Takes out of the slots the sets that no table names any more.
    pub(super) fn send_pruned_slots(&mut self, now: Instant) -> Option<Response> {
        let kind = Type::Extension;
        if !self.has_room(kind) {
            return None;
        }
        let mut batch = Batch::new();
        for name in std::mem::take(&mut self.unpruned) {
            let wanted = self.wanted(kind, &name);
            batch.extend(self.screen(kind, name, wanted, false));
        }
        (!batch.is_empty()).then(|| self.respond(kind, batch, Vec::new(), now, false))
    }

    /// A refusal can be pinned on a response only while it is the one that is unanswered.
    fn has_room(&self, kind: Type) -> bool {
        let watch = &self.watches[kind];
        let one_at_a_time = self.protocol == Protocol::StateOfTheWorld || watch.is_recovering();
        watch.is_open() && watch.in_flight.len() < if one_at_a_time { 1 } else { DELTA_WINDOW }
    }

    fn next_probe(&mut self, kind: Type, now: Instant) -> Option<Arc<Resource>> {
        let watch = &mut self.watches[kind];
        while let Some(diagnosis) = watch.diagnoses.front_mut() {
            if let Some(probe) = diagnosis.next_probe(&self.quarantine) {
                return Some(probe.encode(PROBE, &self.options));
            }
            let name = watch.diagnoses.pop_front()?.conclude(&mut self.quarantine, now);
            watch.resend(&name);
            watch.resend(&PROBE.into());
        }
        None
    }

    /// As many of the pending resources as fit in one response.
    fn take_pending(&mut self, kind: Type, allows: impl Fn(bool) -> bool) -> Batch {
        // A proxy starts serving on its first listeners and scopes, so they come all together.
        let may_split =
            self.protocol == Protocol::Delta && !matches!(kind, Type::Scope | Type::Listener);
        let (mut batch, mut size, mut waiting) = (Batch::new(), 0, BTreeMap::new());
        while !(may_split && size >= RESPONSE_BYTES)
            && let Some((name, force)) = self.watches[kind].pending.pop_first()
        {
            if !allows(self.watches[kind].get(&name).is_some()) {
                waiting.insert(name, force);
            } else if let Some(entry) = self.prepare(kind, name, force) {
                // Envoy remembers a slot that it refuses, and would acknowledge it the second time
                // without applying it. So a slot goes alone, and a refusal needs no second try.
                if entry.1.source.is_filled_slot() {
                    if batch.is_empty() {
                        batch.push(entry);
                    } else {
                        waiting.insert(entry.0, force);
                    }
                    break;
                }
                size += entry.1.bytes.len() + ENVELOPE_BYTES;
                batch.push(entry);
            }
        }
        self.watches[kind].pending.append(&mut waiting);
        batch
    }

    /// What to send under a name, if anything.
    fn prepare(&mut self, kind: Type, name: Name, force: bool) -> Option<(Name, Arc<Resource>)> {
        let mut wanted = self.wanted(kind, &name);
        if let Some(resource) = &mut wanted {
            let held = self.watches[kind].get(&name).filter(|_| &*name != PROBE);
            if resource.source.depends_on_zone() {
                *resource = resource.source.clone().encode(&name, &self.options);
            } else if let Some(both) = held.and_then(|it| resource.source.keeping(&it.source)) {
                *resource = both.encode(&name, &self.options);
                self.unpruned.insert(name.clone());
            }
        }
        self.screen(kind, name, wanted, force)
    }

    /// `wanted` less what the proxy has refused, unless it holds that already.
    fn screen(
        &mut self,
        kind: Type,
        name: Name,
        wanted: Option<Arc<Resource>>,
        force: bool,
    ) -> Option<(Name, Arc<Resource>)> {
        if !self.watches[kind].wants(&name) {
            return None;
        }
        let exists = wanted.is_some();
        let allowed = wanted.and_then(|r| self.quarantine.screen(kind, &name, r, &self.options));
        let watch = &mut self.watches[kind];
        let held = watch.get(&name).map(|held| held.version);
        match allowed {
            Some(resource) if force || held != Some(resource.version) => {
                return Some((name, resource));
            }
            Some(_) => {}
            // A refused cluster goes, so that its routes fail closed. Anything else that is
            // refused stays as it was: other tenants may share it.
            None if kind.is_wildcard() && (!exists || kind == Type::Cluster) => {
                watch.leaving.extend(held.map(|_| (name, None)));
            }
            None if exists && held.is_none() => {
                watch.slots.insert(name, Some(UNKNOWN.clone()));
            }
            None => {}
        }
        None
    }

    fn wanted(&self, kind: Type, name: &Name) -> Option<Arc<Resource>> {
        let in_target = self.target.resources[kind].get(name);
        match kind {
            Type::Endpoints => {
                self.latest.resources[kind].get(name).or(in_target).cloned().or_else(|| {
                    // A cluster that we have dropped must still finish warming.
                    let has_none = self.watches[kind].get(name).is_none();
                    has_none.then(|| Source::no_endpoints().encode(name, &self.options))
                })
            }
            Type::Listener if &**name == READINESS && !self.state.ready => None,
            _ => in_target.cloned(),
        }
    }

    /// Envoy warms a changed resource on what it loads, but does not always ask for it again.
    fn resend_loads(&mut self, kind: Type, name: &Name, resource: &Resource, now: Instant) {
        self.watches[kind].start_warming(name, resource, now);
        // A changed listener shares the slots that its last version loaded, and waits for none.
        let old = self.watches[kind].get(name).filter(|_| kind == Type::Listener);
        let mut loaded = HashSet::new();
        loaded.extend(old.into_iter().flat_map(|old| old.source.loads(name)));
        loaded.retain(|(load, _)| *load == Type::Extension);
        let loads = resource.source.loads(name).into_iter().filter(|load| !loaded.contains(load));
        for (load, load_name) in loads {
            if load != Type::Scope {
                self.watches[load].resend(&load_name);
            } else if !self.watches[kind].get(name).is_some_and(|old| old.source.speaks_http()) {
                self.target.resources[load]
                    .keys()
                    .for_each(|scope| self.watches[load].resend(scope));
            }
        }
    }

    fn respond(
        &mut self,
        kind: Type,
        batch: Batch,
        removed: Vec<Name>,
        now: Instant,
        is_probe: bool,
    ) -> Response {
        self.last_nonce += 1;
        let nonce = self.last_nonce;
        let watch = &mut self.watches[kind];
        let record = |(name, resource): (Name, Arc<Resource>)| {
            watch.leaving.remove(&name);
            let replaced = watch.slots.insert(name.clone(), Some(resource.clone())).flatten();
            Sent { name, resource, replaced }
        };
        let sent = batch.iter().cloned().map(record).collect();
        watch.in_flight.push_back(Flight { nonce, since: now, resources: sent, is_probe });
        let mut resources = batch;
        if self.protocol == Protocol::StateOfTheWorld && kind.is_wildcard() {
            resources = watch.held().map(|(name, held)| (name.clone(), held.clone())).collect();
            resources.sort_by(|a, b| a.0.cmp(&b.0));
        }
        Response { kind, nonce, resources, removed }
    }
}
