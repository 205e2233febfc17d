//! Rate limits that each proxy counts by itself.

use std::num::NonZeroU32;

use crate::api::ObjectId;
use crate::api::policy::traffic::{self as spec, RateLimitKey};
use crate::gatewayapi::report::fault::Fault;
use crate::gatewayapi::report::field::{ANY_POSITIVE, Field};
use crate::gatewayapi::resolve::reference::resource_name;
use crate::ir::{self, HeaderName, Millis, RequestValue};

pub fn read(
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
