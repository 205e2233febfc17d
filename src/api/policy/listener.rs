//! ListenerPolicy: how a Gateway treats its clients' connections.

pub use super::access_log::AccessLog;
use super::{
    BackendRef, CaCertificateRef, DURATION, HEADER_NAME, SIZE, Target, TargetSelector, crd_enums,
    has_targets, targets_only,
};
use crate::api::crd::{IntOrString, crd_structs, rule};

#[cfg(test)]
impl crate::api::crd::generate::CustomKind for ListenerPolicy {
    const KIND: crate::api::Kind = crate::api::Kind::ListenerPolicy;
    const COLUMNS: &[[&str; 3]] = super::TARGET_COLUMNS;
}

const TARGETS: &[&str] =
    &["gateway.networking.k8s.io/Gateway", "gateway.networking.k8s.io/ListenerSet"];

crd_enums! {
    pub enum TlsVersion { V1_2 = "1.2", V1_3 = "1.3" }
    pub enum Unlisted { FirstClaim, Shared, Refused }
    pub enum Underscores { Allow, Drop, Reject }
    pub enum EscapedSlashes { Redirect, Keep, Unescape, Reject }
    pub enum Slashes { EscapedSlashes, RepeatedSlashes }
    pub enum ClientCertificateMode { Required, Optional, Unverified }
}

const HOSTNAME: &str = r"^(\*\.)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$";

/// The TLS 1.2 suites that Envoy's BoringSSL has. TLS 1.3's cannot be chosen.
pub const CIPHERS: [&str; 14] = [
    "ECDHE-ECDSA-AES128-GCM-SHA256",
    "ECDHE-RSA-AES128-GCM-SHA256",
    "ECDHE-ECDSA-AES256-GCM-SHA384",
    "ECDHE-RSA-AES256-GCM-SHA384",
    "ECDHE-ECDSA-CHACHA20-POLY1305",
    "ECDHE-RSA-CHACHA20-POLY1305",
    "ECDHE-ECDSA-AES128-SHA",
    "ECDHE-RSA-AES128-SHA",
    "ECDHE-ECDSA-AES256-SHA",
    "ECDHE-RSA-AES256-SHA",
    "AES128-GCM-SHA256",
    "AES256-GCM-SHA384",
    "AES128-SHA",
    "AES256-SHA",
];

