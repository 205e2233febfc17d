//! Backend: a destination outside the cluster.

use super::crd_enums;
use crate::api::crd::crd_structs;

#[cfg(test)]
impl crate::api::crd::generate::CustomKind for Backend {
    const KIND: crate::api::Kind = crate::api::Kind::Backend;
    const COLUMNS: &[[&str; 3]] = &[["Host", "string", ".spec.endpoints[0].host"]];
}

crd_enums! {
    pub enum AppProtocol {
        Http = "http",
        H2c = "kubernetes.io/h2c",
        WebSocket = "kubernetes.io/ws"
    }
}

crd_structs! {
    /// DNS names and IP addresses that a `backendRef` can name, with `group: gatewright.dev` and
    /// `kind: Backend`. For TLS, attach a BackendTLSPolicy. In a cluster the operator must switch
    /// Backends on. Loopback, link-local and cloud metadata addresses are never used.
    pub struct Backend {
        /// Where requests go.
        #[schemars(length(min = 1, max = 64))]
        pub endpoints: Vec<BackendEndpoint>,
        /// As on a Service's port; `http` if unset.
        pub app_protocol: Option<AppProtocol>,
    }

    pub struct BackendEndpoint {
        /// An IP address, or a DNS name that the controller resolves every ten seconds.
        #[schemars(length(min = 1, max = 253))]
        pub host: String,
        /// The port.
        #[schemars(range(min = 1, max = 65535))]
        pub port: i32,
    }
}
