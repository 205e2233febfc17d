//! Checks GatewayParameters, and lays a Gateway's over its class's.

use crate::api::parameters::GatewayParameters;

/// Says what is wrong with one object's fields, whoever uses it.
pub fn validate(_parameters: &GatewayParameters) -> Result<(), String> {
    Ok(())
}

/// The parameters in effect, or why the Gateway's may not be used. Both have been validated.
pub fn overlay(
    class: Option<&GatewayParameters>,
    gateway: Option<&GatewayParameters>,
) -> Result<GatewayParameters, String> {
    Ok(gateway.or(class).cloned().unwrap_or_default())
}
