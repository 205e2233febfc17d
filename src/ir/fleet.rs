//! What must run so that a Gateway has proxies.

use std::collections::{BTreeMap, BTreeSet};
use std::{net::IpAddr, sync::Arc};

use serde::Serialize;

use super::Socket;
use crate::api::parameters::GatewayParameters;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Fleet {
    /// The Gateway's, for owner references.
    pub uid: Arc<str>,
    pub class_name: String,
    /// Of every accepted listener, even one that waits for its certificate. May be empty.
    pub sockets: BTreeSet<Socket>,
    /// The static addresses that the Gateway asks for.
    pub addresses: Vec<IpAddr>,
    pub labels: BTreeMap<String, String>,
    pub annotations: BTreeMap<String, String>,
    /// The class's, overlaid by the Gateway's.
    pub parameters: GatewayParameters,
}
