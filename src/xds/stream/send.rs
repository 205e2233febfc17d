//! Makes one response of one type.

use std::collections::{BTreeMap, HashSet};
use std::{sync::Arc, time::Duration};

use tokio::time::Instant;

use super::subscription::{Sent, UNKNOWN, UnackedResponse};
use super::{Protocol, Response, Stream};
use crate::ir::Name;
use crate::xds::encode::{PROBE, READINESS, ResourceIr};
use crate::xds::resource::{Resource, Type};

/// How many responses of a type may be unanswered before changes coalesce.
const DELTA_WINDOW: usize = 8;
/// A call's buffers stay as large as its largest message, so a large config is split up.
pub(super) const RESPONSE_BYTES: usize = 32 << 10;
/// About what a resource's name, version and type add to it.
const ENVELOPE_BYTES: usize = 100;

type Batch = Vec<(Name, Arc<Resource>)>;

impl Stream {
    /// Sends the pending resources that `allows` accepts. Its argument says whether the proxy
    /// already holds a version of the resource.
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
            && let Some(names) = self.subscriptions[kind].retries.pop_front()
        {
            batch = names.into_iter().filter_map(|name| self.prepare(kind, name, true)).collect();
        }
        if batch.is_empty() {
            batch = self.take_pending(kind, allows);
        }
        if !std::mem::take(&mut self.subscriptions[kind].owes_response) && batch.is_empty() {
            return None;
        }
        for (name, resource) in &batch {
            self.resend_dependencies(kind, name, resource, now);
        }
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
        let subscription = &mut self.subscriptions[kind];
        let is_due = |_: &Name, since: &mut Option<Instant>| {
            now >= *since.get_or_insert(now) + grace && has_room
        };
        let due: Vec<_> =
            subscription.leaving.extract_if(.., is_due).map(|(name, _)| name).collect();
        for name in &due {
            subscription.forget(name);
        }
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

    /// Whether another response may go out. While we search for the cause of a NACK, only one is
    /// unanswered at a time, so that each answer tells about that response alone.
    fn has_room(&self, kind: Type) -> bool {
        let subscription = &self.subscriptions[kind];
        let one_at_a_time =
            self.protocol == Protocol::StateOfTheWorld || subscription.is_recovering();
        subscription.is_open()
            && subscription.unacked.len() < if one_at_a_time { 1 } else { DELTA_WINDOW }
    }

