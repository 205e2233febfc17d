//! Virtual hosts: the rules of every route that applies to a hostname, in order of precedence.

use std::{cmp::Reverse, sync::Arc};

use super::assemble::fallback::{Heir, Heirs};
use super::engine::{Cx, tables};
use super::ownership::Owners;
use super::{output, route::yielding, seniority::Seniority, socket::Place};
use crate::ir::{self, Hostname};

tables! {
    /// A row from each route of a host, and one from the listener whose own hostname it is.
    pub Offers: Place => Box<Offer>;
    /// A row from each route of a hostname that is not exact.
    Wildcards: Place => ();
    /// The hosts that fall back to a wildcard's rules.
    pub Incomplete: Place => ();
}

#[derive(PartialEq)]
pub struct Offer {
    /// The hostname of the listener that the host belongs to.
    pub listener: Hostname,
    pub tls: bool,
    pub route: Option<Routing>,
}

#[derive(Clone, PartialEq)]
pub struct Routing {
    pub hostname: HostnameRank,
    pub seniority: Seniority,
    pub rules: Arc<[(MatchRank, Arc<ir::Rule>)]>,
    /// What the route may spend on copies of these rules in narrower hosts.
    pub spare: u64,
}

impl Routing {
    pub fn namespace(&self) -> &Arc<str> {
        &self.seniority.id.key.namespace
    }
}

/// How specific a route's matching hostname is. The greater wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct HostnameRank {
    exact: bool,
    length: u8,
}

impl HostnameRank {
    pub fn of(hostname: &Hostname) -> Self {
        Self { exact: hostname.is_exact(), length: hostname.len() as u8 }
    }
}

/// How specific a match is, criterion by criterion. The greater wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct MatchRank {
    criteria: [u16; 5],
    yields: bool,
}

impl MatchRank {
    pub fn new(criteria: [usize; 5]) -> Self {
        Self { criteria: criteria.map(|count| count.try_into().unwrap_or(u16::MAX)), yields: false }
    }

    /// For a match that is not served itself, but [closes](yielding) parts of later ones.
    pub fn yielding(self) -> Self {
        Self { yields: true, ..self }
    }

    pub fn yields(self) -> bool {
        self.yields
    }
}

pub fn reserve(cx: &Cx, place: &Place, tls: bool) {
    set_apart(cx, place, place.hostname.clone(), tls);
}

/// Gives a hostname a host of its own, so that its requests do not go to a wildcard's host.
pub fn set_apart(cx: &Cx, place: &Place, listener: Hostname, tls: bool) {
    cx.emit::<Offers>(place.clone(), Box::new(Offer { listener, tls, route: None }));
}

pub fn offer(cx: &Cx, place: &Place, offer: Offer) {
    if !place.hostname.is_exact() {
        cx.emit::<Wildcards>(place.clone(), ());
    }
    cx.emit::<Offers>(place.clone(), Box::new(offer));
}

/// Publishes a host, unless it must first wait for its share of the wildcards' rules.
pub fn assemble(cx: &Cx, place: &Place) {
    let Some(offer) = cx.get::<Offers>(place) else { return };
    let own = Vec::from_iter(routes(cx, place));
    // Not reading the wildcards keeps a change to one of them from rerunning this host.
    if !is_complete(&own) {
        let wildcards = Vec::from_iter(wildcards(cx, place, offer));
        if !wildcards.is_empty() {
            for wildcard in wildcards {
                cx.emit::<Heirs>((wildcard, namespace(place, &own).clone()), ());
            }
            return cx.emit::<Incomplete>(place.clone(), ());
        }
    }
    publish(cx, place, offer, yielding::resolve(ranked(&own)));
}

