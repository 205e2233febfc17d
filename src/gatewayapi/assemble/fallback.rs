//! Which routes of a wildcard are copied into the narrower hosts under it.
//!
//! Envoy looks in one virtual host only, so a host whose own rules do not take every request
//! needs a copy of the wildcards' rules. One tenant may write the wildcard and another the hosts,
//! so neither is refused for their product. The wildcard's route pays for its copies from what is
//! left of its budget. They go to its own namespace's hosts first, then to the namespaces with the
//! fewest, so a tenant that adds hostnames by the thousand loses its own copies and no one else's.
//!
//! ```text
//! host ─▶ FallbackHosts ─▶ count ─▶ FallbackCounts ─▶ choose ─▶ Fallbacks ─▶ host
//!                                        └────▶ Uncopied ──▶ the route's status
//! ```

use std::collections::BTreeMap;
use std::sync::Arc;

use super::host;
use crate::gatewayapi::engine::{Cx, tables};
use crate::gatewayapi::report::output::SocketHost;
use crate::gatewayapi::report::size::Size;
use crate::gatewayapi::resolve::limits::Limits;
use crate::gatewayapi::route::budget::Uncopied;
use crate::gatewayapi::route::hosts::RouteRules;
use crate::ir::{Action, cost};

/// The most hostnames that one HTTPRoute or GRPCRoute can add.
const HOSTNAMES_PER_ROUTE: u64 = 16;

tables! {
    /// By wildcard and namespace, a row from each host that would fall back to the wildcard.
    pub FallbackHosts: (SocketHost, Arc<str>) => ();
    /// How many hosts fall back to each wildcard, rounded to a power of two, so that one more
    /// seldom changes anything.
    pub FallbackCounts: SocketHost => (Arc<str>, u64);
    /// How many of each namespace's hosts fall back to each wildcard, rounded as in
    /// `FallbackCounts`.
    NamespaceFallbackCounts: (SocketHost, Arc<str>) => u64;
    /// Which of a wildcard's routes are copied, and into whose hosts.
    Fallbacks: SocketHost => Fallback;
}

#[derive(Default, PartialEq)]
struct Fallback {
    /// By seniority.
    routes: Vec<(RouteRules, Extent)>,
    /// By namespace, how far all its protected routes are copied, if not everywhere.
    protected: BTreeMap<Arc<str>, Extent>,
}

/// Which hosts have a copy of a route.
#[derive(Clone, Copy, Default, PartialEq)]
struct Extent {
    /// Those of its own namespace.
    own: bool,
    /// Those of each other namespace that has no more than this many.
    others: u64,
}

impl Extent {
    const EVERYWHERE: Self = Self { own: true, others: u64::MAX };

    fn and(self, other: Self) -> Self {
        Self { own: self.own && other.own, others: self.others.min(other.others) }
    }
}

pub fn count(cx: &Cx, key: &(SocketHost, Arc<str>)) {
    let hosts = (cx.count::<FallbackHosts>(key) as u64).next_power_of_two();
    cx.emit::<NamespaceFallbackCounts>(key.clone(), hosts);
    cx.emit::<FallbackCounts>(key.0.clone(), (key.1.clone(), hosts));
}

pub fn choose(cx: &Cx, wildcard: &SocketHost) {
    let mut copies = Copies::new(cx, wildcard);
    let mut fallback = Fallback::default();
    let routes = Vec::from_iter(host::routes(cx, wildcard).map(|route| (route, copies.add(route))));
    for (route, extent) in &routes {
        if is_protected(route) && *extent != Extent::EVERYWHERE {
            let all = fallback.protected.entry(route.namespace().clone()).or_insert(*extent);
            *all = all.and(*extent);
        }
    }
    for (route, extent) in routes {
        let extent =
            fallback.protected.get(route.namespace()).map_or(extent, |all| all.and(extent));
        if extent != Extent::EVERYWHERE {
            let key = (wildcard.gateway.clone(), route.seniority.id.clone());
            let cost = Size::at_least(copy_cost(route).saturating_mul(copies.hosts));
            cx.emit::<Uncopied>(
                key,
                (format!("{}:{}", wildcard.hostname, wildcard.socket.port), cost),
            );
        }
        if extent != Extent::default() {
            fallback.routes.push((route.clone(), extent));
        }
    }
    cx.emit::<Fallbacks>(wildcard.clone(), fallback);
}

fn copy_cost(route: &RouteRules) -> u64 {
    route.rules.iter().filter(|(rank, _)| !rank.yields()).map(|(_, rule)| cost::rule(rule)).sum()
}

