//! One listener of a Gateway or a ListenerSet, checked by itself.

use std::collections::BTreeSet;

use super::filters::Filters;
use super::mode::ListenerMode;
use super::tls::{self, Frontend};
use crate::api::gateway::{self, Protocol, TlsMode};
use crate::api::{Kind, ObjectId};
use crate::gatewayapi::engine::Cx;
use crate::gatewayapi::report::fault::Fault;
use crate::gatewayapi::report::field::{Field, SPEC};
use crate::gatewayapi::resolve::namespaces::AllowedNamespaces;
use crate::gatewayapi::resolve::secret;
use crate::ir::RESERVED_PORTS;
use crate::ir::{Hostname, Socket, Transport};

pub struct Listener<'a> {
    pub spec: &'a gateway::Listener,
    pub at: Field<'static>,
    pub hostname: Hostname,
    pub kinds: Vec<Kind>,
    pub allowed: AllowedNamespaces,
    /// Set if the listener is well-formed, and so has a claim to its port and hostname.
    pub socket: Option<Socket>,
    /// Set if it has all that it needs to serve.
    pub mode: Option<ListenerMode>,
    pub filters: Option<Filters>,
    pub refusal: Option<Fault>,
    pub unresolved: Vec<Fault>,
    pub conflict: Option<Fault>,
    pub overlaps: bool,
}

impl<'a> Listener<'a> {
    pub fn check_all(
        cx: &Cx,
        owner: &ObjectId,
        specs: &'a [gateway::Listener],
        frontend: &Frontend,
    ) -> Vec<Self> {
        let mut names = BTreeSet::new();
        let check = |(at, spec): (Field<'static>, &'a gateway::Listener)| {
            let mut listener = Self::new(at, spec);
            listener.refusal = match names.insert(&spec.name) {
                true => listener.check(cx, owner, frontend).err(),
                false => Some(at.key("name").refuse(&spec.name, "must be unique")),
            };
            listener
        };
        SPEC.each("listeners", specs).map(check).collect()
    }

    fn new(at: Field<'static>, spec: &'a gateway::Listener) -> Self {
        let (kinds, unresolved) = route_kinds(&at, spec);
        Self {
            spec,
            at,
            hostname: Hostname::any(),
            kinds,
            allowed: AllowedNamespaces::None,
            socket: None,
            mode: None,
            filters: None,
            refusal: None,
            unresolved,
            conflict: None,
            overlaps: false,
        }
    }

    fn check(&mut self, cx: &Cx, owner: &ObjectId, frontend: &Frontend) -> Result<(), Fault> {
        let (at, spec) = (self.at, self.spec);
        if let Protocol::Unknown(protocol) = &spec.protocol {
            let fault = at.key("protocol").refuse(protocol, "must be HTTP, HTTPS, TLS, TCP or UDP");
            return Err(fault.because("UnsupportedProtocol"));
        }
        if let Some(hostname) = spec.hostname.as_deref().filter(|name| !name.is_empty()) {
            self.hostname = at.key("hostname").parse(hostname, Hostname::new)?;
        }
        let (field, namespaces) = ("allowedRoutes.namespaces", &spec.allowed_routes.namespaces);
        self.allowed =
            AllowedNamespaces::parse(&at.key(field), namespaces, AllowedNamespaces::Same)?;
        let socket = self.check_socket()?;
        let passthrough = self.check_tls_mode()?;
        self.socket = Some(socket);

        let unresolved = &mut self.unresolved;
        self.mode = match spec.protocol {
            Protocol::Https => {
                let termination = tls::terminate(cx, owner, &at, spec, unresolved);
                let shared = frontend.validation(socket.port, unresolved)?;
                let validation = tls::own_validation(cx, owner, &at, spec, shared, unresolved)?;
                termination.map(|tls| ListenerMode::Https(tls.validating(validation)))
            }
            Protocol::Tls if passthrough => Some(ListenerMode::Passthrough),
            Protocol::Tls => {
                let termination = tls::terminate(cx, owner, &at, spec, unresolved);
                let validation = tls::own_validation(cx, owner, &at, spec, None, unresolved)?;
                termination.map(|tls| ListenerMode::Terminate(tls.validating(validation)))
            }
            Protocol::Tcp => Some(ListenerMode::Tcp),
            Protocol::Udp => Some(ListenerMode::Udp),
            Protocol::Http | Protocol::Unknown(_) => Some(ListenerMode::Http),
        };
        Ok(())
    }

