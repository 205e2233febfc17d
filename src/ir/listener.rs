//! Sockets, and what happens to a connection on each.

use std::{collections::BTreeMap, fmt, num::NonZeroU32, sync::Arc};

use super::{
    Cidr, Hostname, ListenerOptions, Name, Port, ir_types, is_default, serialize_as_display,
};

/// Ports of a proxy pod that no Gateway may listen on.
pub const RESERVED_PORTS: std::ops::RangeInclusive<u16> = 19000..=19002;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Transport {
    Tcp,
    Udp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Socket {
    pub transport: Transport,
    pub port: Port,
}

/// `tcp-80`. It names the Envoy listener, which so survives every other edit.
impl fmt::Display for Socket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.transport {
            Transport::Tcp => write!(f, "tcp-{}", self.port),
            Transport::Udp => write!(f, "udp-{}", self.port),
        }
    }
}
serialize_as_display!(Socket);

ir_types! {
    pub enum Listener {
        /// Cleartext HTTP, routed by the port's virtual hosts.
        Http(Arc<ListenerOptions>),
        /// By server name; the most specific wins. Never empty.
        Tls(BTreeMap<Hostname, Chain>),
        /// HTTP/3. Every chain is `Https`, and asks for no client certificate.
        Quic(BTreeMap<Hostname, Chain>),
        Tcp {
            relay: Name,
            /// The clients whose connections are closed. No network is a whole address family.
            #[serde(skip_serializing_if = "Vec::is_empty")]
            denied: Vec<Cidr>,
            #[serde(skip_serializing_if = "is_default")]
            options: Arc<ListenerOptions>,
        },
        /// The cluster's endpoints are [`super::Endpoints::Shares`].
        Udp { cluster: Name },
    }

    pub enum Chain {
        Https(Termination),
        Terminate {
            tls: Termination,
            relay: Name,
            /// As for [`Listener::Tcp`], here and below.
            #[serde(skip_serializing_if = "Vec::is_empty")]
            denied: Vec<Cidr>,
        },
        Passthrough {
            relay: Name,
            #[serde(skip_serializing_if = "Vec::is_empty")]
            denied: Vec<Cidr>,
            #[serde(skip_serializing_if = "is_default")]
            options: Arc<ListenerOptions>,
        },
        /// Claims the server name for a listener that has no route for it.
        Reject,
    }

    pub struct Termination {
        /// Key pairs. Never empty.
        pub certificates: Vec<Name>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub client_validation: Option<ClientValidation>,
        #[serde(skip_serializing_if = "is_default")]
        pub options: Arc<ListenerOptions>,
        /// Whether a ListenerSet has the listener, so that its port may have thousands.
        #[serde(skip_serializing_if = "is_default")]
        pub of_listener_set: bool,
    }

    pub struct ClientValidation {
        pub ca_bundle: Name,
        /// Whether a client with no valid certificate is turned away.
        pub required: bool,
    }

    /// Where TCP connections go. It changes without touching the listener.
    pub struct Relay {
        /// With none, connections are closed.
        pub backends: Vec<RelayBackend>,
    }

    pub struct RelayBackend {
        /// `None` is an invalid backend, whose share of the connections is closed.
        pub cluster: Option<Name>,
        pub weight: NonZeroU32,
    }
}

impl Chain {
    pub fn options(&self) -> Option<&ListenerOptions> {
        match self {
            Self::Https(tls) | Self::Terminate { tls, .. } => Some(&tls.options),
            Self::Passthrough { options, .. } => Some(options),
            Self::Reject => None,
        }
    }

    pub fn denied(&self) -> &[Cidr] {
        match self {
            Self::Terminate { denied, .. } | Self::Passthrough { denied, .. } => denied,
            Self::Https(_) | Self::Reject => &[],
        }
    }
}
