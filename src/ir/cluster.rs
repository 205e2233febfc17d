//! Backends: how to speak to them, and where they are.

use std::{collections::BTreeMap, net::SocketAddr, num::NonZeroU32};

use super::{ClusterOptions, Hostname, Name, ProxyProtocolVersion, Text, ir_types, is_default};

/// Joins the names of a backend and its backup in their cluster's. With a name of its own, no
/// version of a cluster that lacks the backup's TLS is ever given the backup's endpoints.
pub const BACKUP_SEPARATOR: char = '+';

ir_types! {
    pub struct Cluster {
        pub protocol: BackendProtocol,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub tls: Option<Box<BackendTls>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub options: Option<Box<ClusterOptions>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub backup: Option<Box<Backup>>,
    }

    /// How to connect to the endpoints that are marked as a backup's.
    pub struct Backup {
        #[serde(skip_serializing_if = "Option::is_none")]
        pub tls: Option<BackendTls>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub proxy_protocol: Option<ProxyProtocolVersion>,
    }

    #[derive(Copy)]
    pub enum BackendProtocol {
        Http1,
        Http2,
        Tcp,
        Udp,
    }

    pub struct BackendTls {
        /// Exact.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub server_name: Option<Hostname>,
        pub trust: Trust,
        /// The certificate must carry one of these. Empty only with [`Trust::Anyone`].
        pub subject_alt_names: Vec<SubjectAltName>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub client_certificate: Option<Name>,
    }

    pub enum Trust {
        System,
        CaBundle(Name),
        /// The certificate is not checked.
        Anyone,
    }

    pub enum SubjectAltName {
        Dns(Hostname),
        Uri(Text),
        Ip(std::net::IpAddr),
    }

    #[serde(untagged)]
    pub enum Endpoints {
        /// One Service's usable endpoints. With none, requests get 503.
        Pool(Pool),
        /// The same, but each proxy prefers those in its own zone.
        ByZone(Pool),
        /// Several Services behind one UDP socket, which Envoy cannot split between clusters.
        Shares(Vec<Share>),
    }

    #[derive(Default)]
    pub struct Endpoint {
        #[serde(skip_serializing_if = "Option::is_none")]
        pub zone: Option<Text>,
        /// It is used only while no other is healthy.
        #[serde(skip_serializing_if = "is_default")]
        pub is_backup: bool,
    }

    pub struct Share {
        pub weight: NonZeroU32,
        /// With none, this share of the datagrams is dropped.
        pub addresses: Vec<SocketAddr>,
    }
}

/// Endpoints in the order of their addresses. A map's smallest node is ten times most pools' size.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pool(Box<[(SocketAddr, Endpoint)]>);

impl Pool {
    pub fn iter(&self) -> impl Iterator<Item = (&SocketAddr, &Endpoint)> {
        self.0.iter().map(|(address, endpoint)| (address, endpoint))
    }

    pub fn keys(&self) -> impl Iterator<Item = &SocketAddr> {
        self.0.iter().map(|(address, _)| address)
    }
}

impl From<BTreeMap<SocketAddr, Endpoint>> for Pool {
    fn from(map: BTreeMap<SocketAddr, Endpoint>) -> Self {
        Self(map.into_iter().collect())
    }
}

impl serde::Serialize for Pool {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

impl Cluster {
    /// One that speaks in clear, with our defaults.
    pub fn plain(protocol: BackendProtocol) -> Self {
        Self { protocol, tls: None, options: None, backup: None }
    }

    /// The keys and CA bundles that it uses.
    pub fn secrets(&self) -> impl Iterator<Item = &Name> {
        let backup = self.backup.iter().flat_map(|backup| &backup.tls);
        self.tls.as_deref().into_iter().chain(backup).flat_map(|tls| {
            let bundle = if let Trust::CaBundle(bundle) = &tls.trust { Some(bundle) } else { None };
            tls.client_certificate.iter().chain(bundle)
        })
    }
}
