//! A Kubernetes Gateway API control plane for Envoy. `docs/architecture.md` maps the code.

mod api;
#[doc(hidden)]
pub mod bench;
mod budget;
mod cli;
#[doc(hidden)]
pub mod fuzzing;
mod gatewayapi;
mod infra;
mod inspect;
mod ir;
mod json;
mod leader;
mod message;
mod provider;
mod spelling;
mod status;
mod telemetry;
mod trust;
mod xds;

pub use cli::main;

/// The `controllerName` of the GatewayClasses that are ours.
const CONTROLLER_NAME: &str = "gatewright.dev/gateway-controller";