/// A failure may stand for protection that is broken.
fn is_protected(route: &RouteRules) -> bool {
    route.rules.iter().any(|(_, rule)| {
        !rule.filters.protection.is_empty()
            || !rule.filters.external_auth.is_empty()
            || rule.backend_filters().any(|own| !own.external_auth.is_empty())
            || matches!(rule.action, Action::Respond { status: 500 | 503 })
    })
}

/// The copies of one wildcard's routes so far.
pub struct Copies<'a> {
    limits: Limits,
    hosts: u64,
    hosts_by_namespace: BTreeMap<&'a str, u64>,
    /// The namespaces, grouped by how many hosts each has.
    groups: BTreeMap<u64, Group>,
    /// By the routes' namespace.
    spending: BTreeMap<&'a str, Spending>,
}

#[derive(Default)]
struct Group {
    hosts: u64,
    /// What each of its hosts has been given.
    per_host: u64,
}

#[derive(Default)]
struct Spending {
    total: u64,
    per_own_host: u64,
}

impl<'a> Copies<'a> {
    fn new(cx: &Cx<'a>, wildcard: &SocketHost) -> Self {
        let counts = cx.all::<FallbackCounts, _>(wildcard, |count| count);
        let mut groups = BTreeMap::<_, Group>::new();
        for (_, hosts) in &counts {
            groups.entry(*hosts).or_default().hosts += hosts;
        }
        Self {
            limits: Limits::of(cx, &wildcard.gateway),
            hosts: counts.iter().map(|(_, hosts)| hosts).sum(),
            hosts_by_namespace: counts.iter().map(|(name, hosts)| (&**name, *hosts)).collect(),
            groups,
            spending: BTreeMap::new(),
        }
    }

    /// Copies a route as far as the budgets go.
    fn add(&mut self, route: &'a RouteRules) -> Extent {
        let (limits, cost) = (self.limits, copy_cost(route));
        let own_hosts = self.hosts_by_namespace.get(&**route.namespace()).copied().unwrap_or(0);
        let Spending { total, per_own_host } = self.spending.entry(route.namespace()).or_default();
        let mut left = route.spare.min(limits.namespace.saturating_sub(*total));
        let mut copy = |hosts: u64, in_a_namespace: u64, per_host: &mut u64| {
            // The hosts that one new route brings must not cost more than a route may.
            let brought = (*per_host + cost) * in_a_namespace.min(HOSTNAMES_PER_ROUTE);
            let all = cost.saturating_mul(hosts);
            let fits = hosts == 0 || all <= left && brought <= limits.route;
            if fits && hosts > 0 {
                (left, *total, *per_host) = (left - all, *total + all, *per_host + cost);
            }
            fits
        };
        let mut extent = Extent { own: copy(own_hosts, own_hosts, per_own_host), others: 0 };
        for (&size, group) in &mut self.groups {
            let hosts = group.hosts - if size == own_hosts { size } else { 0 };
            if !copy(hosts, size, &mut group.per_host) {
                return extent;
            }
            extent.others = size;
        }
        Extent { others: u64::MAX, ..extent }
    }
}

/// Goes through the wildcards over one host, from the narrowest.
pub struct FallbackWalk<'a> {
    namespace: &'a Arc<str>,
    /// Those with a protected route that this host lacks. Its requests must not fall to a route of
    /// theirs that is open, and that may well have the same backend.
    barred: Vec<&'a Arc<str>>,
}

impl<'a> FallbackWalk<'a> {
    pub fn new(namespace: &'a Arc<str>) -> Self {
        Self { namespace, barred: Vec::new() }
    }

    /// The routes of `wildcard` that the host gets, by seniority.
    pub fn inherit(&mut self, cx: &Cx<'a>, wildcard: &SocketHost) -> Vec<&'a RouteRules> {
        let hosts = cx.get::<NamespaceFallbackCounts>(&(wildcard.clone(), self.namespace.clone()));
        let (Some(hosts), Some(fallback)) = (hosts, cx.get::<Fallbacks>(wildcard)) else {
            return Vec::new();
        };
        let own = self.namespace;
        let reaches = |namespace: &Arc<str>, extent: &Extent| {
            if namespace == own { extent.own } else { *hosts <= extent.others }
        };
        let lacking = fallback.protected.iter().filter(|(name, extent)| !reaches(name, extent));
        self.barred.extend(lacking.map(|(name, _)| name));
        let routes = fallback.routes.iter().filter(|(route, extent)| {
            reaches(route.namespace(), extent) && !self.barred.contains(&route.namespace())
        });
        routes.map(|(route, _)| route).collect()
    }
}