crd_structs! {
    /// Settings for the connections of a Gateway's listeners. Where several policies set a field,
    /// one for the listener wins over one for the Gateway, then the oldest. A policy on a
    /// ListenerSet sets only what those on its Gateway leave unset. Cleartext HTTP listeners on one
    /// port share their connections, and so their settings. A change drains the connections of the
    /// listeners that it affects.
    #[schemars(extend("x-kubernetes-validations" = [has_targets()]))]
    pub struct ListenerPolicy {
        /// Gateways, with the listeners of their ListenerSets, or ListenerSets, or a listener of either.
        /// A policy on a ListenerSet does not reach cleartext HTTP listeners, and cannot set
        /// `clientIP`, `proxyProtocol`, `accessLog` or `hostnameOwnership`.
        #[serde(default)]
        #[schemars(length(min = 1, max = 16), extend("x-kubernetes-validations" = [targets_only(TARGETS)]))]
        pub target_refs: Vec<Target>,
        /// The same, chosen by their labels among those of the policy's namespace.
        #[serde(default)]
        #[schemars(length(min = 1, max = 16), extend("x-kubernetes-validations" = [targets_only(TARGETS)]))]
        pub target_selectors: Vec<TargetSelector>,
        /// Takes the client's address from a header. By default it is the peer's.
        #[serde(rename = "clientIP")]
        pub client_ip: Option<ClientIp>,
        /// Requires a PROXY protocol header, v1 or v2, on every connection to the listener's port.
        pub proxy_protocol: Option<bool>,
        /// For listeners that terminate TLS. Each field is merged by itself.
        pub tls: Option<Tls>,
        /// HTTP/1.
        pub http1: Option<Http1>,
        /// HTTP/2. Each field is merged by itself.
        pub http2: Option<Http2>,
        /// HTTP/3.
        pub http3: Option<Http3>,
        /// Limits on request headers. Each field is merged by itself.
        pub headers: Option<Headers>,
        /// `0s` is no limit. Each field is merged by itself.
        pub timeouts: Option<Timeouts>,
        /// How paths are cleaned before they are matched and forwarded. Turning any of it off lets
        /// a crafted path slip past a prefix rule. Each field is merged by itself.
        pub path: Option<PathHandling>,
        /// Closes the connections beyond this many, on each proxy.
        #[schemars(range(min = 1))]
        pub max_connections: Option<i32>,
        /// Where each HTTP request is logged. Each field is merged by itself.
        pub access_log: Option<AccessLog>,
        /// Sends spans to an OpenTelemetry collector.
        pub tracing: Option<Tracing>,
        /// Keeps each hostname to the namespaces that own it, on every listener of the Gateway
        /// whatever the target's `sectionName`. The Gateway's own namespace may use any. Only the
        /// oldest policy that sets this counts.
        pub hostname_ownership: Option<HostnameOwnership>,
    }

    pub struct HostnameOwnership {
        /// The most specific hostname here that covers a name decides who owns it.
        #[schemars(length(max = 256))]
        pub owners: Option<Vec<HostnameOwner>>,
        /// Who may use any other hostname. `FirstClaim`, the default, is the namespace of the
        /// oldest route or ListenerSet that has it; `Shared` is every namespace; `Refused` is none.
        pub unlisted: Option<Unlisted>,
    }

    pub struct HostnameOwner {
        /// Each is a name, or `*.` and a name for all those under it.
        #[schemars(length(min = 1, max = 64), inner(length(max = 253), pattern(HOSTNAME)))]
        pub hostnames: Vec<String>,
        /// The namespaces whose routes and ListenerSets may use them.
        #[schemars(length(min = 1, max = 64), inner(length(min = 1, max = 63)))]
        pub namespaces: Vec<String>,
    }

    #[schemars(extend("x-kubernetes-validations" = [rule(
        "has(self.trustedHops) != has(self.trustedCIDRs)",
        "set exactly one of trustedHops and trustedCIDRs",
    )]))]
    pub struct ClientIp {
        /// How many proxies of yours stand in front and append to the header.
        #[schemars(range(min = 0, max = 16))]
        pub trusted_hops: Option<i32>,
        /// The addresses of those proxies. The client is the last address that is not among them.
        #[serde(rename = "trustedCIDRs")]
        #[schemars(length(min = 1, max = 256), inner(length(min = 1, max = 43)))]
        pub trusted_cidrs: Option<Vec<String>>,
        /// The header in which those proxies give the address, such as `cf-connecting-ip`. It then
        /// replaces `x-forwarded-for`, which is the one that is read if this is unset.
        #[schemars(pattern(HEADER_NAME))]
        pub header: Option<String>,
    }

    #[schemars(extend("x-kubernetes-validations" = [rule(
        "!has(self.minVersion) || !has(self.maxVersion) || self.minVersion <= self.maxVersion",
        "minVersion must not exceed maxVersion",
    )]))]
    pub struct Tls {
        /// 1.2 if unset.
        pub min_version: Option<TlsVersion>,
        /// 1.3 if unset.
        pub max_version: Option<TlsVersion>,
        /// The suites for TLS 1.2, best first. If unset, those with ECDHE and AES-GCM or ChaCha20.
        #[schemars(length(min = 1, max = 14), extend("items" = { "type": "string", "enum": CIPHERS }))]
        pub ciphers: Option<Vec<String>>,
        /// The protocols to offer. If unset: `h2` and `http/1.1` for HTTPS, and none for TLS.
        #[schemars(length(max = 8), inner(pattern("^[!-+.-~-]{1,64}$")))]
        pub alpn: Option<Vec<String>>,
        /// Asks clients for a certificate. While this cannot be done, the listener does not serve.
        pub client_certificates: Option<ClientCertificates>,
    }

    pub struct ClientCertificates {
        /// The authorities to trust: ClusterTrustBundles, or ConfigMaps or Secrets with a `ca.crt`.
        /// A `ca.crl` beside that lists the certificates that are revoked.
        #[schemars(length(min = 1, max = 8))]
        pub ca_certificate_refs: Vec<CaCertificateRef>,
        /// How many intermediate CAs may lie between a client's certificate and a trusted one.
        #[schemars(range(min = 0, max = 99))]
        pub max_depth: Option<i32>,
        /// `Required`, the default, turns away a client with no valid certificate. `Optional` lets
        /// in one that shows none, and `Unverified` also one whose certificate is not valid.
        pub mode: Option<ClientCertificateMode>,
    }

    pub struct Http1 {
        /// Serves HTTP/1.0 clients, which otherwise get 426. A request with no Host is taken to be
        /// for an HTTPS listener's exact hostname, or else for `localhost`.
        #[serde(rename = "allowHTTP10")]
        pub allow_http10: Option<bool>,
    }

    pub struct Http2 {
        /// For each connection; 100 if unset.
        #[schemars(range(min = 1))]
        pub max_concurrent_streams: Option<i32>,
        /// From 64Ki, the default, to 1Gi.
        #[schemars(extend("pattern" = SIZE, "minimum" = 65536))]
        pub stream_window_size: Option<IntOrString>,
        /// From 64Ki to 1Gi; 1Mi if unset.
        #[schemars(extend("pattern" = SIZE, "minimum" = 65536))]
        pub connection_window_size: Option<IntOrString>,
    }

    pub struct Http3 {
        /// Serves HTTPS listeners over QUIC too, on the same port, and advertises it in `alt-svc`.
        /// It has no effect where clients must show a certificate, or the UDP port is taken.
        pub enabled: Option<bool>,
    }

    pub struct Headers {
        /// For all of a request's headers together, from 1Ki to 8Mi; 60Ki if unset. More gets 431.
        #[schemars(extend("pattern" = SIZE, "minimum" = 1024))]
        pub max_size: Option<IntOrString>,
        /// 100 if unset. More gets 431.
        #[schemars(range(min = 1, max = 10000))]
        pub max_count: Option<i32>,
        /// What to do with a header whose name has an underscore; `Allow` if unset.
        pub underscores: Option<Underscores>,
    }

    pub struct Timeouts {
        /// To receive a request's headers; 60s if unset.
        #[schemars(pattern(DURATION))]
        pub request_headers: Option<String>,
        /// For a request with no data in either direction; 5m if unset.
        #[schemars(pattern(DURATION))]
        pub stream_idle: Option<String>,
        /// For an HTTP connection with no request; 1h if unset.
        #[schemars(pattern(DURATION))]
        pub connection_idle: Option<String>,
    }

    pub struct PathHandling {
        /// Resolves `.`, `..` and needless percent-encoding; true if unset.
        pub normalize: Option<bool>,
        /// Turns `//` into `/`; true if unset.
        pub merge_slashes: Option<bool>,
        /// What to do with `%2F` and `%5C`. If unset, `Redirect` to the unescaped path.
        pub escaped_slashes: Option<EscapedSlashes>,
        /// What a TrafficPolicy's `keepInPath` may keep for its own routes. For every other route,
        /// such a path is then redirected to the clean one, or rejected if that is set above.
        #[schemars(length(max = 2), extend("x-kubernetes-list-type" = "set"))]
        pub routes_may_keep: Option<Vec<Slashes>>,
    }

    pub struct Collector {
        /// The collector's OTLP gRPC port.
        pub backend_ref: BackendRef,
    }

    pub struct Tracing {
        /// The collector's OTLP gRPC port.
        pub backend_ref: BackendRef,
        /// The share of new traces to record; 100 if unset.
        #[schemars(range(min = 0, max = 100))]
        pub sampling_percent: Option<i32>,
        /// The spans' `service.name`; `gatewright` if unset.
        #[schemars(length(min = 1, max = 253))]
        pub service_name: Option<String>,
    }
}
