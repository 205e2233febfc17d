//! Fault injection.

use crate::api::policy::traffic::{self as spec};
use crate::gatewayapi::report::fault::Fault;
use crate::gatewayapi::report::field::{Field, positive_duration};
use crate::ir::{self};

pub fn read(at: &Field, spec: &spec::FaultInjection) -> Result<ir::InjectedFault, Fault> {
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
