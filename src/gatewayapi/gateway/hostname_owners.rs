//! Hostname ownership: which namespaces may use a hostname on a Gateway whose owner asks for it.
//!
//! ```text
//! ListenerPolicy ─▶ Settings ─┬──────────────────────────┬─▶ Owners: asked by ListenerSets,
//! ListenerSets, routes ─▶ Claims ─▶ choose ─▶ FirstClaims ┘           routes and hosts
//!                                                 └─▶ publish ─▶ output::Owned ─▶ fence
//! ```

use std::sync::Arc;

use crate::api::Key;
use crate::api::policy::listener::Unlisted;
use crate::gatewayapi::engine::{Cx, tables};
use crate::gatewayapi::policy::listener::ownership::{Ownership, OwnershipSettings};
use crate::gatewayapi::report::output::{self, Namespaces};
use crate::gatewayapi::resolve::seniority::Seniority;
use crate::ir::Hostname;

pub const NOT_OWNED: &str = "HostnameNotOwned";

tables! {
    /// By Gateway, a row from each route and ListenerSet that claims a hostname, or from the
    /// policy that lists it.
    pub HostnameClaims: (Key, Hostname) => Seniority;
    /// The oldest claim to each hostname.
    pub FirstClaims: (Key, Hostname) => Seniority;
    /// By wildcard and namespace, a row for each narrower hostname that the namespace owns.
    pub OwnedUnder: (Key, Hostname, Arc<str>) => ();
    /// The namespaces that own a hostname under each wildcard. Each is listed once, so that one
    /// more hostname seldom translates a Gateway again.
    OwnersUnder: (Key, Hostname) => Arc<str>;
}

/// The owners of one Gateway's hostnames.
pub struct Owners<'a, 'cx> {
    cx: &'a Cx<'cx>,
    gateway: &'a Key,
    pub policy: &'cx Seniority,
    ownership: &'cx Ownership,
}

impl<'a, 'cx> Owners<'a, 'cx> {
    /// `None` if ownership is off.
    pub fn of(cx: &'a Cx<'cx>, gateway: &'a Key) -> Option<Self> {
        let (policy, ownership) =
            cx.all::<OwnershipSettings, _>(gateway, |(policy, _)| policy).first()?;
        Some(Self { cx, gateway, policy, ownership })
    }

    pub fn listed(&self) -> impl Iterator<Item = &'cx Hostname> + use<'cx> {
        self.ownership.listed.keys()
    }

    /// Whether using `hostname` would be a claim to it.
    pub fn is_claimable(&self, hostname: &Hostname) -> bool {
        self.ownership.unlisted == Unlisted::FirstClaim
            && !hostname.is_any()
            && self.listed_for(hostname).is_none()
    }

    fn listed_for(&self, hostname: &Hostname) -> Option<&'cx Namespaces> {
        hostname.coverers().find_map(|name| self.ownership.listed.get(&name))
    }

    /// A claim to a wildcard holds the names under it, but for those that were claimed before.
    fn first_claimant(&self, hostname: &Hostname) -> Option<&'cx Arc<str>> {
        let claim = |name| self.cx.get::<FirstClaims>(&(self.gateway.clone(), name));
        Some(&hostname.coverers().filter_map(claim).min()?.id.key.namespace)
    }

    pub fn allows(&self, namespace: &str, hostname: &Hostname) -> bool {
        if *self.gateway.namespace == *namespace {
            return true;
        }
        match (self.listed_for(hostname), self.ownership.unlisted) {
            (Some(listed), _) => listed.contains(namespace),
            (None, Unlisted::FirstClaim) => {
                self.first_claimant(hostname).is_none_or(|first| **first == *namespace)
            }
            (None, Unlisted::Shared) => true,
            (None, Unlisted::Refused) => false,
        }
    }

    /// Whether `namespace` may use every hostname that has an owner and that `wildcard` covers.
    pub fn allows_all_under(&self, namespace: &str, wildcard: &Hostname) -> bool {
        let key = (self.gateway.clone(), wildcard.clone());
        let owners = self.cx.all::<OwnersUnder, _>(&key, |owner| owner);
        let mut listed = self.listed().filter(|name| wildcard.covers(name));
        *self.gateway.namespace == *namespace
            || owners.iter().all(|owner| ***owner == *namespace)
                && listed.all(|name| self.allows(namespace, name))
    }

    /// It names no owner, which may be another tenant. `what` is a hostname, or words for some.
    pub fn problem(&self, namespace: &str, what: impl std::fmt::Display) -> String {
        format!(
            "namespace {namespace} does not own {what} on Gateway {}; use another hostname, or \
             have it listed for this namespace in spec.hostnameOwnership of {}",
            self.gateway, self.policy.id
        )
    }
}

pub fn choose(cx: &Cx, key: &(Key, Hostname)) {
    // What is made from an Ingress follows from who won, so only the Ingress itself counts.
    let claims = cx.all::<HostnameClaims, _>(key, |_| ()).into_iter();
    if let Some(first) = claims.filter(|claim| !claim.id.is_made()).min() {
        cx.emit::<FirstClaims>(key.clone(), first.clone());
    }
}

/// Says who owns a hostname that is listed or claimed, unless its claim lost to a wider one.
pub fn publish(cx: &Cx, key: &(Key, Hostname)) {
    let (gateway, hostname) = key;
    let Some(owners) = Owners::of(cx, gateway) else { return };
    let publish = |mut namespaces: Namespaces| {
        namespaces.insert(gateway.namespace.clone());
        cx.emit::<output::Owned>(key.clone(), namespaces);
    };
    if let Some(listed) = owners.listed_for(hostname) {
        return publish(listed.clone());
    }
    let Some(claim) = cx.get::<FirstClaims>(key) else { return };
    let namespace = &claim.id.key.namespace;
    if owners.first_claimant(hostname) == Some(namespace) {
        publish([namespace.clone()].into());
        for wider in hostname.coverers().skip(1).filter(|wider| !wider.is_any()) {
            cx.emit::<OwnedUnder>((gateway.clone(), wider, namespace.clone()), ());
        }
    }
}

pub fn collect(cx: &Cx, (gateway, wildcard, namespace): &(Key, Hostname, Arc<str>)) {
    cx.emit::<OwnersUnder>((gateway.clone(), wildcard.clone()), namespace.clone());
}
