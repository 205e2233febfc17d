//! Listeners that cannot share a port, and those whose hostnames overlap.

use std::collections::{BTreeMap, BTreeSet};

use super::listener::Listener;
use super::reservation::Reservations;
use crate::api::gateway::Protocol;
use crate::gatewayapi::report::fault::Fault;
use crate::ir::{Hostname, Socket};

/// Listeners can share a socket only if they all tell connections apart in the same way.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Dispatch {
    ByHost,
    ByServerName,
    None,
}

impl Dispatch {
    pub fn of(listener: &Listener) -> Self {
        match listener.spec.protocol {
            Protocol::Http => Self::ByHost,
            Protocol::Https | Protocol::Tls => Self::ByServerName,
            _ => Self::None,
        }
    }
}

#[derive(Default)]
pub struct ListenerClaims {
    /// How many listeners claim each hostname of each socket.
    counts: BTreeMap<Socket, BTreeMap<Dispatch, BTreeMap<Hostname, usize>>>,
    /// Of the listeners that cannot serve, but lost to no earlier object.
    pub reservations: Reservations,
}

impl ListenerClaims {
    /// Admits one object's listeners. They lose to those admitted earlier, and where they
    /// conflict among themselves none wins.
    pub fn admit(&mut self, listeners: &mut [Listener]) {
        let mut own = Self::default();
        for listener in listeners.iter_mut() {
            listener.conflict = listener.conflict.take().or_else(|| self.conflict(listener, 0));
            own.add(listener);
        }
        for listener in listeners.iter_mut().filter(|listener| listener.conflict.is_none()) {
            listener.conflict = own.conflict(listener, 1);
            self.add(listener);
            if listener.served().is_none() {
                self.reservations.add(listener.spec);
            }
        }
    }

    fn add(&mut self, listener: &Listener) {
        if let (Some(socket), None) = (listener.socket, &listener.conflict) {
            let hostnames = self.counts.entry(socket).or_default().entry(Dispatch::of(listener));
            *hostnames.or_default().entry(listener.hostname.clone()).or_default() += 1;
        }
    }

    /// `own` is how many of the claims are the listener's. The message names no rival, which
    /// may be another tenant's.
    fn conflict(&self, listener: &Listener, own: usize) -> Option<Fault> {
        let (socket, dispatch, port) =
            (listener.socket?, Dispatch::of(listener), listener.spec.port);
        let unclaimed = BTreeMap::new();
        let claims = self.counts.get(&socket).unwrap_or(&unclaimed);
        let shared = claims.get(&dispatch).and_then(|claims| claims.get(&listener.hostname));
        let shared = shared.is_some_and(|count| *count > own)
            || self.reservations.contains(socket, dispatch, &listener.hostname);
        if claims.keys().any(|other| *other != dispatch) || (shared && dispatch == Dispatch::None) {
            let problem =
                format!("another listener has port {port} and cannot share it; change one");
            return Some(listener.at.key("port").fault("ProtocolConflict", problem));
        }
        shared.then(|| {
            let problem = format!("another listener has it on port {port}; change one");
            listener.at.key("hostname").fault("HostnameConflict", problem)
        })
    }
}

/// Marks the TLS listeners whose hostname covers, or is covered by, another on their port.
pub fn mark_overlaps<'a, 's: 'a>(listeners: impl Iterator<Item = &'a mut Listener<'s>>) {
    let mut listeners: BTreeMap<_, _> = listeners
        .filter(|listener| listener.speaks_tls())
        .filter_map(|one| Some(((one.accepted_socket()?, one.hostname.clone()), one)))
        .collect();
    let mut overlapping = BTreeSet::new();
    for (socket, hostname) in listeners.keys() {
        for wider in hostname.coverers().skip(1).map(|wider| (*socket, wider)) {
            if listeners.contains_key(&wider) {
                overlapping.extend([wider, (*socket, hostname.clone())]);
            }
        }
    }
    for (key, listener) in &mut listeners {
        listener.overlaps = overlapping.contains(key);
    }
}
