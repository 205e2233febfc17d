//! Applies a Gateway's policies to its listeners.

use std::{collections::BTreeMap, sync::Arc};

use super::{listener::Listener, owner::Owner};
use crate::api::Kind;
use crate::gatewayapi::engine::Cx;
use crate::gatewayapi::policy::{self, Contenders};
use crate::gatewayapi::socket::{Entrance, Options, Place};
use crate::ir::{self, Socket, Transport};

/// `owners` is the Gateway, then its ListenerSets. Gives the UDP sockets that HTTP/3 adds.
pub fn apply(cx: &Cx, owners: &[Owner]) -> Vec<Socket> {
    let gateway = &owners[0];
    for owner in owners {
        let has = |name: &str| owner.listeners.iter().any(|listener| listener.spec.name == name);
        Contenders::on(cx, Kind::TrafficPolicy, owner.id).acknowledge(cx, gateway.gateway, has);
        Contenders::on(cx, Kind::ListenerPolicy, owner.id).acknowledge(cx, gateway.gateway, has);
    }
    let policies = Contenders::on(cx, Kind::ListenerPolicy, gateway.id);
    if policies.is_empty() {
        return Vec::new();
    }
    let mut sections = BTreeMap::<_, Vec<_>>::new();
    for listener in &gateway.listeners {
        sections.entry(listener.accepted_socket()).or_default().push(&*listener.spec.name);
    }
    let listeners =
        || owners.iter().flat_map(|owner| owner.listeners.iter().map(move |one| (owner, one)));
    let mut quic_sockets = Vec::new();
    for (owner, listener) in listeners() {
        let Some((socket, entrance)) = listener.served().filter(|(_, e)| **e != Entrance::Udp)
        else {
            continue;
        };
        let neighbours = sections.get(&Some(socket)).into_iter().flatten().copied();
        let sharing: Vec<_> = match entrance {
            Entrance::Http => neighbours.clone().collect(),
            _ => Vec::from_iter((owner.id == gateway.id).then_some(&*listener.spec.name)),
        };
        let parts = entrance.parts(socket, &listener.hostname);
        let mut options = policy::listener::merged(cx, gateway.id, &policies, sharing, &parts);
        options.proxy_protocol = policy::listener::proxy_protocol(cx, &policies, neighbours);

        let udp = Socket { transport: Transport::Udp, ..socket };
        let is_taken = |(_, other): (_, &Listener)| other.accepted_socket() == Some(udp);
        let suits_quic =
            matches!(entrance, Entrance::Https(tls) if tls.client_validation.is_none());
        options.http3 = options.http3.filter(|on| *on && suits_quic && !listeners().any(is_taken));
        quic_sockets.extend(options.http3.map(|_| udp));
        if !ir::is_default(&options) {
            let place = Place {
                gateway: gateway.gateway.clone(),
                socket,
                hostname: listener.hostname.clone(),
            };
            cx.emit::<Options>(place, Arc::new(options));
        }
    }
    quic_sockets
}