    fn next_probe(&mut self, kind: Type, now: Instant) -> Option<Arc<Resource>> {
        let subscription = &mut self.subscriptions[kind];
        while let Some(diagnosis) = subscription.diagnoses.front_mut() {
            if let Some(probe) = diagnosis.next_probe(&self.quarantine) {
                return Some(probe.encode(PROBE, &self.options));
            }
            let name = subscription.diagnoses.pop_front()?.conclude(&mut self.quarantine, now);
            subscription.resend(&name);
            subscription.resend(&PROBE.into());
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
            && let Some((name, force)) = self.subscriptions[kind].pending.pop_first()
        {
            if !allows(self.subscriptions[kind].get(&name).is_some()) {
                waiting.insert(name, force);
            } else if let Some(entry) = self.prepare(kind, name, force) {
                // Envoy remembers a slot that it refuses, and would acknowledge it the second time
                // without applying it. So a slot goes alone, and a refusal needs no second try.
                if entry.1.ir.is_filled_slot() {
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
        self.subscriptions[kind].pending.append(&mut waiting);
        batch
    }

    /// What to send under a name, if anything.
    fn prepare(&mut self, kind: Type, name: Name, force: bool) -> Option<(Name, Arc<Resource>)> {
        let mut wanted = self.wanted(kind, &name);
        if let Some(resource) = &mut wanted {
            let held = self.subscriptions[kind].get(&name).filter(|_| &*name != PROBE);
            if resource.ir.depends_on_zone() {
                *resource = resource.ir.clone().encode(&name, &self.options);
            } else if let Some(both) = held.and_then(|it| resource.ir.keeping(&it.ir)) {
                *resource = both.encode(&name, &self.options);
                self.unpruned.insert(name.clone());
            }
        }
        self.screen(kind, name, wanted, force)
    }

    /// Takes out of `wanted` what the proxy has refused. `None` if that leaves nothing new to send.
    fn screen(
        &mut self,
        kind: Type,
        name: Name,
        wanted: Option<Arc<Resource>>,
        force: bool,
    ) -> Option<(Name, Arc<Resource>)> {
        if !self.subscriptions[kind].wants(&name) {
            return None;
        }
        let exists = wanted.is_some();
        let allowed = wanted.and_then(|r| self.quarantine.screen(kind, &name, r, &self.options));
        let subscription = &mut self.subscriptions[kind];
        let held = subscription.get(&name).map(|held| held.version);
        match allowed {
            Some(resource) if force || held != Some(resource.version) => {
                return Some((name, resource));
            }
            Some(_) => {}
            // A refused cluster goes, so that its routes fail closed. Anything else that is
            // refused stays as it was: other tenants may share it.
            None if kind.is_wildcard() && (!exists || kind == Type::Cluster) => {
                subscription.leaving.extend(held.map(|_| (name, None)));
            }
            None if exists && held.is_none() => {
                subscription.resources.insert(name, Some(UNKNOWN.clone()));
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
                    let has_none = self.subscriptions[kind].get(name).is_none();
                    has_none.then(|| ResourceIr::no_endpoints().encode(name, &self.options))
                })
            }
            // Envoy 1.40.2 frees a chain that no listener names without closing its connections, and
            // crashes at their next request. It does drain a chain that is replaced.
            Type::FilterChain => in_target
                .cloned()
                .or_else(|| Some(ResourceIr::FilterChain(None).encode(name, &self.options))),
            Type::Listener if &**name == READINESS && !self.state.ready => None,
            _ => in_target.cloned(),
        }
    }

    /// A changed resource warms until its dependencies arrive, such as a cluster's endpoints, but
    /// Envoy does not always ask for them again.
    fn resend_dependencies(&mut self, kind: Type, name: &Name, resource: &Resource, now: Instant) {
        self.subscriptions[kind].start_warming(name, resource, now);
        // A changed listener or chain shares the slots that its last version loaded, and waits for none.
        let has_slots = matches!(kind, Type::Listener | Type::FilterChain);
        let old = self.subscriptions[kind].get(name).filter(|_| has_slots);
        let mut loaded = HashSet::new();
        loaded.extend(old.into_iter().flat_map(|old| old.ir.dependencies(name)));
        loaded.retain(|(its_kind, _)| *its_kind == Type::Extension);
        if kind == Type::FilterChain && self.has_http() {
            loaded.extend(ResourceIr::shared_by_managers());
        }
        // A listener shares the chains that the proxy has, and asks for the others.
        let dependencies = (resource.ir.dependencies(name).into_iter())
            .filter(|it| it.0 != Type::FilterChain && !loaded.contains(it));
        for (its_kind, dependency) in dependencies {
            if its_kind != Type::Scope {
                self.subscriptions[its_kind].resend(&dependency);
            } else if !self.subscriptions[kind].get(name).is_some_and(|old| old.ir.speaks_http()) {
                for scope in self.target.resources[its_kind].keys() {
                    self.subscriptions[its_kind].resend(scope);
                }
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
        let subscription = &mut self.subscriptions[kind];
        let record = |(name, resource): (Name, Arc<Resource>)| {
            subscription.leaving.remove(&name);
            let replaced =
                subscription.resources.insert(name.clone(), Some(resource.clone())).flatten();
            Sent { name, resource, replaced }
        };
        let sent = batch.iter().cloned().map(record).collect();
        subscription.unacked.push_back(UnackedResponse {
            nonce,
            since: now,
            resources: sent,
            is_probe,
        });
        let mut resources = batch;
        if self.protocol == Protocol::StateOfTheWorld && kind.is_wildcard() {
            resources =
                subscription.held().map(|(name, held)| (name.clone(), held.clone())).collect();
            resources.sort_by(|a, b| a.0.cmp(&b.0));
        }
        Response { kind, nonce, resources, removed }
    }
}
