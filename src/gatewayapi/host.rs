//! Virtual hosts: the rules of every route that applies to a hostname, in order of precedence.

use std::{cmp::Reverse, sync::Arc};

use super::engine::{Cx, tables};
use super::{output, route::yielding, seniority::Seniority, socket::Place};
use crate::ir::{self, Hostname};

tables! {
    /// A row from each route of a host, and one from the listener whose own hostname it is.
    pub Offers: Place => Box<Offer>;
}

#[derive(PartialEq)]
pub struct Offer {
    /// The hostname of the listener that the host belongs to.
    pub listener: Hostname,
    pub tls: bool,
    pub route: Option<Routing>,
}

#[derive(PartialEq)]
pub struct Routing {
    pub hostname: HostnameRank,
    pub seniority: Seniority,
    pub rules: Box<[(MatchRank, Arc<ir::Rule>)]>,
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
    let offer = Offer { listener: place.hostname.clone(), tls, route: None };
    cx.emit::<Offers>(place.clone(), Box::new(offer));
}

pub fn assemble(cx: &Cx, place: &Place) {
    let Some(offer) = cx.get::<Offers>(place) else { return };
    let mut rules = Vec::new();
    // The routes of each narrower hostname, by seniority. A route is listed at its narrowest.
    let mut listed: Vec<Vec<&Routing>> = Vec::new();
    for hostname in place.hostname.coverers().take_while(|wider| offer.listener.covers(wider)) {
        let routes: Vec<_> = routes(cx, &place.at(hostname))
            .filter(|route| !listed.iter().any(|narrower| includes(narrower, route)))
            .collect();
        let mut ranked: Vec<_> = (routes.iter())
            .flat_map(|route| route.rules.iter().map(|(rank, rule)| (route.hostname, *rank, rule)))
            .collect();
        // The sort is stable, so ties go to the senior route and then to its earlier rule.
        ranked.sort_by_key(|(hostname, rank, _)| Reverse((*hostname, *rank)));
        let complete = ranked.iter().any(|(.., rule)| catches_everything(&rule.matcher));
        rules.extend(ranked.into_iter().map(|(_, rank, rule)| (rank, rule)));
        // Not reading the wildcards keeps a change to one of them from rerunning this host.
        if complete {
            break;
        }
        listed.push(routes);
    }
    let mut rules = yielding::resolve(rules);
    rules.shrink_to_fit();
    publish(cx, place, offer, rules);
}

/// The host stays, with no rules, so that its requests do not fall to a wildcard.
pub fn close(cx: &Cx, place: &Place) {
    let Some(offer) = cx.get::<Offers>(place) else { return };
    routes(cx, place).for_each(|route| cx.emit::<output::Crashes>(route.seniority.id.clone(), ()));
    publish(cx, place, offer, Vec::new());
}

fn routes<'a>(cx: &Cx<'a>, place: &Place) -> impl Iterator<Item = &'a Routing> + use<'a> {
    let offers = cx.all::<Offers, _>(place, |offer| offer.route.as_ref().map(|r| &r.seniority));
    offers.into_iter().filter_map(|offer| offer.route.as_ref())
}

fn includes(by_seniority: &[&Routing], route: &Routing) -> bool {
    by_seniority.binary_search_by_key(&&route.seniority, |other| &other.seniority).is_ok()
}

fn publish(cx: &Cx, place: &Place, offer: &Offer, rules: Vec<Arc<ir::Rule>>) {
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
