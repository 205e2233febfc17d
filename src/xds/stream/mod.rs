//! One proxy's ADS stream, as a state machine with no I/O and no clock.
//!
//! It rolls out one config at a time, each step waiting for the one before, so that nothing
//! ever refers to something the proxy lacks:
//!
//! ```text
//! clusters, secrets ─▶ slots, relays ─▶ tables, new scopes ─▶ moved scopes, listeners ─▶ removals
//! ```
//! Then it takes the latest config, so changes coalesce only while it is busy. Endpoints wait
//! for none of this.

mod quarantine;
mod request;
mod send;
#[cfg(test)]
mod tests;
mod watch;
mod wire;

use std::{collections::BTreeSet, time::Duration};

use tokio::time::Instant;

pub use wire::{Protocol, Request, Response, WireRequest};

use self::{quarantine::Quarantine, watch::Watch};
use super::Options;
use super::encode::READINESS;
use super::resource::{Config, PerType, Type};
use crate::ir::Name;
use crate::message::{ProxyState, changes};

/// How long a step may hold back the next. Waiting longer never counts as success.
const PATIENCE: Duration = Duration::from_secs(15);
/// Envoy acknowledges no cluster while any is warming.
const CLUSTER_PATIENCE: Duration = Duration::from_secs(2);
/// Lets a request that has chosen its route, but is still in a filter, reach its cluster.
const CLUSTER_GRACE: Duration = Duration::from_secs(2);
/// A listener is usually refused because its port is taken, which can change by itself.
const LISTENER_RETRY: Duration = Duration::from_secs(5);

pub struct Stream {
    protocol: Protocol,
    options: Options,
    opened: Instant,
    /// The config being rolled out.
    target: Config,
    latest: Config,
    /// Whether `latest` came after `target`.
    behind: bool,
    watches: PerType<Watch>,
    quarantine: Quarantine,
    /// The slots that were sent with sets which only older route tables name.
    unpruned: BTreeSet<Name>,
    last_nonce: u64,
    state: ProxyState,
}

/// How far the rollout has come.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    Backends,
    Routes,
    Listeners,
    Removals,
}

impl Stream {
    pub fn new(
        protocol: Protocol,
        options: Options,
        name: &str,
        config: Config,
        now: Instant,
    ) -> Self {
        Self {
            protocol,
            options,
            opened: now,
            target: config.clone(),
            latest: config,
            behind: false,
            watches: PerType::default(),
            quarantine: Quarantine::default(),
            unpruned: BTreeSet::new(),
            last_nonce: 0,
            state: ProxyState { name: name.into(), lagging: true, ..ProxyState::default() },
        }
    }

    pub fn state(&self) -> &ProxyState {
        &self.state
    }

    /// Whether the proxy has answered everything, endpoints too.
    pub fn is_caught_up(&self) -> bool {
        !self.state.lagging && !self.watches[Type::Endpoints].is_busy(|_| true)
    }

    /// Whether `poll` has something to do later even if nothing else happens.
    pub fn needs_timer(&self) -> bool {
        self.state.lagging
            || self.quarantine.has_listeners()
            || self.watches[Type::Cluster].has_removals()
    }

    pub fn set_config(&mut self, config: Config) {
        let (old, new) = (&self.latest.resources, &config.resources);
        for change in changes(&old[Type::Endpoints], &new[Type::Endpoints]) {
            self.watches[Type::Endpoints].review(change.key);
        }
        self.latest = config;
        self.behind = true;
    }

    /// Everything that may be sent now.
    pub fn poll(&mut self, now: Instant) -> Vec<Response> {
        for name in self.quarantine.release_listeners(|since| now >= since + LISTENER_RETRY) {
            self.watches[Type::Listener].resend(&name);
        }
        let mut responses = Vec::new();
        loop {
            let sent = responses.len();
            let step = self.send_in_order(now, &mut responses);
            if responses.len() == sent && !(step == Step::Removals && self.finish_rollout()) {
                break;
            }
        }
        self.state.lagging = self.behind || !self.is_settled();
        self.state.refused.extend(self.quarantine.report());
        responses
    }

