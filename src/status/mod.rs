//! Joins verdicts, acknowledgements and readiness, and writes the differences.
//!
//! ```text
//! verdicts, fleet states ─┐                      ┌─▶ writer ─▶ cluster
//! this replica's proxies ─┼─▶ join ─▶ render ────┤
//! peers' proxies ─────────┘                      └─▶ log
//! ```

mod cluster;
mod conditions;
mod fleet;
mod health;
mod index;
mod join;
mod log;
mod metrics;
pub mod peers;
mod render;
mod stale;
#[cfg(test)]
mod tests;
mod trouble;
mod writer;

use anyhow::Result;
use serde_json::Value;

use crate::api::ObjectId;
use crate::gatewayapi::verdict::Verdict;
use crate::{leader::Leadership, message::Bus, telemetry::Metrics, trust::Trust};

pub use conditions::is_bad;

/// The status of a translation that no proxy has seen. It has no timestamps.
pub fn offline(id: &ObjectId, verdict: &Verdict) -> Value {
    render::render(id, verdict, &Value::Null, render::Context::default()).status
}

pub async fn run(
    client: kube::Client,
    options: peers::Options,
    bus: Bus,
    leadership: Leadership,
    trust: Trust,
    metrics: Metrics,
) -> Result<()> {
    let (cluster, metrics) =
        (cluster::ApiServer::new(client), metrics::StatusMetrics::new(&metrics));
    let remote = join::Proxies::default();
    let peers = peers::run(options, bus.proxies.clone(), remote.clone(), leadership.clone(), trust);
    tokio::try_join!(peers, writer::run(cluster, bus, remote, leadership, metrics)).map(drop)
}

/// With no cluster to write to, logs each condition that turns bad, and its recovery.
pub async fn log(bus: Bus) -> Result<()> {
    log::follow(bus, log::print).await
}
