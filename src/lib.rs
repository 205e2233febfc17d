//! A Kubernetes Gateway API control plane for Envoy. `docs/architecture.md` maps the code.

pub mod api;
pub mod cli;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
pub mod gatewayapi;
pub mod infra;
pub mod ir;
pub mod leader;
pub mod message;
pub mod provider;
pub mod status;
pub mod telemetry;
pub mod trust;
pub mod xds;

/// The `controllerName` of the GatewayClasses that are ours.
pub const CONTROLLER_NAME: &str = "gatewright.dev/gateway-controller";
