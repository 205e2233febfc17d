//! Checks the fields of a ListenerPolicy that merge, and gives their IR.

use super::access_log;
use crate::api::policy::listener as spec;
use crate::api::policy::listener::{CIPHERS, ListenerPolicy};
use crate::gatewayapi::policy::clusters::Resolver;
use crate::gatewayapi::report::fault::Fault;
use crate::gatewayapi::report::field::{ANY_POSITIVE, Field, SPEC, some_text};
use crate::gatewayapi::resolve::backend::Traffic;
use crate::ir::{self, Cidr, HeaderName, ListenerOptions, Text};

const WINDOWS: std::ops::RangeInclusive<i64> = 64 << 10..=1 << 30;

pub fn compile(resolver: &mut Resolver, spec: &ListenerPolicy) -> Result<ListenerOptions, Fault> {
    let (tls_at, tls) = (SPEC.key("tls"), spec.tls.clone().unwrap_or_default());
    if tls.max_version.is_some() && tls.min_version > tls.max_version {
        return Err(tls_at.key("minVersion").unsupported("must not exceed maxVersion"));
    }
    let (http2_at, http2) = (SPEC.key("http2"), spec.http2.clone().unwrap_or_default());
    let (headers_at, headers) = (SPEC.key("headers"), spec.headers.clone().unwrap_or_default());
    let (timeouts_at, timeouts) = (SPEC.key("timeouts"), spec.timeouts.clone().unwrap_or_default());
    let (log_at, log) = (SPEC.key("accessLog"), spec.access_log.clone().unwrap_or_default());
    let path = spec.path.clone().unwrap_or_default();
    let collector =
        |at: &Field, otlp: &spec::Collector| Ok(resolver.own(at, &otlp.backend_ref, Traffic::Grpc));
    Ok(ListenerOptions {
        log_cluster: SPEC.optional("accessLog.otlp", &log.otlp, collector)?.flatten(),
        log_to_stdout: log.stdout,
        log_fields: log.fields.as_deref().map(|it| access_log::fields(&log_at, it)).transpose()?,
        log_text: log_at.key("text").parse_optional(&log.text, access_log::line)?,
        logged_statuses: (log.statuses.as_deref().map(|it| access_log::statuses(&log_at, it)))
            .transpose()?,
        routes_may_skip_log: log.routes_may_opt_out,
        tracing: SPEC
            .optional("tracing", &spec.tracing, |at, spec| tracing(resolver, at, spec))?
            .flatten(),
        client_ip: SPEC.optional("clientIP", &spec.client_ip, client_ip)?,
        proxy_protocol: spec.proxy_protocol,
        tls_min_version: tls.min_version,
        tls_max_version: tls.max_version,
        ciphers: tls_at.optional("ciphers", &tls.ciphers, |at, names| {
            tls_at.parse_each("ciphers", at.listed(names, CIPHERS.len())?, cipher)
        })?,
        alpn: tls_at.optional("alpn", &tls.alpn, |at, _| {
            tls_at.parse_each("alpn", at.optional_list(&tls.alpn, 8)?, protocol)
        })?,
        // It is read apart, as it must hold whatever else is wrong.
        client_certificates: None,
        allow_http10: spec.http1.as_ref().and_then(|http1| http1.allow_http10),
        max_concurrent_streams: http2_at.count(
            "maxConcurrentStreams",
            http2.max_concurrent_streams,
            ANY_POSITIVE,
        )?,
        stream_window: http2_at.size("streamWindowSize", &http2.stream_window_size, WINDOWS)?,
        connection_window: http2_at.size(
            "connectionWindowSize",
            &http2.connection_window_size,
            WINDOWS,
        )?,
        http3: spec.http3.as_ref().and_then(|http3| http3.enabled),
        max_header_bytes: headers_at.size("maxSize", &headers.max_size, 1 << 10..=8 << 20)?,
        max_header_count: headers_at.count("maxCount", headers.max_count, 1..=10_000)?,
        underscores: headers.underscores,
        request_headers_timeout: timeouts_at
            .duration("requestHeaders", &timeouts.request_headers)?,
        stream_idle_timeout: timeouts_at.duration("streamIdle", &timeouts.stream_idle)?,
        connection_idle_timeout: timeouts_at
            .duration("connectionIdle", &timeouts.connection_idle)?,
        normalize_path: path.normalize,
        merge_slashes: path.merge_slashes,
        escaped_slashes: path.escaped_slashes,
        routes_may_keep: path.routes_may_keep.map(FromIterator::from_iter),
        max_connections: SPEC.count("maxConnections", spec.max_connections, ANY_POSITIVE)?,
    })
}

pub fn client_ip(at: &Field, spec: &spec::ClientIp) -> Result<ir::ClientIp, Fault> {
    let hops = match (at.count("trustedHops", spec.trusted_hops, 0..=16)?, &spec.trusted_cidrs) {
        (Some(hops), None) => ir::ClientIp::TrustedHops(hops),
        (None, Some(networks)) => {
            let networks = at.key("trustedCIDRs").listed(networks, 256)?;
            ir::ClientIp::TrustedNetworks(at.parse_each("trustedCIDRs", networks, Cidr::new)?)
        }
        _ => return Err(at.unsupported("set exactly one of trustedHops and trustedCIDRs")),
    };
    match at.key("header").parse_optional(&spec.header, address_header)? {
        Some(_) if spec.trusted_hops == Some(0) => {
            Err(at.key("header").unsupported("is never read with no trusted hop; remove it"))
        }
        Some(name) if &*name != "x-forwarded-for" => Ok(ir::ClientIp::InHeader(name, hops.into())),
        _ => Ok(hops),
    }
}

fn address_header(name: &str) -> Result<HeaderName, &'static str> {
    match HeaderName::new(name)? {
        name if ["forwarded", "host"].contains(&&*name) => {
            Err("must be a header that has only addresses, such as x-real-ip")
        }
        name if name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-') => Ok(name),
        _ => Err("must be letters, digits and hyphens"),
    }
}

pub fn cipher(name: &str) -> Result<&'static str, String> {
    let known = CIPHERS.into_iter().find(|known| *known == name);
    known.ok_or_else(|| format!("must be one of {}", CIPHERS.join(", ")))
}

pub fn protocol(name: &str) -> Result<Text, &'static str> {
    let is_valid = name.len() <= 64 && name.bytes().all(|b| b.is_ascii_graphic() && b != b',');
    if is_valid { some_text(name) } else { Err("must be a protocol's name, such as h2") }
}

fn tracing(
    resolver: &mut Resolver,
    at: &Field,
    spec: &spec::Tracing,
) -> Result<Option<ir::Tracing>, Fault> {
    let percent = at.count("samplingPercent", spec.sampling_percent, 0..=100)?.unwrap_or(100);
    let name = spec.service_name.as_deref().unwrap_or(ir::Tracing::SERVICE_NAME);
    let service_name = at.key("serviceName").parse(name, some_text)?;
    let cluster = resolver.own(at, &spec.backend_ref, Traffic::Grpc);
    Ok(cluster.map(|cluster| {
        ir::Tracing::new(cluster, ir::SamplingRate::new(percent, 100), service_name)
    }))
}
