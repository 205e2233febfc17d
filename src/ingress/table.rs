//! Every annotation of ingress-nginx, the keys of its ConfigMap, and what becomes of each.
//! `docs/reference/annotations.md` is made from here.

use std::{collections::BTreeMap, sync::LazyLock};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Support {
    Served,
    /// No client or backend can tell that it is ignored.
    Harmless,
    /// Requests are served without it, in another way.
    Differs,
    Unserved,
}

#[derive(Clone, Copy, Debug)]
pub struct Row {
    pub name: &'static str,
    pub support: Support,
    /// What it becomes, as `Kind.field`.
    pub field: &'static str,
    pub note: &'static str,
    /// Without it, a request might pass that should not.
    pub protects: bool,
    /// The annotation without which it does nothing.
    pub partner: Option<&'static str>,
    /// Another name for it.
    pub alias: Option<&'static str>,
    /// The key of the ConfigMap that gives its default.
    pub key: Option<&'static str>,
}

const fn served(name: &'static str, field: &'static str, note: &'static str) -> Row {
    let support = Support::Served;
    Row { name, support, field, note, protects: false, partner: None, alias: None, key: None }
}

const fn harmless(name: &'static str, note: &'static str) -> Row {
    Row { support: Support::Harmless, ..served(name, "", note) }
}

const fn differs(name: &'static str, note: &'static str) -> Row {
    Row { support: Support::Differs, ..served(name, "", note) }
}

const fn unserved(name: &'static str, note: &'static str) -> Row {
    Row { support: Support::Unserved, ..served(name, "", note) }
}

impl Row {
    const fn protects(self) -> Self {
        Self { protects: true, ..self }
    }

    const fn with(self, partner: &'static str) -> Self {
        Self { partner: Some(partner), ..self }
    }

    const fn alias(self, alias: &'static str) -> Self {
        Self { alias: Some(alias), ..self }
    }

    const fn key(self, key: &'static str) -> Self {
        Self { key: Some(key), ..self }
    }

    const fn global(self) -> Self {
        self.key(self.name)
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        [self.name].into_iter().chain(self.alias)
    }
}

pub fn annotation(name: &str) -> Option<&'static Row> {
    static BY_NAME: LazyLock<BTreeMap<&str, &Row>> = LazyLock::new(|| {
        annotations().flat_map(|row| row.names().map(move |name| (name, row))).collect()
    });
    BY_NAME.get(name).copied()
}

pub fn annotations() -> impl Iterator<Item = &'static Row> {
    ANNOTATIONS.iter().flat_map(|(_, rows)| *rows)
}

pub fn key(name: &str) -> Option<&'static Row> {
    KEYS.iter().find(|row| row.name == name)
}

const STREAMED: &str = "Bodies are streamed, so there is no buffer to set";
const KEPT_OPEN: &str = "Connections to the service are always kept open";
const NO_CACHE: &str = "The service is asked about every request";
const NO_FIREWALL: &str = "There is no web application firewall; put one behind `auth-url`";
const NO_FASTCGI: &str = "FastCGI is not spoken; put a web server in the pod";
const TRACING: &str = "Tracing is set for a listener, by a ListenerPolicy's `tracing`";
const NO_SUBSETS: &str = "A key maps to one endpoint, and not to a subset";

