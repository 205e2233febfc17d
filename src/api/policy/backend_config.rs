//! BackendConfigPolicy: how proxies choose and treat a backend's endpoints.

use super::{BackendRef, DURATION, HEADER_NAME, NamedRef, PATH, SIZE, Target, TargetSelector};
use super::{crd_enums, has_targets, targets_only};
use crate::api::crd::{IntOrString, crd_structs, rule};

#[cfg(test)]
impl crate::api::crd::generate::CustomKind for BackendConfigPolicy {
    const KIND: crate::api::Kind = crate::api::Kind::BackendConfigPolicy;
    const COLUMNS: &[[&str; 3]] = super::TARGET_COLUMNS;
}

const TARGETS: &[&str] =
    &["/Service", "gatewright.dev/Backend", "gateway.networking.x-k8s.io/XBackend"];

crd_enums! {
    pub enum Algorithm { RoundRobin, LeastRequest, Random, ConsistentHash }
    pub enum HashType { ClientIP, Header, Cookie, Uri = "URI" }
    pub enum HttpVersion { Http1 = "HTTP1", Http2 = "HTTP2" }
    pub enum CheckType { Http = "HTTP", Tcp = "TCP", Grpc = "GRPC" }
    pub enum ProxyProtocolVersion { V1, V2 }
}

