//! Hostname ownership, for listeners. Which of them serve depends on who owns what, and that on
//! which routes they admit, so the listeners are first offered as they are written.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::conflict::Dispatch;
use super::hostname_owners::{HostnameClaims, NOT_OWNED, Owners};
use super::listener::Listener;
use super::owner::ListenerOwner;
use super::parent::{self, Section, SectionIndex, Wanted};
use super::tls::Frontend;
use super::{listener_set, reservation};
use crate::api::gateway::{DefaultScope, Gateway, ListenerSet, Protocol};
use crate::api::{Key, Object, ObjectId};
use crate::gatewayapi::engine::{Cx, tables};
use crate::gatewayapi::policy::listener::ownership::OwnershipSettings;
use crate::gatewayapi::report::effect::{self, Effect};
use crate::gatewayapi::report::field::SPEC;
use crate::gatewayapi::resolve::seniority::Seniority;
use crate::ir::{Hostname, Socket};

tables! {
    /// The Gateways that have ownership on, and their ListenerSets.
    pub OwnedParents: ObjectId => Key;
    /// Their listeners, by what routes ask for.
    pub OwnedSections: (ObjectId, Wanted) => Vec<Arc<Section>>;
    /// The Gateways that have ownership on, and take routes which ask for a default Gateway.
    pub OwnedDefaults: () => ObjectId;
    /// The sockets that tell hostnames apart, of each Gateway that has ownership on.
    pub Sockets: Key => Vec<Socket>;
}

impl SectionIndex for OwnedSections {}

/// Lists a Gateway's listeners for routes to claim hostnames on, and makes the claims of its policy
/// and its ListenerSets.
pub fn claim(cx: &Cx, id: &ObjectId, object: &Arc<Object>) {
    let (Some(owners), Ok(spec)) = (Owners::of(cx, &id.key), object.spec::<Gateway>()) else {
        return;
    };
    if super::class_of(cx, object).is_none() {
        return;
    }
    for (policy, _) in
        cx.all::<OwnershipSettings, _>(&id.key, |(policy, _)| policy).into_iter().skip(1)
    {
        let problem = format!("{} sets it too, and is older; keep only one", owners.policy.id);
        let fault = SPEC.key("hostnameOwnership").fault("Overridden", problem);
        effect::record(cx, &id.key, &policy.id, &Effect::Overridden(fault));
    }
    if spec.default_scope == DefaultScope::All {
        cx.emit::<OwnedDefaults>((), id.clone());
    }

    let (frontend, mut sockets) = (Frontend::check(cx, id, spec), BTreeSet::new());
    let mut offer = |owner: &ObjectId, specs| {
        let listeners = Listener::check_all(cx, owner, specs, &frontend);
        let is_named = |it: &&Listener| Dispatch::of(it) != Dispatch::None;
        sockets.extend(listeners.iter().filter(is_named).filter_map(|listener| listener.socket));
        // A claim must not lapse with a certificate.
        let section = |listener| Section {
            socket: None,
            awaits_certificate: false,
            ..Section::new(cx, owner, listener)
        };
        let sections = Vec::from_iter(listeners.iter().map(section).map(Arc::new));
        parent::index_in::<OwnedSections>(cx, owner, &sections);
        cx.emit::<OwnedParents>(owner.clone(), id.key.clone());
        listeners
    };
    offer(id, &spec.listeners);
    let mut claims =
        BTreeMap::from_iter(owners.listed().map(|name| (name.clone(), owners.policy.clone())));
    for (set, object) in listener_set::of(cx, &id.key) {
        if let (Ok(()), Ok(own)) =
            (listener_set::admit(cx, spec, &set), object.spec::<ListenerSet>())
        {
            for Listener { hostname, .. } in offer(set.id, &own.listeners) {
                // Like the Gateway's own listeners, those of its namespace are there for tenants.
                if owners.is_claimable(&hostname) && set.id.key.namespace != id.key.namespace {
                    claims.entry(hostname).or_insert_with(|| Seniority::of(set.id, object));
                }
            }
        }
    }
    for (hostname, claimant) in claims {
        cx.emit::<HostnameClaims>((id.key.clone(), hostname), claimant);
    }
    cx.emit::<Sockets>(id.key.clone(), Vec::from_iter(sockets));
}

/// Gives a conflict to each listener of `set` that would take a hostname from its owner.
pub fn refuse_trespassers(cx: &Cx, set: &mut ListenerOwner, earlier: &[ListenerOwner]) {
    let Some(owners) = Owners::of(cx, set.gateway) else { return };
    let namespace = &set.id.key.namespace;
    for listener in &mut set.listeners {
        let is_named = !matches!(listener.spec.protocol, Protocol::Tcp | Protocol::Udp);
        let hostname = reservation::intended_hostname(listener.spec).filter(|_| is_named);
        let Some(hostname) = hostname else { continue };
        let is_wider = |other: &Listener| {
            other.spec.port == listener.spec.port && other.hostname.covers(&hostname)
        };
        let what = if !owners.allows(namespace, &hostname) {
            hostname.to_string()
        } else if !hostname.is_exact()
            && earlier.iter().flat_map(|owner| &owner.listeners).any(is_wider)
            && !owners.allows_all_under(namespace, &hostname)
        {
            format!("every hostname that {hostname} would take from a wider listener")
        } else {
            continue;
        };
        let problem = owners.problem(namespace, what);
        listener.conflict = Some(listener.at.key("hostname").fault(NOT_OWNED, problem));
    }
}

/// Whether a set that does not decode may keep a hostname closed.
pub fn may_keep(cx: &Cx, set: &ListenerOwner, hostname: &Hostname) -> bool {
    let namespace = &set.id.key.namespace;
    Owners::of(cx, set.gateway).is_none_or(|owners| {
        owners.allows(namespace, hostname) && owners.allows_all_under(namespace, hostname)
    })
}
