//! A Gateway or a ListenerSet as routes see it. It has no certificate and no generation, so
//! that changing those reruns no route.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::listener::Listener;
use crate::api::{Key, Kind, ObjectId};
use crate::gatewayapi::engine::{Cx, Table, tables};
use crate::gatewayapi::resolve::namespaces::AllowedNamespaces;
use crate::ir::{Hostname, Socket};

tables! {
    /// The Gateway of each Gateway and ListenerSet of ours.
    pub Parents: ObjectId => Key;
    /// All of a parent's listeners. None if it was refused before they were looked at.
    pub AllSections: ObjectId => Vec<Arc<Section>>;
    /// The same by what routes ask for, so that a listener's change reruns only the routes that
    /// could attach to it.
    pub Sections: (ObjectId, Wanted) => Vec<Arc<Section>>;
    /// The Gateways that take routes which ask for a default one.
    pub DefaultGateways: () => ObjectId;
    /// A row from each accepted route of a listener.
    pub AttachedRoutes: ListenerId => ();
}

/// A Gateway or a ListenerSet, and the name of one of its listeners.
pub type ListenerId = (ObjectId, Arc<str>);

/// Some of a parent's listeners.
#[derive(PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Wanted {
    Named(Arc<str>),
    /// Those that take this kind of route and have this hostname.
    At(Kind, Hostname),
    /// Those that take this kind of route and have a narrower hostname than this wildcard.
    Under(Kind, Hostname),
}

/// [`Sections`], or a table like it.
pub trait SectionIndex: Table<Key = (ObjectId, Wanted), Row = Vec<Arc<Section>>> {}

impl SectionIndex for Sections {}

#[derive(PartialEq)]
pub struct Section {
    pub id: ListenerId,
    pub port: i32,
    pub hostname: Hostname,
    pub kinds: Vec<Kind>,
    pub allowed: AllowedNamespaces,
    /// Where it serves, if it does.
    pub socket: Option<Socket>,
    pub awaits_certificate: bool,
    /// Whether it speaks TLS, and whether it also ends it.
    pub tls: bool,
    pub terminates: bool,
}

impl Section {
    pub fn name(&self) -> &str {
        &self.id.1
    }

    pub(super) fn new(cx: &Cx, owner: &ObjectId, listener: &Listener) -> Self {
        Self {
            id: (owner.clone(), listener.spec.name.as_str().into()),
            port: listener.spec.port,
            hostname: listener.hostname.clone(),
            kinds: listener.kinds.clone(),
            allowed: listener.allowed.clone(),
            socket: listener.served().map(|(socket, _)| socket),
            awaits_certificate: listener.awaits_certificate(cx, owner),
            tls: listener.speaks_tls(),
            terminates: listener.mode.as_ref().is_some_and(|e| e.termination().is_some()),
        }
    }
}

pub fn index(cx: &Cx, parent: &ObjectId) {
    if let Some(sections) = cx.get::<AllSections>(parent) {
        index_in::<Sections>(cx, parent, sections);
    }
}

pub(super) fn index_in<T: SectionIndex>(cx: &Cx, parent: &ObjectId, sections: &[Arc<Section>]) {
    let mut index = BTreeMap::<_, Vec<_>>::new();
    for section in sections {
        let mut file_under = |wanted| index.entry(wanted).or_default().push(section.clone());
        file_under(Wanted::Named(section.id.1.clone()));
        for &kind in &section.kinds {
            file_under(Wanted::At(kind, section.hostname.clone()));
            for wildcard in section.hostname.coverers().skip(1) {
                file_under(Wanted::Under(kind, wildcard));
            }
        }
    }
    for (wanted, sections) in index {
        cx.emit::<T>((parent.clone(), wanted), sections);
    }
}

/// Every listener that a route of `kind` could attach to, and few others.
pub fn candidates<'a, T: SectionIndex>(
    cx: &Cx<'a>,
    parent: &ObjectId,
    name: Option<&str>,
    kind: Kind,
    hostnames: &[Hostname],
) -> Vec<&'a Arc<Section>> {
    let mut wanted = Vec::new();
    match name.filter(|name| !name.is_empty()) {
        Some(name) => wanted.push(Wanted::Named(name.into())),
        None => {
            for hostname in hostnames {
                wanted.extend(hostname.coverers().map(|coverer| Wanted::At(kind, coverer)));
                if !hostname.is_exact() {
                    wanted.push(Wanted::Under(kind, hostname.clone()));
                }
            }
        }
    }
    wanted.into_iter().filter_map(|it| cx.get::<T>(&(parent.clone(), it))).flatten().collect()
}
