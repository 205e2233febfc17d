//! Virtual hosts: the rules of every route that applies to a hostname, in order of precedence.

use std::sync::Arc;

use super::fallback::{FallbackHosts, FallbackWalk};
use super::yielding;
use crate::gatewayapi::engine::{Cx, tables};
use crate::gatewayapi::gateway::hostname_owners::Owners;
use crate::gatewayapi::gateway::mode::ServingListeners;
use crate::gatewayapi::policy::listener::FilteredListeners;
use crate::gatewayapi::policy::traffic::not_found::NotFound;
use crate::gatewayapi::report::output::{self, SocketHost};
use crate::gatewayapi::route::hosts::{HostEntry, HostRoutes, RouteRules, Wildcards};
use crate::gatewayapi::route::ranking::Ranking;
use crate::ir;

tables! {
    /// The hosts that fall back to a wildcard's rules.
    pub IncompleteHosts: SocketHost => ();
}

/// Publishes a host, unless it must first wait for its share of the wildcards' rules.
pub fn assemble(cx: &Cx, socket_host: &SocketHost) {
    let Some(entry) = cx.get::<HostRoutes>(socket_host) else { return };
    let own = Ranking::of(cx, socket_host);
    // Not reading the wildcards keeps a change to one of them from rerunning this host.
    if !own.is_complete() {
        let wildcards = Vec::from_iter(wildcards(cx, socket_host, entry));
        if !wildcards.is_empty() {
            for wildcard in wildcards {
                cx.emit::<FallbackHosts>((wildcard, namespace(socket_host, &own).clone()), ());
            }
            return cx.emit::<IncompleteHosts>(socket_host.clone(), ());
        }
    }
    publish(cx, socket_host, entry, &own);
}

/// Publishes a host with its own rules, then those of each wider hostname.
pub fn complete(cx: &Cx, socket_host: &SocketHost) {
    let Some(entry) = cx.get::<HostRoutes>(socket_host) else { return };
    let mut ranking = Ranking::of(cx, socket_host).into_owned();
    let namespace = namespace(socket_host, &ranking).clone();
    let mut walk = FallbackWalk::new(&namespace);
    let owners = Owners::of(cx, &socket_host.gateway);
    let is_allowed = |route: &&RouteRules| {
        owners.as_ref().is_none_or(|it| it.allows(route.namespace(), &socket_host.hostname))
    };
    // A route counts at the narrowest of its hostnames.
    for (wildcard, distance) in wildcards(cx, socket_host, entry).zip(1..) {
        for route in walk.inherit(cx, &wildcard).into_iter().filter(is_allowed) {
            ranking.add(route, distance);
        }
        if ranking.is_complete() {
            break;
        }
    }
    publish(cx, socket_host, entry, &ranking);
}

/// Whose host it is, when the copies of wildcards' rules are shared out.
fn namespace<'a>(socket_host: &'a SocketHost, own: &'a Ranking) -> &'a Arc<str> {
    own.senior_namespace().unwrap_or(&socket_host.gateway.namespace)
}

/// Those over `socket_host` that its listener has routes for, from the narrowest.
fn wildcards(
    cx: &Cx,
    socket_host: &SocketHost,
    entry: &HostEntry,
) -> impl Iterator<Item = SocketHost> {
    let wider =
        socket_host.hostname.coverers().skip(1).take_while(|wider| entry.listener.covers(wider));
    wider.map(|hostname| socket_host.at(hostname)).filter(|wider| cx.count::<Wildcards>(wider) > 0)
}

/// The host stays, with no rules, so that its requests do not fall to a wildcard.
pub fn close(cx: &Cx, socket_host: &SocketHost) {
    let Some(entry) = cx.get::<HostRoutes>(socket_host) else { return };
    for route in routes(cx, socket_host) {
        cx.emit::<output::Crashes>(route.seniority.id.clone(), ());
    }
    publish(cx, socket_host, entry, &Ranking::default());
}

/// By seniority.
pub fn routes<'a>(
    cx: &Cx<'a>,
    socket_host: &SocketHost,
) -> impl Iterator<Item = &'a RouteRules> + use<'a> {
    let entries =
        cx.all::<HostRoutes, _>(socket_host, |entry| entry.route.as_ref().map(|r| &r.seniority));
    entries.into_iter().filter_map(|entry| entry.route.as_ref())
}

fn publish(cx: &Cx, socket_host: &SocketHost, entry: &HostEntry, ranking: &Ranking) {
    let rules = yielding::resolve(ranking).into();
    let key = ir::HostKey { port: socket_host.socket.port, hostname: socket_host.hostname.clone() };
    let chain = entry.tls.then(|| entry.listener.clone());
    let mode = chain.clone().and_then(|chain| cx.get::<ServingListeners>(&socket_host.at(chain)));
    let validation = mode.and_then(|mode| mode.termination()?.client_validation.as_ref());
    let needs_certificate = validation.is_some_and(|validation| validation.required);
    let listener = (!ranking.is_complete()).then(|| socket_host.at(entry.listener.clone()));
    let not_found = listener.and_then(|listener| cx.get::<NotFound>(&listener).cloned());
    let listener_filters =
        cx.get::<FilteredListeners>(&socket_host.at(entry.listener.clone())).cloned();
    let host = ir::VirtualHost { chain, needs_certificate, rules, listener_filters, not_found };
    cx.emit::<output::Hosts>((socket_host.gateway.clone(), key), Arc::new(host));
}
