//! Keeps other namespaces' wildcard routes off an owned hostname, even on a port where its owner
//! has no route.

use super::Owners;
use crate::api::Key;
use crate::gatewayapi::engine::{Cx, tables};
use crate::gatewayapi::socket::{Entrance, Entrances, Place, Stream, Streams};
use crate::gatewayapi::{host, route::contest};
use crate::ir::{Hostname, Socket};

tables! {
    /// Of each Gateway that has ownership on.
    pub Sockets: Key => Vec<Socket>;
}

pub fn build(cx: &Cx, (gateway, hostname): &(Key, Hostname)) {
    let Some(owners) = Owners::of(cx, gateway) else { return };
    for &socket in cx.get::<Sockets>(gateway).into_iter().flatten() {
        let place = Place { gateway: gateway.clone(), socket, hostname: hostname.clone() };
        let entrance = |name: Hostname| Some((cx.get::<Entrances>(&place.at(name.clone()))?, name));
        let Some((entrance, listener)) = hostname.coverers().find_map(entrance) else { continue };
        match entrance {
            // A listener keeps its own hostname.
            _ if listener == *hostname => {}
            Entrance::Http => host::set_apart(cx, &place, listener, false),
            Entrance::Https(_) => host::set_apart(cx, &place, listener, true),
            Entrance::Terminate(_) | Entrance::Passthrough => {
                let mut names = hostname.coverers().take_while(|name| listener.covers(name));
                let taker = names.find_map(|name| contest::winner(cx, &place.at(name)));
                if taker.is_some_and(|route| !owners.allows(&route.key.namespace, hostname)) {
                    cx.emit::<Streams>(place, Stream { listener, route: None });
                }
            }
            Entrance::Tcp | Entrance::Udp | Entrance::Closed { .. } => {}
        }
    }
}