/// Publishes a host with its own rules, then those of each wider hostname.
pub fn complete(cx: &Cx, place: &Place) {
    let Some(offer) = cx.get::<Offers>(place) else { return };
    // The routes of each hostname, by seniority. A route is listed at its narrowest.
    let mut listed = vec![Vec::from_iter(routes(cx, place))];
    let mut heir = Heir::new(namespace(place, &listed[0]));
    let owners = Owners::of(cx, &place.gateway);
    for wildcard in wildcards(cx, place, offer) {
        let mut routes = heir.inherit(cx, &wildcard);
        routes.retain(|route| !listed.iter().any(|narrower| includes(narrower, route)));
        if let Some(owners) = &owners {
            routes.retain(|route| owners.allows(route.namespace(), &place.hostname));
        }
        let is_last = is_complete(&routes);
        listed.push(routes);
        if is_last {
            break;
        }
    }
    publish(cx, place, offer, yielding::resolve(listed.iter().flat_map(|routes| ranked(routes))));
}

/// Whose host it is, when the copies of wildcards' rules are shared out.
fn namespace<'a>(place: &'a Place, own: &[&'a Routing]) -> &'a Arc<str> {
    own.first().map_or(&place.gateway.namespace, |senior| senior.namespace())
}

/// Those over `place` that its listener has routes for, from the narrowest.
fn wildcards(cx: &Cx, place: &Place, offer: &Offer) -> impl Iterator<Item = Place> {
    let wider = place.hostname.coverers().skip(1).take_while(|wider| offer.listener.covers(wider));
    wider.map(|hostname| place.at(hostname)).filter(|wider| cx.count::<Wildcards>(wider) > 0)
}

fn is_complete(routes: &[&Routing]) -> bool {
    let mut rules = routes.iter().flat_map(|route| route.rules.iter());
    rules.any(|(_, rule)| catches_everything(&rule.matcher))
}

fn ranked<'a>(
    by_seniority: &[&'a Routing],
) -> impl Iterator<Item = (MatchRank, &'a Arc<ir::Rule>)> + use<'a> {
    let mut ranked: Vec<_> = (by_seniority.iter())
        .flat_map(|route| route.rules.iter().map(|(rank, rule)| (route.hostname, *rank, rule)))
        .collect();
    // The sort is stable, so ties go to the senior route and then to its earlier rule.
    ranked.sort_by_key(|(hostname, rank, _)| Reverse((*hostname, *rank)));
    ranked.into_iter().map(|(_, rank, rule)| (rank, rule))
}

/// The host stays, with no rules, so that its requests do not fall to a wildcard.
pub fn close(cx: &Cx, place: &Place) {
    let Some(offer) = cx.get::<Offers>(place) else { return };
    routes(cx, place).for_each(|route| cx.emit::<output::Crashes>(route.seniority.id.clone(), ()));
    publish(cx, place, offer, Vec::new());
}

/// By seniority.
pub fn routes<'a>(cx: &Cx<'a>, place: &Place) -> impl Iterator<Item = &'a Routing> + use<'a> {
    let offers = cx.all::<Offers, _>(place, |offer| offer.route.as_ref().map(|r| &r.seniority));
    offers.into_iter().filter_map(|offer| offer.route.as_ref())
}

fn includes(by_seniority: &[&Routing], route: &Routing) -> bool {
    by_seniority.binary_search_by_key(&&route.seniority, |other| &other.seniority).is_ok()
}

fn publish(cx: &Cx, place: &Place, offer: &Offer, mut rules: Vec<Arc<ir::Rule>>) {
    rules.shrink_to_fit();
    let key = ir::HostKey { port: place.socket.port, hostname: place.hostname.clone() };
    let host = ir::VirtualHost { chain: offer.tls.then(|| offer.listener.clone()), rules };
    cx.emit::<output::Hosts>((place.gateway.clone(), key), Arc::new(host));
}

pub fn catches_everything(ir::Matcher { path, method, headers, query }: &ir::Matcher) -> bool {
    matches!(path, ir::PathMatch::Prefix(prefix) if &**prefix == "/")
        && method.is_none()
        && headers.is_empty()
        && query.is_empty()
}
