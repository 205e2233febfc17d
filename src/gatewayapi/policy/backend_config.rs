//! BackendConfigPolicy: how proxies choose and treat a backend's endpoints.

use std::sync::Arc;

use super::attach::{self, AttachedPolicies};
use super::merge::Merge;
use crate::api::policy::backend_config as spec;
use crate::api::policy::backend_config::{Algorithm, BackendConfigPolicy, CheckType, HashType};
use crate::api::{Object, ObjectId};
use crate::gatewayapi::engine::{Cx, tables};
use crate::gatewayapi::report::effect::{self, Effect};
use crate::gatewayapi::report::fault::Fault;
use crate::gatewayapi::report::field::{ANY_POSITIVE, Field, SPEC};
use crate::ir::{self, Balancer, ClusterOptions, HeaderName, Millis, PartId, Path};

/// Probes run on the thread of a proxy that also applies every other tenant's changes.
const SHORTEST_INTERVAL: Millis = Millis::from_seconds(1);

tables! {
    /// The settings of each valid BackendConfigPolicy.
    BackendOptions: ObjectId => ClusterOptions;
    /// The policies whose interval was raised, with what their status says of that.
    Raised: ObjectId => Fault;
}

pub fn translate(cx: &Cx, id: &ObjectId, object: &Arc<Object>) {
    let mut options = effect::decoded(object).and_then(compile);
    if let Ok(ClusterOptions { health_check: Some(check), .. }) = &mut options
        && check.interval < SHORTEST_INTERVAL
    {
        check.interval = SHORTEST_INTERVAL;
        let problem = "is raised to 1s, the shortest that proxies allow; set it to 1s or more";
        let fault = SPEC.key("healthCheck").key("interval").fault("IntervalRaised", problem);
        cx.emit::<Raised>(id.clone(), fault);
    }
    let refusal = options.map(|options| cx.emit::<BackendOptions>(id.clone(), options)).err();
    attach::attach_own(cx, id, object, refusal, None);
}

/// The options for one section of the target, whose cluster is `part`.
pub fn merged<'a>(
    cx: &Cx,
    policies: &AttachedPolicies<'a>,
    section: &str,
    part: PartId,
    effects: &mut Vec<(ObjectId, Effect)>,
) -> Merge<'a, ClusterOptions> {
    let mut merge = Merge::default();
    for policy in policies.applying_to([section]) {
        effects.push((policy.clone(), Effect::Applied(vec![part])));
        if let Some(options) = cx.get::<BackendOptions>(policy) {
            merge.add(policy, options);
        }
        if let Some(fault) = cx.get::<Raised>(policy) {
            effects.push((policy.clone(), Effect::Overridden(fault.clone())));
        }
    }
    effects.append(&mut merge.effects);
    merge
}

fn compile(spec: &BackendConfigPolicy) -> Result<ClusterOptions, Fault> {
    let (at, breaker) =
        (SPEC.key("circuitBreaker"), spec.circuit_breaker.clone().unwrap_or_default());
    Ok(ClusterOptions {
        balancer: SPEC.optional("loadBalancer", &spec.load_balancer, balancer)?,
        prefer_same_zone: spec.prefer_same_zone,
        health_check: SPEC.optional("healthCheck", &spec.health_check, health_check)?,
        outlier_detection: SPEC.optional("outlierDetection", &spec.outlier_detection, outliers)?,
        max_connections: at.count("maxConnections", breaker.max_connections, ANY_POSITIVE)?,
        max_pending_requests: at.count(
            "maxPendingRequests",
            breaker.max_pending_requests,
            ANY_POSITIVE,
        )?,
        max_requests: at.count("maxRequests", breaker.max_requests, ANY_POSITIVE)?,
        max_retries: at.count("maxRetries", breaker.max_retries, 0..=*ANY_POSITIVE.end())?,
        connect_timeout: SPEC.positive_duration("connectTimeout", &spec.connect_timeout)?,
        idle_timeout: SPEC.duration("idleTimeout", &spec.idle_timeout)?,
        keepalive: SPEC.optional("tcpKeepalive", &spec.tcp_keepalive, keepalive)?,
        proxy_protocol: spec.proxy_protocol,
        any_2xx: None,
    })
}

