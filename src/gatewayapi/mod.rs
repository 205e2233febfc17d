//! Snapshot → IR and verdicts. All Gateway API and policy semantics live here.
//!
//! The work is split into jobs that [`engine`] reruns when what they read changes. To add a
//! lookup, declare a table beside the job that writes it; to add a stage, list it in [`stages`].

mod assemble;
mod backend;
mod class;
mod cluster;
mod direct_response;
mod endpoints;
mod engine;
mod external;
mod fault;
mod features;
mod gateway;
#[cfg(test)]
pub(crate) mod generate;
mod host;
mod namespaces;
mod output;
mod ownership;
pub mod parameters;
mod policy;
mod reference;
mod remote;
mod route;
mod secret;
mod seniority;
mod socket;
#[cfg(test)]
mod tests;
pub mod verdict;

use std::sync::Arc;

use imbl::OrdMap;

use self::assemble::{budget, fallback};
use self::{engine::Engine, output::Output};
pub use self::{namespaces::selects, seniority::Seniority};
use crate::api::remote::{Answers, Askers, Query, Reach};
use crate::api::{Key, Kind, ObjectId, Snapshot};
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
    /// What it read, or would have read, from outside the cluster, and for whom.
    pub queries: OrdMap<Query, Askers>,
    /// By Gateway, the hostnames that have owners, and the namespaces that may use each.
    pub owners: OrdMap<(Key, ir::Hostname), ownership::Namespaces>,
}

/// Remembers its work, and redoes only what a new snapshot changes.
pub struct Translator {
    engine: Engine,
    output: Output,
}

/// As for files.
impl Default for Translator {
    fn default() -> Self {
        Self::new(Reach::FROM_FILES)
    }
}

impl Translator {
    pub fn new(reach: Reach) -> Self {
        let (mut engine, mut output) = (stages(reach), Output::default());
        // This starts the watches on the tables that make up the output.
        output.update(&mut engine);
        Self { engine, output }
    }

    /// Gives the next translation the answers to an earlier one's queries.
    pub fn set_answers(&mut self, answers: &Answers) {
        self.engine.set_answers(answers);
    }

    pub fn translate(&mut self, snapshot: &Snapshot) -> Translation {
        let jobs = self.engine.update(snapshot);
        self.output.update(&mut self.engine);
        tracing::debug!(jobs, "translated");
        self.output.translation.clone()
    }
}

/// A stage reads only what reviews and the stages above it wrote. After each job comes what to do if it panics.
fn stages(reach: Reach) -> Engine {
    use Kind::*;
    use {ownership::settings::InUse, route::ownership::NAMED_ROUTES};
    const STREAM_ROUTES: &[Kind] = &[TLSRoute, TCPRoute, UDPRoute];
    const JUDGED_BY_EFFECT: &[Kind] = &[
        BackendTLSPolicy,
        TrafficPolicy,
        ListenerPolicy,
        BackendConfigPolicy,
        Backend,
        DirectResponse,
        GatewayExtension,
    ];
    const ROUTE: &[engine::ObjectJob] = &[route::translate, route::close, route::refuse];
    let mut e = Engine::new(reach);

    e.per_object("slice", &[EndpointSlice], &[endpoints::index]);
    e.per_object("grant", &[ReferenceGrant], &[reference::index_grant]);
    e.per_object("key pair", &[Secret], &[secret::read_key_pair, secret::refuse_key_pair]);
    e.per_object("listener set", &[ListenerSet], &[gateway::listener_set::index]);
    let backend_tls = [policy::backend_tls::translate, policy::backend_tls::refuse];
    e.per_object("backend TLS", &[BackendTLSPolicy], &backend_tls);
    e.per_object("backend", &[Backend], &[external::translate, external::refuse]);
    e.per_object(
        "direct response",
        &[DirectResponse],
        &[direct_response::translate, policy::refuse_object],
    );
    e.per_object(
        "backend config",
        &[BackendConfigPolicy],
        &[policy::backend_config::translate, policy::refuse],
    );
    e.per_object(
        "extension",
        &[GatewayExtension],
        &[policy::extension::translate, policy::extension::refuse],
    );
    e.per_object(
        "listener policy",
        &[ListenerPolicy],
        &[policy::listener::translate, policy::refuse],
    );
    e.per_object("traffic policy", &[TrafficPolicy], &[policy::traffic::translate, policy::refuse]);

    e.per_object("class", &[GatewayClass], &[class::translate, class::refuse]);
    e.per_object("ownership", &[ListenerPolicy], &[ownership::settings::translate]);
    e.per_object_while::<InUse>("listener hostnames", &[Gateway], &[gateway::ownership::stake]);
    e.per_object_while::<InUse>("route hostnames", NAMED_ROUTES, &[route::ownership::stake]);
    e.per_key::<ownership::Claims>("first claim", &[ownership::choose, hold_owner]);
    e.per_key::<ownership::FirstClaims>("hostname owner", &[ownership::publish, hold_owner]);
    e.per_key::<ownership::OwnedUnder>("wildcard owners", &[ownership::collect]);
    e.per_object("gateway", &[Gateway], &[gateway::translate, gateway::refuse]);
    e.per_object("budgets", &[Gateway], &[budget::read_limits]);
    e.per_object("claim", STREAM_ROUTES, &[route::contest::stake]);
    e.per_object("HTTP route", &[HTTPRoute, GRPCRoute], ROUTE);
    e.per_object("stream route", STREAM_ROUTES, ROUTE);
    e.review::<budget::Charges>("namespace budget", &[budget::review_namespace, hold_owner]);

    use policy::traffic::sets;
    e.per_key::<sets::WantedSets>("protection", &[sets::assemble, sets::close]);
    e.per_key::<socket::Entrances>("listener", &[socket::open, hold_place]);
    e.per_key::<output::Owned>("fence", &[ownership::fence::build, hold_owner]);
    e.per_key::<host::Offers>("host", &[host::assemble, host::close, hold_place]);
    e.per_key::<fallback::Heirs>("heirs", &[fallback::count]);
    e.review::<fallback::Crowds>("fallback", &[fallback::choose]);
    e.per_key::<host::Incomplete>("fallback host", &[host::complete, host::close, hold_place]);
    e.per_key::<socket::Streams>("relay", &[socket::relay, socket::close_relay, hold_place]);
    e.per_key::<socket::Pieces>("socket", &[socket::assemble, hold_owner]);
    e.per_key::<cluster::Wanted>("cluster", &[cluster::assemble, cluster::close, hold_owner]);
    e.per_key::<secret::Wanted>("secret", &[secret::deliver, hold_owner]);

    e.per_key::<gateway::owner::Uncounted>("route count", &[gateway::owner::count_routes]);
    e.per_key::<policy::Reports>("policy effect", &[policy::collect]);
    e.per_object("policy verdict", JUDGED_BY_EFFECT, &[policy::judge]);
    let parameters = [class::judge_parameters, class::refuse_parameters];
    e.per_object("parameters", &[GatewayParameters], &parameters);
    e
}

fn hold_place(cx: &engine::Cx, place: &socket::Place) {
    output::hold_gateway(cx, &place.gateway);
}

fn hold_owner<T>(cx: &engine::Cx, (gateway, _): &(Key, T)) {
    output::hold_gateway(cx, gateway);
}