#[rustfmt::skip]
pub const ANNOTATIONS: &[(&str, &[Row])] = &[
    ("Paths and hosts", &[
        served("use-regex", "HTTPRoute.rules.matches.path", "Every path of the host becomes a regex that ignores case. RE2 has no lookaround and no backreference"),
        served("rewrite-target", "TrafficPolicy.pathRewrite", "It implies `use-regex`. It takes `$1` to `$9` and `$uri`, and a URL redirects. Any other variable closes the Ingress"),
        served("x-forwarded-prefix", "TrafficPolicy.requestHeaders", "").with("rewrite-target"),
        served("upstream-vhost", "TrafficPolicy.hostRewrite", ""),
        served("server-alias", "HTTPRoute.hostnames", "No regex"),
    ]),
    ("Redirects", &[
        served("ssl-redirect", "HTTPRoute.rules.filters.requestRedirect", "").global(),
        served("force-ssl-redirect", "HTTPRoute.rules.filters.requestRedirect", "Behind a load balancer that ends TLS it needs `use-forwarded-headers`, or a ListenerPolicy's `clientIP`").global(),
        served("use-port-in-redirects", "HTTPRoute.rules.filters.requestRedirect", "").global(),
        served("permanent-redirect", "DirectResponse.headers", "It takes the variables of snippets"),
        served("permanent-redirect-code", "DirectResponse.statusCode", "").with("permanent-redirect"),
        served("temporal-redirect", "DirectResponse.headers", "It takes the variables of snippets"),
        served("temporal-redirect-code", "DirectResponse.statusCode", "").with("temporal-redirect"),
        served("app-root", "HTTPRoute.rules.filters.requestRedirect", "The query is kept"),
        served("from-to-www-redirect", "HTTPRoute.rules.filters.requestRedirect", ""),
        harmless("preserve-trailing-slash", "The redirect to HTTPS always keeps the slash"),
        harmless("relative-redirects", "The proxy's own redirects name the host, and lead to the same place").global(),
    ]),
    ("Canaries", &[
        served("canary", "HTTPRoute.rules.backendRefs", "It must be in the namespace of the Ingress that it shadows. The header decides first, then the cookie, then the weight"),
        served("canary-by-header", "HTTPRoute.rules.matches.headers", "").with("canary"),
        served("canary-by-header-value", "HTTPRoute.rules.matches.headers", "").with("canary-by-header"),
        served("canary-by-header-pattern", "HTTPRoute.rules.matches.headers", "In RE2's syntax").with("canary-by-header"),
        served("canary-by-cookie", "HTTPRoute.rules.matches.headers", "").with("canary"),
        served("canary-weight", "HTTPRoute.rules.backendRefs.weight", "").with("canary"),
        served("canary-weight-total", "HTTPRoute.rules.backendRefs.weight", "").with("canary"),
    ]),
    ("Address lists and passwords", &[
        served("allowlist-source-range", "TrafficPolicy.authorization", "").protects().alias("whitelist-source-range").key("whitelist-source-range"),
        served("denylist-source-range", "TrafficPolicy.authorization", "").protects().global(),
        served("satisfy", "TrafficPolicy.exemptions", "With `any`, a denied address stays denied"),
        served("auth-type", "TrafficPolicy.basicAuth", "Only `basic`: `digest` closes the Ingress").protects(),
        served("auth-secret", "TrafficPolicy.basicAuth.secretRef", "Salted hashes need the password verifier. No DES hashes").protects().with("auth-type"),
        served("auth-secret-type", "TrafficPolicy.basicAuth.format", "").protects().with("auth-type"),
        served("auth-realm", "TrafficPolicy.basicAuth.realm", "").with("auth-type"),
    ]),
    ("External authentication", &[
        served("auth-url", "GatewayExtension.externalAuth", "A Service of the namespace, or a path of `$host`. Any other needs Backends switched on, or for a Service a ReferenceGrant. HTTPS is verified. Every refusal reaches the client as it is").protects().key("global-auth-url"),
        served("enable-global-auth", "TrafficPolicy.externalAuth", ""),
        served("auth-method", "GatewayExtension.externalAuth.method", "").protects().with("auth-url").key("global-auth-method"),
        served("auth-signin", "GatewayExtension.externalAuth.signInURL", "Variables may stand for the host, and in the parameter that holds the way back").with("auth-url").key("global-auth-signin"),
        served("auth-signin-redirect-param", "GatewayExtension.externalAuth.signInParameter", "").with("auth-signin").key("global-auth-signin-redirect-param"),
        served("auth-response-headers", "GatewayExtension.externalAuth.responseHeaders", "").protects().with("auth-url").key("global-auth-response-headers"),
        served("auth-proxy-set-headers", "GatewayExtension.externalAuth.setHeaders", "").protects().with("auth-url"),
        served("auth-request-redirect", "GatewayExtension.externalAuth.setHeaders", "").with("auth-url").key("global-auth-request-redirect"),
        served("auth-snippet", "GatewayExtension.externalAuth.setHeaders", "Only `proxy_set_header`").protects().with("auth-url").key("global-auth-snippet"),
        harmless("auth-always-set-cookie", "The service's cookies always reach the client").key("global-auth-always-set-cookie"),
        differs("auth-cache-key", NO_CACHE).key("global-auth-cache-key"),
        differs("auth-cache-duration", NO_CACHE).key("global-auth-cache-duration"),
        harmless("auth-keepalive", KEPT_OPEN),
        harmless("auth-keepalive-requests", KEPT_OPEN),
        harmless("auth-keepalive-timeout", KEPT_OPEN),
        harmless("auth-keepalive-share-vars", "There are no variables to share"),
    ]),
    ("TLS and client certificates", &[
        served("auth-tls-secret", "ListenerPolicy.tls.clientCertificates", "The host needs a certificate of its own, in the same namespace. A `ca.crl` is honoured. A bad certificate fails the handshake, and plain HTTP gets 403").protects(),
        served("auth-tls-verify-client", "ListenerPolicy.tls.clientCertificates.mode", "`ssl-client-verify` is sent only with `on`").protects().with("auth-tls-secret"),
        served("auth-tls-verify-depth", "ListenerPolicy.tls.clientCertificates.maxDepth", "").with("auth-tls-secret"),
        served("auth-tls-match-cn", "TrafficPolicy.authorization", "In RE2's syntax").protects().with("auth-tls-secret"),
        served("auth-tls-pass-certificate-to-upstream", "TrafficPolicy.requestHeaders", "").with("auth-tls-secret"),
        served("auth-tls-error-page", "TrafficPolicy.errorResponses", "For a client with no certificate").with("auth-tls-secret"),
        served("ssl-ciphers", "ListenerPolicy.tls.ciphers", "Names of suites, and not OpenSSL's groups of them"),
        harmless("ssl-prefer-server-ciphers", "The server's order always decides"),
        served("ssl-passthrough", "TLSRoute.rules", "Address lists apply, though nginx skips them").protects(),
    ]),
    ("Limits", &[
        served("proxy-body-size", "TrafficPolicy.maxRequestBodySize", "").global(),
        served("limit-rps", "TrafficPolicy.localRateLimit", "HTTP and HTTPS are counted apart, and so is each host with a certificate"),
        served("limit-rpm", "TrafficPolicy.localRateLimit", "As `limit-rps`"),
        served("limit-burst-multiplier", "TrafficPolicy.localRateLimit", ""),
        served("limit-allowlist", "TrafficPolicy.localRateLimit.exemptions", "").alias("limit-whitelist"),
        served("limit-rate", "TrafficPolicy.maxResponseRate", "").global(),
        differs("limit-rate-after", "The rate holds from the first byte").global(),
        unserved("limit-connections", "Envoy cannot count one client's open requests; use `limit-rps`, or a ListenerPolicy's `maxConnections`"),
    ]),
    ("CORS, headers and errors", &[
        served("enable-cors", "TrafficPolicy.cors", "Only a real preflight is answered, with 200. The origin is echoed, even for `*`"),
        served("cors-allow-origin", "TrafficPolicy.cors.allowOrigins", "HTTP and HTTPS origins. A wildcard covers several labels").with("enable-cors"),
        served("cors-allow-methods", "TrafficPolicy.cors.allowMethods", "").with("enable-cors"),
        served("cors-allow-headers", "TrafficPolicy.cors.allowHeaders", "").with("enable-cors"),
        served("cors-expose-headers", "TrafficPolicy.cors.exposeHeaders", "").with("enable-cors"),
        served("cors-allow-credentials", "TrafficPolicy.cors.allowCredentials", "Never with the origin `*`, for which browsers refuse nginx's answer").with("enable-cors"),
        served("cors-max-age", "TrafficPolicy.cors.maxAge", "").with("enable-cors"),
        served("custom-headers", "TrafficPolicy.responseHeaders", "Each must be in `global-allowed-response-headers`"),
        served("proxy-cookie-domain", "TrafficPolicy.cookieRewrites", "No regex").global(),
        served("proxy-cookie-path", "TrafficPolicy.cookieRewrites", "No regex").global(),
        served("proxy-redirect-from", "TrafficPolicy.locationRewrites", "No regex").global(),
        served("proxy-redirect-to", "TrafficPolicy.locationRewrites", "").with("proxy-redirect-from").global(),
        served("custom-http-errors", "TrafficPolicy.errorResponses", "").global(),
        served("disable-proxy-intercept-errors", "TrafficPolicy.errorResponses", "").global(),
        served("default-backend", "BackendConfigPolicy.failover", "It holds for every route to that port of the Service. It also gives the pages of `custom-http-errors`"),
        harmless("http2-push-preload", "Browsers no longer take pushes"),
    ]),
    ("Backends", &[
        served("backend-protocol", "BackendConfigPolicy.httpVersion", "`HTTP`, `HTTPS`, `GRPC` or `GRPCS`. It holds for every route to that port of the Service"),
        served("proxy-connect-timeout", "BackendConfigPolicy.connectTimeout", "").global(),
        served("proxy-read-timeout", "TrafficPolicy.timeouts.idle", "The longer of this and `proxy-send-timeout` holds in both directions").global(),
        served("proxy-send-timeout", "TrafficPolicy.timeouts.idle", "").global(),
        served("proxy-next-upstream", "TrafficPolicy.retry", "A backend that is silent is not tried again").global(),
        served("proxy-next-upstream-tries", "TrafficPolicy.retry", "").global(),
        differs("proxy-next-upstream-timeout", "Only the number of tries is limited").global(),
        served("proxy-buffer-size", "BackendConfigPolicy.responseHeaders", "Up to 60 KiB needs no setting").global(),
        served("proxy-ssl-secret", "BackendConfigPolicy.tls", "").protects(),
        served("proxy-ssl-verify", "BackendTLSPolicy.validation", "").protects().with("proxy-ssl-secret"),
        served("proxy-ssl-name", "BackendTLSPolicy.validation.hostname", "").protects().with("proxy-ssl-secret"),
        served("proxy-ssl-server-name", "BackendConfigPolicy.tls.serverName", "A backend that is verified is always told the name").with("proxy-ssl-secret"),
        differs("proxy-ssl-verify-depth", "A chain of any length is accepted"),
        differs("proxy-ssl-protocols", "TLS 1.2 and 1.3 are offered"),
        differs("proxy-ssl-ciphers", "Suites with ECDHE and AES-GCM or ChaCha20 are offered"),
        served("mirror-target", "HTTPRoute.rules.filters.requestMirror", "A URL that ends with `$request_uri`, to the same places as `auth-url`. The copy has the request's `Host`"),
        differs("mirror-host", "The copy has the request's `Host`"),
        differs("mirror-request-body", "The copy always has the body"),
        differs("service-upstream", "Requests go to the endpoints, and not to the Service's own address").global(),
        differs("connection-proxy-header", "The proxy writes `Connection` itself"),
        harmless("proxy-http-version", "HTTP/1.1 is spoken").global(),
        harmless("client-body-buffer-size", STREAMED).global(),
        harmless("proxy-buffering", STREAMED).global(),
        harmless("proxy-buffers-number", STREAMED).global(),
        harmless("proxy-busy-buffers-size", STREAMED).global(),
        harmless("proxy-max-temp-file-size", STREAMED).global(),
        harmless("proxy-request-buffering", STREAMED).global(),
        unserved("fastcgi-index", NO_FASTCGI),
        unserved("fastcgi-params-configmap", NO_FASTCGI),
    ]),
    ("Balancing and sessions", &[
        served("load-balance", "BackendConfigPolicy.loadBalancer", "`ewma` becomes `LeastRequest`").global(),
        served("upstream-hash-by", "BackendConfigPolicy.loadBalancer", "One variable: the URI, the host, the client's address, a header or a cookie"),
        differs("upstream-hash-by-subset", NO_SUBSETS),
        differs("upstream-hash-by-subset-size", NO_SUBSETS),
        served("affinity", "BackendConfigPolicy.loadBalancer", "A cookie from nginx does not lead to its old endpoint"),
        served("affinity-mode", "HTTPRoute.rules", "`persistent` becomes `sessionPersistence`, of the experimental channel").with("affinity"),
        served("affinity-canary-behavior", "HTTPRoute.rules", "`sticky` becomes `sessionPersistence` too. A canary's header or cookie wins over the session"),
        served("session-cookie-name", "BackendConfigPolicy.loadBalancer.hashOn", "").with("affinity"),
        served("session-cookie-max-age", "BackendConfigPolicy.loadBalancer.hashOn", "").with("affinity"),
        served("session-cookie-expires", "BackendConfigPolicy.loadBalancer.hashOn", "It is written as `Max-Age`").with("affinity"),
        served("session-cookie-path", "TrafficPolicy.cookieRewrites", "If unset, the Ingress's path if it has only one, or else `/`").with("affinity"),
        served("session-cookie-domain", "TrafficPolicy.cookieRewrites", "").with("affinity"),
        served("session-cookie-samesite", "TrafficPolicy.cookieRewrites", "").with("affinity"),
        served("session-cookie-secure", "TrafficPolicy.cookieRewrites", "").with("affinity"),
        differs("session-cookie-conditional-samesite-none", "Old browsers get `SameSite=None` too"),
        differs("session-cookie-change-on-failure", "A failed connection is tried elsewhere, but the session moves only when its endpoint goes"),
    ]),
    ("Snippets and firewalls", &[
        served("configuration-snippet", "TrafficPolicy", "The idioms below").protects(),
        served("server-snippet", "TrafficPolicy", "The idioms below").protects(),
        unserved("stream-snippet", "It opens other ports; write a TCPRoute or a UDPRoute"),
        unserved("enable-modsecurity", NO_FIREWALL).protects().global(),
        unserved("enable-owasp-core-rules", NO_FIREWALL).protects().key("enable-owasp-modsecurity-crs"),
        unserved("modsecurity-snippet", NO_FIREWALL).protects().global(),
        harmless("modsecurity-transaction-id", "It only labels the firewall's log"),
    ]),
    ("Logs and traces", &[
        served("enable-access-log", "TrafficPolicy.accessLog", ""),
        harmless("enable-rewrite-log", "`gatewright explain` shows a rewrite"),
        differs("enable-opentelemetry", TRACING).global(),
        differs("opentelemetry-operation-name", TRACING).global(),
        differs("opentelemetry-trust-incoming-span", TRACING).global(),
    ]),
];

