//! One proxy's ADS stream, as a state machine with no I/O and no clock.
//!
//! It rolls out one config at a time, each step waiting for the one before, so that nothing
//! ever refers to something the proxy lacks:
//!
//! ```text
//! clusters, secrets ─▶ slots, relays ─▶ tables, new scopes ─▶ moved scopes, chains, listeners ─▶ removals
//! ```
//! Then it takes the latest config, so changes coalesce only while it is busy. Endpoints wait
//! for none of this.

mod handover;
mod quarantine;
mod request;
mod send;
mod subscription;
#[cfg(test)]
mod tests;
mod wire;

use std::{collections::BTreeSet, time::Duration};

use tokio::time::Instant;

pub use wire::{Protocol, Request, Response, WireRequest};

use self::{quarantine::Quarantine, subscription::SubscriptionState};
use super::Options;
use super::encode::READINESS;
use super::resource::{Config, PerType, Type};
use crate::ir::Name;
use crate::message::{ProxyState, changes};

/// How long a step may hold back the next. After that the rollout goes on, but is not
/// reported as done.
const STEP_TIMEOUT: Duration = Duration::from_secs(15);
/// Envoy acknowledges no cluster while any is warming.
const CLUSTER_TIMEOUT: Duration = Duration::from_secs(2);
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
    subscriptions: PerType<SubscriptionState>,
    quarantine: Quarantine,
    /// The slots that still hold filter sets for older route tables. The last step removes those.
    unpruned: BTreeSet<Name>,
    /// Whether the proxy came with an earlier release's route tables, and keeps them for now.
    in_handover: bool,
    last_nonce: u64,
    state: ProxyState,
}

