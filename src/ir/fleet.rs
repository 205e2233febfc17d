//! What must run so that a Gateway has proxies.

use std::collections::{BTreeMap, BTreeSet};
use std::{net::IpAddr, sync::Arc};

use serde::Serialize;

use super::Socket;
pub use crate::api::gateway::Routability;
use crate::api::parameters::GatewayParameters;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Fleet {
    /// The Gateway's, for owner references.
    pub uid: Arc<str>,
    pub class_name: String,
    /// Of every accepted listener, even one that waits for its certificate. May be empty.
    pub sockets: BTreeSet<Socket>,
    /// The static addresses that the Gateway asks for, but for its cluster IP.
    pub addresses: Vec<IpAddr>,
    /// Every entry of its `addresses`, if any has a routability.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub address_requests: Vec<AddressRequest>,
    pub labels: BTreeMap<String, String>,
    pub annotations: BTreeMap<String, String>,
    /// The class's, overlaid by the Gateway's.
    pub parameters: GatewayParameters,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct AddressRequest {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<IpAddr>,
    pub routability: Routability,
}

impl Fleet {
    /// Whether it asks for addresses, and for none that reaches beyond the cluster.
    pub fn is_internal(&self) -> bool {
        let requests = &self.address_requests;
        !requests.is_empty() && !requests.iter().any(|it| it.routability.is_usual())
    }

    /// The first static one that it asks for.
    pub fn cluster_ip(&self) -> Option<IpAddr> {
        let requests = self.address_requests.iter();
        requests.filter(|it| it.routability == Routability::Cluster).find_map(|it| it.value)
    }
}

impl Routability {
    /// Whether the address that a Gateway gets by default will do.
    pub fn is_usual(&self) -> bool {
        matches!(self, Self::Default | Self::Sentinel)
    }

    /// What to say of an unknown one.
    pub fn refusal(name: &str) -> String {
        format!(
            "the routability {name:.253} is not supported, so it gets no address; use Cluster or none"
        )
    }
}
