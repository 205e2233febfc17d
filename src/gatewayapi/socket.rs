//! From the listeners that serve, and the routes that won them, to sockets and relays.

use std::{collections::BTreeMap, num::NonZeroU32, sync::Arc};

use super::endpoints::{self, Destination};
use super::engine::{Cx, tables};
use super::secret::Source;
use super::{host, output};
use crate::api::{Key, ObjectId};
use crate::ir::{self, Chain, Hostname, Part, Socket};

tables! {
    /// The listeners that serve or are closed, each at its own hostname.
    pub Entrances: Place => Entrance;
    /// Where connections that are not HTTP go: a row from the listener, and one from the route
    /// that won.
    pub Streams: Place => Stream;
    /// Of the listeners that a ListenerPolicy changes.
    pub Options: Place => Arc<ir::ListenerOptions>;
    /// The chains of a TLS socket, or the whole of any other.
    pub Pieces: (Key, Socket) => ir::Listener;
}

/// A hostname on a socket of a Gateway.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Place {
    pub gateway: Key,
    pub socket: Socket,
    pub hostname: Hostname,
}

impl Place {
    pub fn at(&self, hostname: Hostname) -> Self {
        Self { gateway: self.gateway.clone(), socket: self.socket, hostname }
    }

    /// Names a relay or a UDP cluster. It says nothing of the route, so edits leave it alone.
    pub fn stream_name(&self) -> ir::Name {
        match self.hostname.is_any() {
            true => self.socket.to_string().into(),
            false => format!("{}/{}", self.socket, self.hostname).into(),
        }
    }

    fn add_piece(&self, cx: &Cx, piece: ir::Listener) {
        cx.emit::<Pieces>((self.gateway.clone(), self.socket), piece);
    }

    fn options(&self, cx: &Cx) -> Arc<ir::ListenerOptions> {
        cx.get::<Options>(self).cloned().unwrap_or_default()
    }

    fn add_chain(&self, cx: &Cx, chain: Chain) {
        self.add_piece(cx, ir::Listener::Tls([(self.hostname.clone(), chain)].into()));
    }
}

#[derive(Clone, PartialEq)]
pub enum Entrance {
    Http,
    Https(Termination),
    Terminate(Termination),
    Passthrough,
    Tcp,
    Udp,
    /// In place of a listener that cannot serve: whether its port speaks TLS, and whether a wider
    /// listener there speaks HTTP.
    Closed {
        tls: bool,
        http: bool,
    },
}

#[derive(Clone, PartialEq)]
pub struct Termination {
    pub certificates: Vec<Source>,
    pub client_validation: Option<ClientValidation>,
}

#[derive(Clone, PartialEq)]
pub struct ClientValidation {
    pub ca_bundle: Source,
    pub required: bool,
}

#[derive(PartialEq)]
pub struct Stream {
    /// The hostname of the listener that this place belongs to.
    pub listener: Hostname,
    pub route: Option<(ObjectId, Targets)>,
}

#[derive(Clone, PartialEq)]
pub enum Targets {
    Tcp(Vec<ir::RelayBackend>),
    /// `None` is an invalid backend.
    Udp(Vec<(NonZeroU32, Option<Destination>)>),
}

impl Entrance {
    pub fn termination(&self) -> Option<&Termination> {
        match self {
            Self::Https(tls) | Self::Terminate(tls) => Some(tls),
            _ => None,
        }
    }

    pub fn parts(&self, socket: Socket, hostname: &Hostname) -> Vec<ir::PartId> {
        let mut parts = vec![Part::Listener(socket).id()];
        if !matches!(self, Self::Http | Self::Tcp | Self::Udp) {
            parts.push(Part::Chain(socket, hostname).id());
        }
        if let Some(tls) = self.termination() {
            let ca_bundle = tls.client_validation.iter().map(|validation| &validation.ca_bundle);
            parts.extend(tls.certificates.iter().chain(ca_bundle).map(Source::part));
        }
        parts
    }
}

impl Termination {
    pub fn validating(self, client_validation: Option<ClientValidation>) -> Self {
        Self { client_validation, ..self }
    }

    fn deliver(&self, cx: &Cx, listener: &Place) -> ir::Termination {
        let gateway = &listener.gateway;
        let validation = |ClientValidation { ca_bundle, required }: &ClientValidation| {
            ir::ClientValidation { ca_bundle: ca_bundle.want(cx, gateway), required: *required }
        };
        ir::Termination {
            certificates: self.certificates.iter().map(|pair| pair.want(cx, gateway)).collect(),
            client_validation: self.client_validation.as_ref().map(validation),
            options: listener.options(cx),
        }
    }
}

