//! The fields of a TrafficPolicy that merge.

use std::num::NonZeroU32;

use crate::api::ObjectId;
use crate::api::filter::{self, HeaderModifier};
use crate::api::policy::traffic::{self as spec, Compressor, RateLimitKey, TrafficPolicy};
use crate::gatewayapi::fault::{Fault, Field, SPEC};
use crate::gatewayapi::policy::fields::{ANY_POSITIVE, positive_duration};
use crate::gatewayapi::{reference::resource_name, route};
use crate::ir::{self, HeaderChanges, HeaderName, Millis, Regex, RequestValue, Text, settings};

settings! {
    pub struct Fields {
        pub timeout: Millis = "timeouts.request",
        pub idle_timeout: Millis = "timeouts.idle",
        pub retry: ir::Retry = "retry",
        pub try_timeout: Millis = "retry.perTryTimeout",
        pub local_rate_limit: ir::LocalRateLimit = "localRateLimit",
        pub max_request_bytes: u64 = "maxRequestBodySize",
        pub compression: ir::Compression = "compression",
        pub path_rewrite: ir::PathRewrite = "pathRewrite",
        pub cors: ir::Cors = "cors",
        pub fault: ir::InjectedFault = "faultInjection",
    }
}

/// Headers merge name by name, so that a route's one header does not cost it a Gateway's others.
#[derive(Default, PartialEq)]
pub struct Shape {
    pub fields: Fields,
    pub request_headers: HeaderChanges,
    pub response_headers: HeaderChanges,
}

pub fn compile(id: &ObjectId, spec: &TrafficPolicy) -> Result<Shape, Fault> {
    let (at, timeouts) = (SPEC.key("timeouts"), spec.timeouts.clone().unwrap_or_default());
    let try_timeout = spec.retry.as_ref().and_then(|retry| retry.per_try_timeout.clone());
    let fields = Fields {
        timeout: at.duration("request", &timeouts.request)?,
        idle_timeout: at.duration("idle", &timeouts.idle)?,
        retry: SPEC.optional("retry", &spec.retry, retry)?,
        try_timeout: SPEC.duration("retry.perTryTimeout", &try_timeout)?,
        local_rate_limit: SPEC.optional("localRateLimit", &spec.local_rate_limit, |at, spec| {
            rate_limit(id, at, spec)
        })?,
        max_request_bytes: SPEC.size(
            "maxRequestBodySize",
            &spec.max_request_body_size,
            1..=i64::MAX,
        )?,
        compression: SPEC.optional("compression", &spec.compression, compression)?,
        path_rewrite: SPEC.optional("pathRewrite", &spec.path_rewrite, path_rewrite)?,
        cors: SPEC.optional("cors", &spec.cors, cors)?,
        fault: SPEC.optional("faultInjection", &spec.fault_injection, fault)?,
    };
    Ok(Shape {
        fields,
        request_headers: SPEC
            .optional("requestHeaders", &spec.request_headers, headers)?
            .unwrap_or_default(),
        response_headers: SPEC
            .optional("responseHeaders", &spec.response_headers, headers)?
            .unwrap_or_default(),
    })
}

fn retry(at: &Field, spec: &spec::Retry) -> Result<ir::Retry, Fault> {
    let codes = at.each("codes", at.key("codes").optional_list(&spec.codes, 32)?);
    Ok(ir::Retry {
        attempts: at.key("attempts").number(spec.attempts, 0..=100)?,
        codes: codes.map(|(at, code)| at.number(*code, 400..=599)).collect::<Result<_, _>>()?,
        backoff: at.duration("backoff", &spec.backoff)?,
    })
}