    fn check_socket(&self) -> Result<Socket, Fault> {
        let (at, protocol) = (self.at.key("port"), &self.spec.protocol);
        let port = at.port(self.spec.port)?;
        if RESERVED_PORTS.contains(&port.get()) {
            let (first, last) = RESERVED_PORTS.into_inner();
            let problem = format!("the proxy itself uses ports {first} to {last}; choose another");
            return Err(at.fault("PortUnavailable", problem));
        }
        let nameless = matches!(protocol, Protocol::Tcp | Protocol::Udp);
        let misplaced = [
            ("hostname", nameless && !self.hostname.is_any()),
            ("tls", !self.speaks_tls() && self.spec.tls.is_some()),
        ];
        self.at.forbid(&misplaced, "does not apply to this protocol")?;
        let transport = if *protocol == Protocol::Udp { Transport::Udp } else { Transport::Tcp };
        Ok(Socket { transport, port })
    }

    /// Says whether TLS passes through.
    fn check_tls_mode(&self) -> Result<bool, Fault> {
        let at = self.at.key("tls.mode");
        match self.spec.tls.as_ref().map(|tls| &tls.mode) {
            None | Some(TlsMode::Terminate) => Ok(false),
            Some(TlsMode::Passthrough) if self.spec.protocol == Protocol::Tls => {
                let validates = self.spec.tls.iter().any(|tls| tls.frontend_validation.is_some());
                let misplaced = [("tls.frontendValidation", validates)];
                self.at.forbid(&misplaced, "needs mode Terminate").map(|()| true)
            }
            Some(TlsMode::Passthrough) => Err(at.refuse("Passthrough", "needs protocol TLS")),
            Some(TlsMode::Unknown(mode)) => {
                Err(at.refuse(mode, "must be Terminate or Passthrough"))
            }
        }
    }

    pub fn speaks_tls(&self) -> bool {
        matches!(self.spec.protocol, Protocol::Https | Protocol::Tls)
    }

    /// Why the listener is not accepted.
    pub fn rejection(&self) -> Option<&Fault> {
        self.conflict.as_ref().or(self.refusal.as_ref())
    }

    pub fn accepted_socket(&self) -> Option<Socket> {
        self.socket.filter(|_| self.rejection().is_none())
    }

    /// Whether it would serve, if only the Secrets of its certificates existed.
    pub fn awaits_certificate(&self, cx: &Cx, owner: &ObjectId) -> bool {
        let references = self.spec.tls.iter().flat_map(|tls| &tls.certificate_refs);
        let absent = references.filter(|to| secret::is_absent(cx, owner, &self.at, to));
        self.accepted_socket().is_some()
            && self.mode.is_none()
            && absent.count() == self.unresolved.len()
    }

    pub fn served(&self) -> Option<(Socket, &ListenerMode)> {
        self.accepted_socket().zip(self.mode.as_ref())
    }
}

fn route_kinds(at: &Field, spec: &gateway::Listener) -> (Vec<Kind>, Vec<Fault>) {
    let passes_through = spec.tls.as_ref().is_some_and(|tls| tls.mode == TlsMode::Passthrough);
    let (possible, advice): (&[Kind], _) = match spec.protocol {
        Protocol::Http | Protocol::Https => {
            (&[Kind::HTTPRoute, Kind::GRPCRoute], "HTTPRoute or GRPCRoute")
        }
        Protocol::Tls if passes_through => (&[Kind::TLSRoute], "TLSRoute"),
        Protocol::Tls => (&[Kind::TLSRoute, Kind::TCPRoute], "TLSRoute or TCPRoute"),
        Protocol::Tcp => (&[Kind::TCPRoute], "TCPRoute"),
        Protocol::Udp => (&[Kind::UDPRoute], "UDPRoute"),
        Protocol::Unknown(_) => return Default::default(),
    };
    if spec.allowed_routes.kinds.is_empty() {
        return (possible.to_vec(), Vec::new());
    }
    let (mut kinds, mut faults) = (Vec::new(), Vec::new());
    for (at, asked) in at.each("allowedRoutes.kinds", &spec.allowed_routes.kinds) {
        let gateway::RouteKind { group, kind } = asked;
        match Kind::find(group, kind).filter(|kind| possible.contains(kind)) {
            Some(kind) if kinds.contains(&kind) => {}
            Some(kind) => kinds.push(kind),
            None => {
                let problem =
                    format!("{kind:?} of group {group:?} does not suit the protocol; use {advice}");
                faults.push(at.fault("InvalidRouteKinds", problem));
            }
        }
    }
    (kinds, faults)
}
