//! XBackend and XBackendTrafficPolicy, of Gateway API's experimental channel.

use std::collections::BTreeMap;

use super::backend_tls::Validation;
use super::reference::{LocalRef, SecretRef};
use super::route::SessionPersistence;
use super::{open_enum, resource_structs};

open_enum!(BackendType { ExternalHostname, EndpointSelector });
open_enum!(TlsMode { None, ServerOnly, ClientAndServer });
open_enum!(Protocol {
    Http = "HTTP",
    Http11 = "HTTP11",
    Http2 = "HTTP2",
    H2c = "H2C",
    Grpc = "GRPC",
    Wss = "WSS",
    Mcp = "MCP",
    Tcp = "TCP"
});

resource_structs! {
    pub struct XBackend {
        pub r#type: BackendType,
        pub port: Port,
        pub external_hostname: Option<ExternalHostname>,
        pub endpoint_selector: Option<EndpointSelector>,
        pub session_persistence: Option<SessionPersistence>,
        pub protocol: Option<Protocol>,
        #[serde(default)]
        pub tls: Tls,
    }

    pub struct Port {
        pub number: Option<i32>,
        /// Only in v1.6.
        pub port: Option<i32>,
        /// Only in v1.6.
        pub name: Option<String>,
    }

    pub struct ExternalHostname {
        pub hostname: String,
    }

    pub struct EndpointSelector {
        pub match_labels: BTreeMap<String, String>,
    }

    pub struct Tls {
        pub mode: TlsMode,
        pub client_certificate_ref: Option<SecretRef>,
        pub validation: Option<Validation>,
    }

    pub struct XBackendTrafficPolicy {
        pub target_refs: Vec<LocalRef>,
        pub retry_constraint: Option<RetryConstraint>,
        pub session_persistence: Option<SessionPersistence>,
    }

    pub struct RetryConstraint {
        #[serde(default = "default_budget")]
        pub budget: Budget,
        #[serde(default = "default_rate")]
        pub min_retry_rate: RequestRate,
    }

    pub struct Budget {
        #[serde(default = "default_percent")]
        pub percent: i64,
        #[serde(default = "default_interval")]
        pub interval: String,
    }

    pub struct RequestRate {
        pub count: Option<i64>,
        pub interval: Option<String>,
    }
}

impl XBackend {
    /// Whether it was written for Gateway API v1.6, whose status differs too.
    pub fn has_old_shape(&self) -> bool {
        self.port.port.is_some() || self.port.name.is_some()
    }
}

fn default_budget() -> Budget {
    Budget { percent: default_percent(), interval: default_interval() }
}

fn default_percent() -> i64 {
    20
}

fn default_interval() -> String {
    "10s".to_owned()
}

fn default_rate() -> RequestRate {
    RequestRate { count: Some(10), interval: Some("1s".to_owned()) }
}