fn rate_limit(
    policy: &ObjectId,
    at: &Field,
    spec: &spec::LocalRateLimit,
) -> Result<ir::LocalRateLimit, Fault> {
    let count = |name, value| {
        let count = at.key(name).number(value, ANY_POSITIVE)?;
        Ok(NonZeroU32::new(count).unwrap_or(NonZeroU32::MIN))
    };
    let period = at.duration("period", &spec.period)?.unwrap_or(Millis::from_seconds(1));
    if period.get() < 50 {
        return Err(at.key("period").unsupported("must be at least 50ms"));
    }
    let by = spec.by.unwrap_or_default();
    at.forbid(
        &[("header", spec.header.is_some() && by != RateLimitKey::Header)],
        "needs by: Header",
    )?;
    let per = match by {
        RateLimitKey::Route => None,
        RateLimitKey::ClientIP => Some(RequestValue::ClientIp),
        RateLimitKey::Header => {
            let at = at.key("header");
            Some(RequestValue::Header(at.parse(at.required(&spec.header)?, HeaderName::new)?))
        }
    };
    let requests = count("requests", spec.requests)?;
    Ok(ir::LocalRateLimit {
        policy: resource_name(&policy.key).into(),
        scope: spec.scope.unwrap_or_default(),
        requests,
        burst: count("burst", spec.burst.unwrap_or(spec.requests))?,
        period,
        per,
    })
}

fn compression(at: &Field, spec: &spec::Compression) -> Result<ir::Compression, Fault> {
    let mut algorithms =
        spec.algorithms.clone().unwrap_or(vec![Compressor::Brotli, Compressor::Gzip]);
    algorithms.sort();
    algorithms.dedup();
    let min_bytes = at.size("minSize", &spec.min_size, ANY_POSITIVE)?.unwrap_or(1024);
    Ok(ir::Compression { algorithms, min_bytes })
}

fn path_rewrite(at: &Field, spec: &spec::PathRewrite) -> Result<ir::PathRewrite, Fault> {
    let pattern = at.key("pattern").parse(&spec.pattern, Regex::new)?;
    let captures = pattern.capture_count();
    let substitution = at.key("substitution").parse(&spec.substitution, |text| {
        let names_a_capture = |after: &str| {
            after
                .chars()
                .next()
                .and_then(|c| c.to_digit(10))
                .is_some_and(|n| n as usize <= captures)
        };
        if !text.split('\\').skip(1).all(names_a_capture) {
            Err(format!(
                "must follow each \\ with the number of one of the pattern's {captures} captures"
            ))
        } else if !text.bytes().all(|b| b.is_ascii_graphic() && b != b'#') {
            Err("must have spaces, # and non-ASCII text percent-encoded".to_owned())
        } else {
            Ok(Text::new(text)?)
        }
    })?;
    Ok(ir::PathRewrite::Regex(ir::RegexRewrite { pattern, substitution }))
}

fn headers(at: &Field, spec: &spec::HeaderChanges) -> Result<HeaderChanges, Fault> {
    let list = |headers: &Option<Vec<crate::api::policy::Header>>| {
        let header = |h: &crate::api::policy::Header| filter::Header {
            name: h.name.clone(),
            value: h.value.clone(),
        };
        headers.iter().flatten().map(header).collect()
    };
    let remove = spec.remove.clone().unwrap_or_default();
    route::headers(at, &HeaderModifier { set: list(&spec.set), add: list(&spec.add), remove })
}

fn cors(at: &Field, spec: &spec::Cors) -> Result<ir::Cors, Fault> {
    let standard = filter::Cors {
        allow_origins: at.key("allowOrigins").listed(&spec.allow_origins, 64)?.to_vec(),
        allow_credentials: spec.allow_credentials.unwrap_or(false),
        allow_methods: spec.allow_methods.clone().unwrap_or_default(),
        allow_headers: spec.allow_headers.clone().unwrap_or_default(),
        expose_headers: spec.expose_headers.clone().unwrap_or_default(),
        max_age: spec.max_age.unwrap_or(5),
    };
    route::cors(at, &standard)
}

fn fault(at: &Field, spec: &spec::FaultInjection) -> Result<ir::InjectedFault, Fault> {
    let percent = |at: &Field, value| Ok(at.count("percent", value, 0..=100)?.unwrap_or(100));
    let delay = at.optional("delay", &spec.delay, |at, delay| {
        Ok((
            at.key("duration").parse(&delay.duration, positive_duration)?,
            percent(at, delay.percent)?,
        ))
    })?;
    let abort = at.optional("abort", &spec.abort, |at, abort| {
        Ok((
            at.key("statusCode").number(abort.status_code, 200..=599)?,
            percent(at, abort.percent)?,
        ))
    })?;
    if delay.is_none() && abort.is_none() {
        return Err(at.unsupported("set delay, abort or both"));
    }
    Ok(ir::InjectedFault { delay, abort })
}
