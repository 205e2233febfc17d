//! A route for each backend, where the backends of a rule have filters that only a route can carry.
//!
//! Envoy gives a request one random number, which all its routes and mirrors see. So each route
//! takes the numbers below the end of its share that the earlier routes have left.

use std::ops::Range;

use super::proto::route;
use super::{cross_origin, filters::session};
use crate::ir::{self, BackendShare, DRAWS, HostKey, Hostname};

pub fn routes(
    rule: &ir::Rule,
    shares: &[BackendShare],
    host: &Hostname,
    listener: &HostKey,
) -> Vec<route::Route> {
    let of_share = |BackendShare { rule, .. }: &BackendShare| {
        cross_origin::routes(rule, super::route::own_routes(rule, host, listener))
    };
    let by_share = Vec::from_iter(shares.iter().map(of_share));
    let mut routes = session::kept(rule, by_share.iter().flatten());
    for (share, own) in shares.iter().zip(by_share).filter(|(it, _)| !it.draws.is_empty()) {
        let marking = own.into_iter().flat_map(|route| session::marking(rule, route));
        routes.extend(marking.map(|route| drawn(route, &share.draws)));
    }
    routes
}

fn drawn(mut route: route::Route, draws: &Range<u32>) -> route::Route {
    if draws.end < DRAWS {
        route.r#match.get_or_insert_default().runtime_fraction =
            super::route::per_million(draws.end);
    }
    // A mirror takes the numbers below its own, and this route sees only those of its share.
    if let Some(route::route::Action::Route(action)) = &mut route.action {
        let mirrors = action.request_mirror_policies.iter_mut();
        for part in mirrors.filter_map(|it| it.runtime_fraction.as_mut()?.default_value.as_mut()) {
            let taken = draws.len() as u64 * u64::from(part.numerator) / u64::from(DRAWS);
            part.numerator = draws.start + taken as u32;
        }
    }
    route
}
