//! What a listener that serves does with a connection.

use crate::gatewayapi::engine::{Cx, tables};
use crate::gatewayapi::policy::listener;
use crate::gatewayapi::report::output::SocketHost;
use crate::gatewayapi::resolve::secret::SecretId;
use crate::ir::{self, Hostname, Part, Socket};

tables! {
    /// The listeners that serve or are closed, each at its own hostname.
    pub ServingListeners: SocketHost => ListenerMode;
}

#[derive(Clone, PartialEq)]
pub enum ListenerMode {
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
    pub certificates: Vec<SecretId>,
    pub client_validation: Option<ClientValidation>,
    pub of_listener_set: bool,
}

#[derive(Clone, PartialEq)]
pub struct ClientValidation {
    pub ca_bundle: SecretId,
    pub required: bool,
}

impl ListenerMode {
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
            parts.extend(tls.certificates.iter().chain(ca_bundle).map(SecretId::part));
        }
        parts
    }
}

impl Termination {
    pub fn validating(self, client_validation: Option<ClientValidation>) -> Self {
        Self { client_validation, ..self }
    }

    pub fn deliver(&self, cx: &Cx, listener: &SocketHost) -> ir::Termination {
        let gateway = &listener.gateway;
        let validation = |ClientValidation { ca_bundle, required }: &ClientValidation| {
            ir::ClientValidation { ca_bundle: ca_bundle.want(cx, gateway), required: *required }
        };
        ir::Termination {
            certificates: self.certificates.iter().map(|pair| pair.want(cx, gateway)).collect(),
            client_validation: self.client_validation.as_ref().map(validation),
            options: listener::options(cx, listener),
            of_listener_set: self.of_listener_set,
        }
    }
}