fn balancer(at: &Field, spec: &spec::LoadBalancer) -> Result<Balancer, Fault> {
    let slow_start = at.positive_duration("slowStart", &spec.slow_start)?;
    let algorithm = spec.algorithm.unwrap_or_default();
    let ramps = matches!(algorithm, Algorithm::RoundRobin | Algorithm::LeastRequest);
    let strays = [
        ("slowStart", slow_start.is_some() && !ramps),
        ("hashOn", spec.hash_on.is_some() && algorithm != Algorithm::ConsistentHash),
    ];
    at.forbid(&strays, "does not go with this algorithm")?;
    Ok(match algorithm {
        Algorithm::RoundRobin => Balancer::RoundRobin { slow_start },
        Algorithm::LeastRequest => Balancer::LeastRequest { slow_start },
        Algorithm::Random => Balancer::Random,
        Algorithm::ConsistentHash => {
            let at = at.key("hashOn");
            Balancer::Hash(hash_on(&at, at.required(&spec.hash_on)?)?)
        }
    })
}

fn hash_on(at: &Field, spec: &spec::HashOn) -> Result<ir::HashOn, Fault> {
    let strays = [
        ("name", spec.name.is_some() && spec.r#type == HashType::ClientIP),
        ("lifetime", spec.lifetime.is_some() && spec.r#type != HashType::Cookie),
    ];
    at.forbid(&strays, "does not go with this type")?;
    let name =
        |read: fn(&str) -> _| at.key("name").parse(at.key("name").required(&spec.name)?, read);

    Ok(match spec.r#type {
        HashType::ClientIP => ir::HashOn::ClientIp,
        HashType::Header => ir::HashOn::Header(name(HeaderName::new)?),
        HashType::Cookie => ir::HashOn::Cookie {
            name: name(HeaderName::keeping_case)?,
            lifetime: at.duration("lifetime", &spec.lifetime)?,
        },
    })
}

fn health_check(at: &Field, spec: &spec::HealthCheck) -> Result<ir::HealthCheck, Fault> {
    let kind = spec.r#type.unwrap_or_default();
    at.forbid(&[("path", spec.path.is_some() && kind != CheckType::Http)], "is for type HTTP")?;
    let timeout =
        at.positive_duration("timeout", &spec.timeout)?.unwrap_or(Millis::from_seconds(1));
    // Until its first probe has timed out, an endpoint that is silent may be sent requests.
    if timeout > Millis::from_seconds(10) {
        return Err(at.key("timeout").unsupported("must be at most 10s"));
    }
    Ok(ir::HealthCheck {
        probe: match kind {
            CheckType::Http => ir::Probe::Http(
                at.key("path").parse_optional(&spec.path, Path::new)?.unwrap_or_else(Path::root),
            ),
            CheckType::Tcp => ir::Probe::Tcp,
            CheckType::Grpc => ir::Probe::Grpc,
        },
        interval: at
            .positive_duration("interval", &spec.interval)?
            .unwrap_or(Millis::from_seconds(5)),
        timeout,
        healthy_threshold: at
            .count("healthyThreshold", spec.healthy_threshold, 1..=100)?
            .unwrap_or(1),
        unhealthy_threshold: at
            .count("unhealthyThreshold", spec.unhealthy_threshold, 1..=100)?
            .unwrap_or(3),
    })
}

fn outliers(at: &Field, spec: &spec::OutlierDetection) -> Result<ir::OutlierDetection, Fault> {
    let time = at.positive_duration("baseEjectionTime", &spec.base_ejection_time)?;
    Ok(ir::OutlierDetection {
        consecutive_errors: at
            .count("consecutiveErrors", spec.consecutive_errors, ANY_POSITIVE)?
            .unwrap_or(5),
        base_ejection_time: time.unwrap_or(Millis::from_seconds(30)),
        max_ejection_percent: at
            .count("maxEjectionPercent", spec.max_ejection_percent, 0..=100)?
            .unwrap_or(50),
    })
}

fn keepalive(at: &Field, spec: &spec::TcpKeepalive) -> Result<ir::Keepalive, Fault> {
    // Linux refuses anything else, and the connection would then fail.
    let seconds = |text: &str| match Millis::parse(text)?.get() {
        millis @ 1000..=32_767_000 if millis % 1000 == 0 => Ok((millis / 1000) as u32),
        _ => Err("must be whole seconds, from 1s to 9h"),
    };
    Ok(ir::Keepalive {
        idle_seconds: at.key("idle").parse_optional(&spec.idle, seconds)?,
        interval_seconds: at.key("interval").parse_optional(&spec.interval, seconds)?,
        probes: at.count("probes", spec.probes, 1..=127)?,
    })
}
