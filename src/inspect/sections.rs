//! Listeners as people write them. The IR knows only sockets and hostnames.

use std::fmt;

use super::World;
use crate::api::gateway::{Gateway, Listener, ListenerSet};
use crate::api::{Key, Kind, ObjectId, reference::ParentRef, route::Route};
use crate::gatewayapi::verdict::{Body, ListenerVerdict, ParentVerdict, Serving};
use crate::ir::Hostname;

/// A listener of a Gateway or of a ListenerSet.
#[derive(Clone)]
pub struct Section<'a> {
    pub owner: ObjectId,
    pub spec: &'a Listener,
    verdict: Option<&'a ListenerVerdict>,
}

impl fmt::Display for Section<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {}", self.spec.name, self.owner)
    }
}

pub fn of_owner<'a>(world: &'a World, owner: &ObjectId) -> Vec<Section<'a>> {
    let own = world.spec::<Gateway>(owner).map(|gateway| &gateway.listeners);
    let specs = own.or_else(|| world.spec::<ListenerSet>(owner).map(|set| &set.listeners));
    let verdicts = match world.translation.verdicts.get(owner).map(|verdict| &verdict.body) {
        Some(Body::Gateway { listeners, .. } | Body::ListenerSet { listeners, .. }) => {
            &listeners[..]
        }
        _ => &[],
    };
    let section = |spec: &'a Listener| {
        let verdict = verdicts.iter().find(|verdict| verdict.name == spec.name);
        Section { owner: owner.clone(), spec, verdict }
    };
    specs.into_iter().flatten().map(section).collect()
}

/// Its own, then those of the ListenerSets that name it.
pub fn of_gateway<'a>(world: &'a World, gateway: &Key) -> Vec<Section<'a>> {
    let sets = world.all(Kind::ListenerSet).map(|(id, _)| id);
    let sets = sets.filter(|set| gateway_of(world, set).as_ref() == Some(gateway));
    let own = of_owner(world, &ObjectId::gateway(gateway));
    own.into_iter().chain(sets.flat_map(|set| of_owner(world, set))).collect()
}

/// The Gateway that a parent is, or belongs to.
pub fn gateway_of(world: &World, parent: &ObjectId) -> Option<Key> {
    match parent.kind {
        Kind::Gateway => Some(parent.key.clone()),
        _ => Some(parent_id(parent, &world.spec::<ListenerSet>(parent)?.parent_ref).key),
    }
}

pub fn parent_id(child: &ObjectId, parent: &ParentRef) -> ObjectId {
    let namespace = parent.namespace.as_deref().unwrap_or(&child.key.namespace);
    let kind = Kind::find(&parent.group, &parent.kind).unwrap_or(Kind::Gateway);
    ObjectId { kind, key: Key::new(namespace, &*parent.name) }
}

/// With none named, a route is for every hostname.
pub fn hostnames(route: &Route) -> Vec<Hostname> {
    match route.hostnames.is_empty() {
        true => vec![Hostname::any()],
        false => route.hostnames.iter().filter_map(|name| Hostname::new(name).ok()).collect(),
    }
}

impl Section<'_> {
    pub fn hostname(&self) -> Hostname {
        let named = self.spec.hostname.as_deref().and_then(|name| Hostname::new(name).ok());
        named.unwrap_or_else(Hostname::any)
    }

    /// Why it does not serve as written.
    pub fn fault(&self) -> Option<&str> {
        match self.verdict.map(|verdict| &verdict.outcome.serving) {
            Some(Serving::Through { .. } | Serving::Elsewhere) => None,
            Some(Serving::Invalid { message, .. }) => Some(message),
            None => Some("its owner is not accepted"),
        }
    }

    /// Whether the route is attached here through this parent, which is the listener's owner.
    pub fn takes(&self, world: &World, id: &ObjectId, parent: &ParentVerdict) -> bool {
        let mut listeners =
            world.translation.route_listeners.get(id).into_iter().flat_map(|it| &**it);
        listeners.any(|(through, name)| *through == parent.parent && *name == self.spec.name)
    }
}