/// How far the rollout has come.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum RolloutStep {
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
            subscriptions: PerType::default(),
            quarantine: Quarantine::default(),
            unpruned: BTreeSet::new(),
            in_handover: false,
            last_nonce: 0,
            state: ProxyState { name: name.into(), lagging: true, ..ProxyState::default() },
        }
    }

    pub fn state(&self) -> &ProxyState {
        &self.state
    }

    /// Whether the proxy has answered everything, endpoints too.
    pub fn is_caught_up(&self) -> bool {
        !self.state.lagging && !self.subscriptions[Type::Endpoints].is_busy(|_| true)
    }

    /// Whether `poll` has something to do later even if nothing else happens.
    pub fn needs_timer(&self) -> bool {
        self.state.lagging
            || self.quarantine.has_listeners()
            || self.subscriptions[Type::Cluster].has_removals()
    }

    pub fn set_config(&mut self, config: Config) {
        let (old, new) = (&self.latest.resources, &config.resources);
        for change in changes(&old[Type::Endpoints], &new[Type::Endpoints]) {
            self.subscriptions[Type::Endpoints].review(change.key);
        }
        self.latest = config;
        self.behind = true;
    }

    /// Everything that may be sent now.
    pub fn poll(&mut self, now: Instant) -> Vec<Response> {
        for name in self.quarantine.release_listeners(|since| now >= since + LISTENER_RETRY) {
            self.subscriptions[Type::Listener].resend(&name);
        }
        let mut responses = Vec::new();
        loop {
            let sent = responses.len();
            let step = self.send_in_order(now, &mut responses);
            if responses.len() == sent && !(step == RolloutStep::Removals && self.finish_rollout())
            {
                break;
            }
        }
        self.state.lagging = self.behind || !self.is_settled();
        self.state.refused.extend(self.quarantine.report());
        responses
    }

    fn send_in_order(&mut self, now: Instant, out: &mut Vec<Response>) -> RolloutStep {
        use Type::*;
        let within = |timeout| move |since: Instant| now < since + timeout;
        for kind in [Cluster, Endpoints, Secret] {
            out.extend(self.send(kind, now, |_| true));
        }
        self.drop_warmed();
        let clusters = &self.subscriptions[Cluster];
        if clusters.is_warming(within(STEP_TIMEOUT))
            || clusters.is_busy(within(CLUSTER_TIMEOUT))
            || (!clusters.is_open() && within(CLUSTER_TIMEOUT)(self.opened))
        {
            return RolloutStep::Backends;
        }

        out.extend(self.send(Extension, now, |_| true));
        if self.subscriptions[Extension].is_busy(within(STEP_TIMEOUT)) {
            return RolloutStep::Routes;
        }
        if self.keeps_earlier_tables(now) {
            out.extend(self.send(FilterChain, now, |_| true));
            out.extend(self.send(Listener, now, |_| true));
            return RolloutStep::Routes;
        }
        out.extend(self.send(Table, now, |_| true));
        out.extend(self.send(Scope, now, |is_held| !is_held));
        self.drop_warmed();
        if [Secret, Table]
            .iter()
            .any(|kind| self.subscriptions[*kind].is_busy(within(STEP_TIMEOUT)))
            || self.subscriptions[Table].is_warming(within(STEP_TIMEOUT))
            || self.subscriptions[Scope].is_unanswered(within(STEP_TIMEOUT))
            || self.scopes_are_warming(within(STEP_TIMEOUT))
        {
            return RolloutStep::Routes;
        }

        out.extend(self.send(Scope, now, |_| true));
        // A chain that has gone is closed before its listener stops naming it.
        out.extend(self.send(FilterChain, now, |_| true));
        if self.subscriptions[FilterChain].is_busy(within(STEP_TIMEOUT)) {
            return RolloutStep::Listeners;
        }
        out.extend(self.send(Listener, now, |_| true));
        if [Scope, Listener]
            .iter()
            .any(|kind| self.subscriptions[*kind].is_busy(within(STEP_TIMEOUT)))
            || [FilterChain, Listener]
                .iter()
                .any(|kind| self.subscriptions[*kind].is_warming(within(STEP_TIMEOUT)))
        {
            return RolloutStep::Listeners;
        }

        out.extend(self.send_pruned_slots(now));
        for (kind, grace) in
            [(Listener, Duration::ZERO), (Scope, Duration::ZERO), (Cluster, CLUSTER_GRACE)]
        {
            out.extend(self.send_removals(kind, now, grace));
        }
        RolloutStep::Removals
    }

    /// Records what the rollout achieved and starts the next. Says whether there is more to send.
    fn finish_rollout(&mut self) -> bool {
        if self.is_settled() {
            self.state.settled = self.target.stamps.clone();
            self.state.refused = self.quarantine.report().collect();
            if !std::mem::replace(&mut self.state.ready, true) {
                self.subscriptions[Type::Listener].review(&READINESS.into());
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
                self.subscriptions[kind].review(change.key);
            }
        }
        true
    }

    /// Whether the proxy serves all of `target` that is not in quarantine. A warm cluster has its
    /// first endpoints; later ones do not count, or churn would keep this false.
    fn is_settled(&self) -> bool {
        use Type::*;
        let is_done = |kind: &Type| !self.subscriptions[*kind].is_busy(|_| true);
        let is_warm = |kind: &Type| {
            self.subscriptions[*kind].is_open() && !self.subscriptions[*kind].is_warming(|_| true)
        };
        [Cluster, Secret, Extension, Table, Scope, FilterChain, Listener].iter().all(is_done)
            && [Cluster, Listener].iter().all(is_warm)
            && [Table, FilterChain]
                .iter()
                .all(|kind| !self.subscriptions[*kind].is_warming(|_| true))
            && !self.scopes_are_warming(|_| true)
    }

    /// A proxy with no HTTP listener acknowledges scopes but never asks for their tables.
    fn scopes_are_warming(&self, counts: impl Fn(Instant) -> bool) -> bool {
        self.subscriptions[Type::Scope].is_warming(counts)
            && (self.subscriptions[Type::Table].has_names() || self.has_http())
    }

    fn has_http(&self) -> bool {
        let held = [Type::Listener, Type::FilterChain].map(|kind| self.subscriptions[kind].held());
        held.into_iter().flatten().any(|(_, resource)| resource.ir.speaks_http())
    }

    fn drop_warmed(&mut self) {
        for kind in [Type::Cluster, Type::Table, Type::Scope, Type::FilterChain, Type::Listener] {
            let mut warming = std::mem::take(&mut self.subscriptions[kind].warming);
            warming.retain(|_, parent| {
                parent
                    .dependencies
                    .retain(|(kind, name)| !self.subscriptions[*kind].is_delivered(name));
                !parent.dependencies.is_empty()
            });
            self.subscriptions[kind].warming = warming;
        }
    }
}
