//! Retries.

use crate::api::policy::traffic::{self as spec};
use crate::gatewayapi::report::fault::Fault;
use crate::gatewayapi::report::field::Field;
use crate::ir::{self};

pub fn read(at: &Field, spec: &spec::Retry) -> Result<ir::Retry, Fault> {
    let codes = at.each("codes", at.key("codes").optional_list(&spec.codes, 32)?);
    Ok(ir::Retry {
        attempts: at.key("attempts").number(spec.attempts, 0..=100)?,
        codes: codes.map(|(at, code)| at.number(*code, 400..=599)).collect::<Result<_, _>>()?,
        backoff: at.duration("backoff", &spec.backoff)?,
    })
}