/// A listener holds its hostname even with no routes, so that no other listener answers for it.
pub fn open(cx: &Cx, place: &Place) {
    match cx.get::<Entrances>(place) {
        Some(Entrance::Http) => {
            place.add_piece(cx, ir::Listener::Http(place.options(cx)));
            host::reserve(cx, place, false);
        }
        Some(Entrance::Https(tls)) => {
            let tls = tls.deliver(cx, place);
            if tls.options.http3 == Some(true) {
                let socket = Socket { transport: ir::Transport::Udp, ..place.socket };
                let chains = [(place.hostname.clone(), Chain::Https(tls.clone()))].into();
                Place { socket, ..place.clone() }.add_piece(cx, ir::Listener::Quic(chains));
            }
            place.add_chain(cx, Chain::Https(tls));
            host::reserve(cx, place, true);
        }
        Some(Entrance::Closed { tls, http }) => {
            if *tls {
                place.add_chain(cx, Chain::Reject);
            }
            if *http {
                host::reserve(cx, place, *tls);
            }
        }
        _ => {
            let stream = Stream { listener: place.hostname.clone(), route: None };
            cx.emit::<Streams>(place.clone(), stream);
        }
    }
}

fn winner<'a>(cx: &Cx<'a>, place: &Place) -> Option<&'a Stream> {
    cx.all::<Streams, _>(place, |stream| stream.route.is_some()).pop()
}

pub fn relay(cx: &Cx, place: &Place) {
    let Some(stream) = winner(cx, place) else { return };
    connect(cx, place, &stream.listener, stream.route.as_ref().map(|(_, targets)| targets));
}

pub fn close_relay(cx: &Cx, place: &Place) {
    let Some(stream) = winner(cx, place) else { return };
    stream.route.iter().for_each(|(route, _)| cx.emit::<output::Crashes>(route.clone(), ()));
    connect(cx, place, &stream.listener, None);
}

fn connect(cx: &Cx, place: &Place, listener: &Hostname, targets: Option<&Targets>) {
    let key = (place.gateway.clone(), place.stream_name());
    let relay = || {
        let backends = if let Some(Targets::Tcp(all)) = targets { all.clone() } else { Vec::new() };
        cx.emit::<output::Relays>(key.clone(), Arc::new(ir::Relay { backends }));
        key.1.clone()
    };
    let listener = place.at(listener.clone());
    match cx.get::<Entrances>(&listener) {
        Some(Entrance::Tcp) => {
            place.add_piece(cx, ir::Listener::Tcp { relay: relay(), options: listener.options(cx) })
        }
        Some(Entrance::Udp) => {
            let cluster =
                ir::Cluster { protocol: ir::BackendProtocol::Udp, tls: None, options: None };
            let shares = if let Some(Targets::Udp(all)) = targets { &all[..] } else { &[] };
            let endpoints = endpoints::shares(cx, shares);
            cx.emit::<output::Clusters>(key.clone(), (Arc::new(cluster), Arc::new(endpoints)));
            place.add_piece(cx, ir::Listener::Udp { cluster: key.1 });
        }
        Some(Entrance::Terminate(tls)) if targets.is_some() => {
            let tls = tls.deliver(cx, &listener);
            place.add_chain(cx, Chain::Terminate { tls, relay: relay() });
        }
        Some(Entrance::Passthrough) if targets.is_some() => {
            place.add_chain(
                cx,
                Chain::Passthrough { relay: relay(), options: listener.options(cx) },
            );
        }
        _ => place.add_chain(cx, Chain::Reject),
    }
}

pub fn assemble(cx: &Cx, key: &(Key, Socket)) {
    let mut chains = BTreeMap::new();
    // No order is needed: chains have distinct names, and all other pieces are equal.
    for piece in cx.all::<Pieces, _>(key, |_| ()) {
        match piece {
            ir::Listener::Tls(some) | ir::Listener::Quic(some) => chains.extend(some.clone()),
            whole => return cx.emit::<output::Listeners>(key.clone(), Arc::new(whole.clone())),
        }
    }
    let listener = match key.1.transport {
        ir::Transport::Tcp => ir::Listener::Tls(chains),
        ir::Transport::Udp => ir::Listener::Quic(chains),
    };
    cx.emit::<output::Listeners>(key.clone(), Arc::new(listener));
}
