//! Backends: how to speak to them, and where they are.

use std::{collections::BTreeMap, net::SocketAddr, num::NonZeroU32};

use super::{ClusterOptions, Hostname, Name, Text, ir_types};

ir_types! {
    pub struct Cluster {
        pub protocol: BackendProtocol,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub tls: Option<Box<BackendTls>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub options: Option<Box<ClusterOptions>>,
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
        pub server_name: Hostname,
        pub trust: Trust,
        /// The certificate must carry one of these. Never empty.
        pub subject_alt_names: Vec<SubjectAltName>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub client_certificate: Option<Name>,
    }

    pub enum Trust {
        System,
        CaBundle(Name),
    }

    pub enum SubjectAltName {
        Dns(Hostname),
        Uri(Text),
    }

    #[serde(untagged)]
    pub enum Endpoints {
        /// One Service's usable endpoints. With none, requests get 503.
        Pool(BTreeMap<SocketAddr, Endpoint>),
        /// The same, but each proxy prefers those in its own zone.
        ByZone(BTreeMap<SocketAddr, Endpoint>),
        /// Several Services behind one UDP socket, which Envoy cannot split between clusters.
        Shares(Vec<Share>),
    }

    #[derive(Default)]
    pub struct Endpoint {
        #[serde(skip_serializing_if = "Option::is_none")]
        pub zone: Option<Text>,
    }

    pub struct Share {
        pub weight: NonZeroU32,
        /// With none, this share of the datagrams is dropped.
        pub addresses: Vec<SocketAddr>,
    }
}
