//! GatewayClass, Gateway and ListenerSet.

use std::collections::BTreeMap;

use super::filter::ExternalAuth;
use super::reference::{LabelSelector, LocalRef, ObjectRef, ParentRef, SecretRef, gateway_group};
use super::{open_enum, resource_structs};

open_enum!(Protocol { Http = "HTTP", Https = "HTTPS", Tls = "TLS", Tcp = "TCP", Udp = "UDP" });
open_enum!(TlsMode { Terminate, Passthrough });
open_enum!(FromNamespaces { Same, All, Selector, None });
open_enum!(AddressType { IPAddress, Hostname });
open_enum!(Routability { Default = "", Cluster, Sentinel = "testing.x-k8s.io/sentinel" });
open_enum!(ListenerFilterType { ExternalAuth, ExtensionRef });
open_enum!(DefaultScope { None, All });
open_enum!(ValidationMode { AllowValidOnly, AllowInsecureFallback });

resource_structs! {
    pub struct GatewayClass {
        pub controller_name: String,
        pub description: Option<String>,
        pub parameters_ref: Option<ObjectRef>,
    }

    pub struct Gateway {
        pub gateway_class_name: String,
        pub listeners: Vec<Listener>,
        #[serde(default)]
        pub addresses: Vec<Address>,
        #[serde(default)]
        pub infrastructure: Infrastructure,
        #[serde(default)]
        pub allowed_listeners: AllowedListeners,
        #[serde(default)]
        pub tls: GatewayTls,
        #[serde(default)]
        pub default_scope: DefaultScope,
    }

    pub struct ListenerSet {
        pub parent_ref: ParentRef,
        pub listeners: Vec<Listener>,
    }

    pub struct Listener {
        pub name: String,
        pub hostname: Option<String>,
        pub port: i32,
        pub protocol: Protocol,
        pub tls: Option<ListenerTls>,
        #[serde(default)]
        pub allowed_routes: AllowedRoutes,
        pub filters: Option<ListenerFilters>,
    }

    #[serde(default)]
    pub struct ListenerFilters {
        pub requests: Vec<ListenerFilter>,
    }

    pub struct ListenerFilter {
        pub r#type: ListenerFilterType,
        pub external_auth: Option<Box<ExternalAuth>>,
        pub extension_ref: Option<LocalRef>,
    }

    #[serde(default)]
    pub struct ListenerTls {
        pub mode: TlsMode,
        pub certificate_refs: Vec<SecretRef>,
        pub options: BTreeMap<String, String>,
        /// Of Gateway API v1.1 to v1.3. Later versions have `tls.frontend` on the Gateway.
        pub frontend_validation: Option<ListenerValidation>,
    }

    #[serde(default)]
    pub struct ListenerValidation {
        pub ca_certificate_refs: Vec<ObjectRef>,
    }

    #[serde(default)]
    pub struct AllowedRoutes {
        pub namespaces: Namespaces,
        pub kinds: Vec<RouteKind>,
    }

    #[serde(default)]
    pub struct AllowedListeners {
        pub namespaces: Namespaces,
    }

    pub struct Namespaces {
        /// Defaults to `Same` for routes, and to `None` for ListenerSets.
        pub from: Option<FromNamespaces>,
        pub selector: Option<LabelSelector>,
    }

    pub struct RouteKind {
        #[serde(default = "gateway_group")]
        pub group: String,
        pub kind: String,
    }

    #[serde(default)]
    pub struct Address {
        pub r#type: AddressType,
        pub value: String,
        pub routability: Routability,
    }

    #[serde(default)]
    pub struct Infrastructure {
        pub labels: BTreeMap<String, String>,
        pub annotations: BTreeMap<String, String>,
        pub parameters_ref: Option<LocalRef>,
    }

    pub struct GatewayTls {
        pub backend: Option<BackendTls>,
        pub frontend: Option<FrontendTls>,
    }

    pub struct BackendTls {
        pub client_certificate_ref: Option<SecretRef>,
    }

    pub struct FrontendTls {
        pub default: PortTls,
        #[serde(default)]
        pub per_port: Vec<PerPortTls>,
    }

    pub struct PerPortTls {
        pub port: i32,
        pub tls: PortTls,
    }

    pub struct PortTls {
        pub validation: Option<FrontendValidation>,
    }

    pub struct FrontendValidation {
        pub ca_certificate_refs: Vec<ObjectRef>,
        #[serde(default)]
        pub mode: ValidationMode,
    }
}