crd_structs! {
    /// How proxies choose and treat the endpoints of a Service or Backend. Where several policies
    /// set a field, one for the port wins over one for the Service, then the oldest. It does not
    /// apply to UDPRoutes.
    #[schemars(extend("x-kubernetes-validations" = [has_targets()]))]
    pub struct BackendConfigPolicy {
        /// Services, a named port of one, Backends or XBackends.
        #[serde(default)]
        #[schemars(length(min = 1, max = 16), extend("x-kubernetes-validations" = [targets_only(TARGETS)]))]
        pub target_refs: Vec<Target>,
        /// The same, chosen by their labels among those of the policy's namespace.
        #[serde(default)]
        #[schemars(length(min = 1, max = 16), extend("x-kubernetes-validations" = [targets_only(TARGETS)]))]
        pub target_selectors: Vec<TargetSelector>,
        /// How an endpoint is chosen.
        pub load_balancer: Option<LoadBalancer>,
        /// Uses the endpoints in the proxy's own zone for as long as enough of them are healthy.
        pub prefer_same_zone: Option<bool>,
        /// Probes each endpoint, and uses only those that pass.
        pub health_check: Option<HealthCheck>,
        /// Leaves out for a while an endpoint that keeps failing requests.
        pub outlier_detection: Option<OutlierDetection>,
        /// Limits for each proxy, beyond which requests get 503. Each field is merged by itself.
        pub circuit_breaker: Option<CircuitBreaker>,
        /// 5s if unset.
        #[schemars(pattern(DURATION))]
        pub connect_timeout: Option<String>,
        /// Closes an HTTP connection that has had no request for this long; 1h if unset. Keep it
        /// below the backend's own limit.
        #[schemars(pattern(DURATION))]
        pub idle_timeout: Option<String>,
        /// Turns on TCP keepalive. An unset field keeps the kernel's value.
        pub tcp_keepalive: Option<TcpKeepalive>,
        /// What to speak, in place of what the port's `appProtocol` says. A GRPCRoute always speaks
        /// HTTP/2.
        pub http_version: Option<HttpVersion>,
        /// Starts each connection with a PROXY protocol header of this version.
        pub proxy_protocol: Option<ProxyProtocolVersion>,
        /// Limits on the headers of the backend's responses. A response over one fails. Each is
        /// merged by itself.
        pub response_headers: Option<ResponseHeaders>,
        /// What a BackendTLSPolicy cannot say. With this set the backend is never spoken to in
        /// clear: it needs a BackendTLSPolicy or `insecureSkipVerify`.
        pub tls: Option<Tls>,
        /// Where traffic goes while none of the backend's own endpoints is healthy.
        pub failover: Option<Failover>,
    }

    #[schemars(extend("x-kubernetes-validations" = [rule(
        "!has(self.serverName) || has(self.insecureSkipVerify) && self.insecureSkipVerify",
        "serverName is for insecureSkipVerify",
    )]))]
    pub struct Tls {
        /// Speaks TLS and accepts any certificate, so whoever can intercept the connection can read
        /// it. A BackendTLSPolicy on the same port wins, and the GatewayClass's owner can forbid it.
        pub insecure_skip_verify: Option<bool>,
        /// The name to ask an unverified backend for, by SNI; none if unset.
        #[schemars(length(min = 1, max = 253))]
        pub server_name: Option<String>,
        /// A Secret with the `tls.crt` and `tls.key` to show this backend, in place of the Gateway's.
        pub client_certificate_ref: Option<NamedRef>,
    }

    pub struct ResponseHeaders {
        /// For all of them together, from 1Ki to 8Mi. If unset: 80Ki for HTTP/1, and 60Ki for
        /// HTTP/2, where no single one can be over 256Ki.
        #[schemars(extend("pattern" = SIZE, "minimum" = 1024))]
        pub max_size: Option<IntOrString>,
        /// 100 if unset.
        #[schemars(range(min = 1, max = 10000))]
        pub max_count: Option<i32>,
    }

    pub struct Failover {
        /// The backup: a Service or a Backend that speaks the same version of HTTP. Its own TLS
        /// and `proxyProtocol` apply to it, and this backend's other settings.
        pub backend_ref: BackendRef,
    }

    #[schemars(extend("x-kubernetes-validations" = [
        rule(
            "has(self.hashOn) == (has(self.algorithm) && self.algorithm == 'ConsistentHash')",
            "set hashOn exactly when algorithm is ConsistentHash",
        ),
        rule(
            "!has(self.slowStart) || !has(self.algorithm) || self.algorithm in ['RoundRobin', 'LeastRequest']",
            "slowStart needs RoundRobin or LeastRequest",
        ),
    ]))]
    pub struct LoadBalancer {
        /// `RoundRobin` if unset.
        pub algorithm: Option<Algorithm>,
        /// What keeps a client on one endpoint.
        pub hash_on: Option<HashOn>,
        /// Raises a new endpoint's share gradually over this time.
        #[schemars(pattern(DURATION))]
        pub slow_start: Option<String>,
    }

    #[schemars(extend("x-kubernetes-validations" = [
        rule("has(self.name) == (self.type in ['Header', 'Cookie'])", "set name unless type is ClientIP or URI"),
        rule("!has(self.lifetime) || self.type == 'Cookie'", "lifetime is for type Cookie"),
    ]))]
    pub struct HashOn {
        /// A `Cookie` is given to a client that lacks it. `URI` is the path and the query that the
        /// backend gets.
        pub r#type: HashType,
        /// The header's or the cookie's name.
        #[schemars(pattern(HEADER_NAME))]
        pub name: Option<String>,
        /// Of a cookie that we give. If unset, it ends with the browser's session.
        #[schemars(pattern(DURATION))]
        pub lifetime: Option<String>,
    }

    #[schemars(extend("x-kubernetes-validations" = [rule(
        "!has(self.type) || self.type == 'HTTP' || !has(self.path)",
        "path is for type HTTP",
    )]))]
    pub struct HealthCheck {
        /// `HTTP`, the default, wants a 2xx; `TCP` a connection; `GRPC` the standard health
        /// service, on a backend that speaks HTTP/2.
        pub r#type: Option<CheckType>,
        /// `/` if unset.
        #[schemars(pattern(PATH))]
        pub path: Option<String>,
        /// 5s if unset. Less than 1s counts as 1s.
        #[schemars(pattern(DURATION))]
        pub interval: Option<String>,
        /// At most 10s; 1s if unset.
        #[schemars(pattern(DURATION))]
        pub timeout: Option<String>,
        /// How many passes in a row bring an endpoint back; 1 if unset.
        #[schemars(range(min = 1, max = 100))]
        pub healthy_threshold: Option<i32>,
        /// How many timeouts or failed connections in a row take it out; 3 if unset.
        #[schemars(range(min = 1, max = 100))]
        pub unhealthy_threshold: Option<i32>,
    }

    pub struct OutlierDetection {
        /// How many 5xx responses or failed connections in a row eject an endpoint; 5 if unset.
        #[schemars(range(min = 1))]
        pub consecutive_errors: Option<i32>,
        /// For how long, times the number of its ejections; 30s if unset.
        #[schemars(pattern(DURATION))]
        pub base_ejection_time: Option<String>,
        /// The largest share of the endpoints that may be out at once. If unset: 50, or 100 with
        /// `failover`.
        #[schemars(range(min = 0, max = 100))]
        pub max_ejection_percent: Option<i32>,
    }

    pub struct CircuitBreaker {
        /// 65,536 if unset.
        #[schemars(range(min = 1))]
        pub max_connections: Option<i32>,
        /// Requests that wait for a connection; 65,536 if unset.
        #[schemars(range(min = 1))]
        pub max_pending_requests: Option<i32>,
        /// Requests in progress; 65,536 if unset.
        #[schemars(range(min = 1))]
        pub max_requests: Option<i32>,
        /// Retries in progress; 1,024 if unset.
        #[schemars(range(min = 0))]
        pub max_retries: Option<i32>,
    }

    pub struct TcpKeepalive {
        /// The quiet time before the first probe, in whole seconds.
        #[schemars(pattern(DURATION))]
        pub idle: Option<String>,
        /// The time between probes, in whole seconds.
        #[schemars(pattern(DURATION))]
        pub interval: Option<String>,
        /// How many unanswered probes end the connection.
        #[schemars(range(min = 1, max = 127))]
        pub probes: Option<i32>,
    }
}