    fn send_in_order(&mut self, now: Instant, out: &mut Vec<Response>) -> Step {
        use Type::*;
        let blocks = |patience| move |since: Instant| now < since + patience;
        for kind in [Cluster, Endpoints, Secret] {
            out.extend(self.send(kind, now, |_| true));
        }
        self.drop_warmed();
        let clusters = &self.watches[Cluster];
        if clusters.is_warming(blocks(PATIENCE))
            || clusters.is_busy(blocks(CLUSTER_PATIENCE))
            || (!clusters.is_open() && blocks(CLUSTER_PATIENCE)(self.opened))
        {
            return Step::Backends;
        }

        out.extend(self.send(Extension, now, |_| true));
        if self.watches[Extension].is_busy(blocks(PATIENCE)) {
            return Step::Routes;
        }
        out.extend(self.send(Table, now, |_| true));
        out.extend(self.send(Scope, now, |is_held| !is_held));
        self.drop_warmed();
        if [Secret, Table].iter().any(|kind| self.watches[*kind].is_busy(blocks(PATIENCE)))
            || self.watches[Table].is_warming(blocks(PATIENCE))
            || self.watches[Scope].is_unanswered(blocks(PATIENCE))
            || self.scopes_are_warming(blocks(PATIENCE))
        {
            return Step::Routes;
        }

        out.extend(self.send(Scope, now, |_| true));
        out.extend(self.send(Listener, now, |_| true));
        if [Scope, Listener].iter().any(|kind| self.watches[*kind].is_busy(blocks(PATIENCE)))
            || self.watches[Listener].is_warming(blocks(PATIENCE))
        {
            return Step::Listeners;
        }

        out.extend(self.send_pruned_slots(now));
        for (kind, grace) in
            [(Listener, Duration::ZERO), (Scope, Duration::ZERO), (Cluster, CLUSTER_GRACE)]
        {
            out.extend(self.send_removals(kind, now, grace));
        }
        Step::Removals
    }

    /// Records what the rollout achieved and starts the next. Says whether there is more to send.
    fn finish_rollout(&mut self) -> bool {
        if self.is_settled() {
            self.state.settled = self.target.stamps.clone();
            self.state.refused = self.quarantine.report().collect();
            if !std::mem::replace(&mut self.state.ready, true) {
                self.watches[Type::Listener].review(&READINESS.into());
                return true;
            }
        }
        if !std::mem::take(&mut self.behind) {
            return false;
        }
        let old = std::mem::replace(&mut self.target, self.latest.clone());
        for kind in Type::ALL {
            for change in changes(&old.resources[kind], &self.target.resources[kind]) {
                if change.new.is_none() {
                    self.quarantine.forget(kind, change.key);
                }
                self.watches[kind].review(change.key);
            }
        }
        true
    }

    /// Whether the proxy serves all of `target` but what is set aside. A warm cluster has its
    /// first endpoints; later ones do not count, or churn would keep this false.
    fn is_settled(&self) -> bool {
        use Type::*;
        let is_done = |kind: &Type| !self.watches[*kind].is_busy(|_| true);
        let is_warm = |kind: &Type| {
            self.watches[*kind].is_open() && !self.watches[*kind].is_warming(|_| true)
        };
        [Cluster, Secret, Extension, Table, Scope, Listener].iter().all(is_done)
            && [Cluster, Listener].iter().all(is_warm)
            && !self.watches[Table].is_warming(|_| true)
            && !self.scopes_are_warming(|_| true)
    }

    /// A proxy with no HTTP listener acknowledges scopes but never asks for their tables.
    fn scopes_are_warming(&self, counts: impl Fn(Instant) -> bool) -> bool {
        let has_http = || self.watches[Type::Listener].held().any(|(_, l)| l.source.speaks_http());
        self.watches[Type::Scope].is_warming(counts)
            && (self.watches[Type::Table].has_names() || has_http())
    }

    fn drop_warmed(&mut self) {
        for kind in [Type::Cluster, Type::Table, Type::Scope, Type::Listener] {
            let mut warming = std::mem::take(&mut self.watches[kind].warming);
            warming.retain(|_, parent| {
                parent.loads.retain(|(kind, name)| !self.watches[*kind].is_delivered(name));
                !parent.loads.is_empty()
            });
            self.watches[kind].warming = warming;
        }
    }
}