const RAW: &str = "No raw proxy config is taken";

/// The keys that are no annotation's default.
#[rustfmt::skip]
pub const KEYS: &[Row] = &[
    served("hsts", "TrafficPolicy.responseHeaders", "Only for hosts with `tls`"),
    served("hsts-max-age", "TrafficPolicy.responseHeaders", ""),
    served("hsts-include-subdomains", "TrafficPolicy.responseHeaders", ""),
    served("hsts-preload", "TrafficPolicy.responseHeaders", ""),
    served("http-redirect-code", "HTTPRoute.rules.filters.requestRedirect", ""),
    served("no-tls-redirect-locations", "HTTPRoute.rules", ""),
    served("no-auth-locations", "HTTPRoute.rules", ""),
    served("use-forwarded-headers", "ListenerPolicy.clientIP", "A hop's `X-Forwarded-Host` does not replace the host"),
    served("enable-real-ip", "ListenerPolicy.clientIP", ""),
    served("proxy-real-ip-cidr", "ListenerPolicy.clientIP", "If unset, every peer is believed, for one hop").protects(),
    served("forwarded-for-header", "ListenerPolicy.clientIP", "").protects(),
    served("compute-full-forwarded-for", "TrafficPolicy.requestHeaders", ""),
    served("use-proxy-protocol", "ListenerPolicy.proxyProtocol", "").protects(),
    served("proxy-add-original-uri-header", "TrafficPolicy.requestHeaders", ""),
    served("proxy-set-headers", "TrafficPolicy.requestHeaders", ""),
    served("add-headers", "TrafficPolicy.responseHeaders", ""),
    served("hide-headers", "TrafficPolicy.responseHeaders", ""),
    served("global-allowed-response-headers", "TrafficPolicy.responseHeaders", ""),
    served("block-cidrs", "TrafficPolicy.authorization", "").protects(),
    served("limit-req-status-code", "TrafficPolicy.localRateLimit.statusCode", ""),
    served("retry-non-idempotent", "TrafficPolicy.retry", ""),
    served("use-gzip", "TrafficPolicy.compression", ""),
    served("enable-brotli", "TrafficPolicy.compression", ""),
    served("gzip-min-length", "TrafficPolicy.compression", ""),
    served("disable-access-log", "TrafficPolicy.accessLog", ""),
    served("upstream-keepalive-timeout", "BackendConfigPolicy.idleTimeout", ""),
    served("ssl-protocols", "ListenerPolicy.tls", "Nothing below TLS 1.2"),
    served("ssl-ciphers", "ListenerPolicy.tls.ciphers", "It wins over the annotation"),
    served("use-http2", "ListenerPolicy.tls.alpn", ""),
    served("http2-max-concurrent-streams", "ListenerPolicy.http2", ""),
    served("keep-alive", "ListenerPolicy.timeouts", ""),
    served("client-header-timeout", "ListenerPolicy.timeouts", ""),
    served("large-client-header-buffers", "ListenerPolicy.headers", ""),
    served("enable-underscores-in-headers", "ListenerPolicy.headers", "If unset, such headers pass"),
    served("allow-snippet-annotations", "TrafficPolicy", "With `false`, a snippet closes its Ingress. If unset, idioms are served"),
    served("location-snippet", "TrafficPolicy", "The idioms below").protects(),
    served("server-snippet", "TrafficPolicy", "The idioms below").protects(),
    unserved("http-snippet", RAW).protects(),
    unserved("main-snippet", RAW),
    unserved("stream-snippet", RAW),
    unserved("block-user-agents", "No rule matches a header by a pattern").protects(),
    unserved("block-referers", "No rule matches a header by a pattern").protects(),
    differs("allow-cross-namespace-resources", "Another namespace's Secrets and ConfigMaps are never read"),
    differs("log-format-upstream", "Set a ListenerPolicy's `accessLog`"),
    harmless("annotations-risk-level", "No annotation is run as config"),
    harmless("annotation-value-word-blocklist", "No annotation is run as config"),
    harmless("strict-validate-path-type", "No path is run as config"),
    harmless("server-tokens", "No version is sent"),
    harmless("generate-request-id", "Every request gets an ID"),
];

/// The starts of the keys that tune nginx's own processes, tables and files.
pub const TUNING: [&str; 12] = [
    "worker-",
    "max-worker-",
    "map-hash-",
    "variables-hash-",
    "server-name-hash-",
    "proxy-headers-hash-",
    "ssl-session-",
    "upstream-keepalive-",
    "keep-alive-",
    "error-log-",
    "lua-",
    "reuse-port",
];
