//! Joins verdicts, acknowledgements and readiness, and writes the differences.
//!
//! ```text
//! verdicts, fleet states ─┐                      ┌─▶ writer ─▶ cluster
//! this replica's proxies ─┼─▶ join ─▶ render ────┤
//! peers' proxies ─────────┘                      └─▶ log
//! ```

mod cluster;
mod conditions;
mod finalizer;
mod fleet;
mod health;
mod index;
mod ingress;
mod join;
mod log;
mod metrics;
mod missing_targets;
pub mod peers;
mod render;
mod stale;
mod supported_version;
#[cfg(test)]
mod tests;
mod trouble;
mod writer;

use anyhow::Result;
use futures::future::OptionFuture;
use serde_json::Value;

use crate::api::ObjectId;
use crate::gatewayapi::verdict::Verdict;
use crate::leader::{Leadership, Role};
use crate::provider::kubernetes::bundle_versions;
use crate::{message::Bus, telemetry::Metrics, trust::Trust};

pub use conditions::is_bad;
pub use ingress::Reporting;

/// The status of a translation that no proxy has seen. It has no timestamps.
pub fn offline(id: &ObjectId, verdict: &Verdict) -> Value {
    render::render(id, verdict, &Value::Null, render::Context::default()).status
}

pub async fn run(
    client: kube::Client,
    options: peers::Options,
    ingresses: Option<Reporting>,
    bus: Bus,
    leadership: Leadership,
    trust: Trust,
    metrics: Metrics,
) -> Result<()> {
    let classes = tend_classes(client.clone(), bus.clone(), leadership.clone());
    let missing_targets = missing_targets::count(bus.clone(), metrics.clone());
    let counted =
        ingresses.is_some().then(|| ingress::metrics::count(bus.clone(), metrics.clone()));
    let counted = async { OptionFuture::from(counted).await.unwrap_or(Ok(())) };
    let (cluster, metrics) =
        (cluster::ApiServer::new(client), metrics::StatusMetrics::new(&metrics));
    let remote = join::Proxies::default();
    let peers = peers::run(options, bus.proxies.clone(), remote.clone(), leadership.clone(), trust);
    let writer = writer::run(cluster, bus, remote, leadership, ingresses, metrics);
    tokio::try_join!(peers, writer, classes, missing_targets, counted).map(drop)
}

/// While this replica leads: the GatewayClasses' finalizers, and the CRD versions that they report.
async fn tend_classes(client: kube::Client, bus: Bus, mut leadership: Leadership) -> Result<()> {
    loop {
        leadership.wait_for(|role| *role == Role::Leader).await?;
        tokio::select! {
            biased;
            deposed = leadership.wait_for(|role| *role != Role::Leader) => drop(deposed?),
            () = finalizer::keep(client.clone(), &bus) => {}
            () = bundle_versions::follow(client.clone(), &bus) => {}
        }
    }
}

/// With no cluster to write to, logs each condition that turns bad, and its recovery.
pub async fn log(bus: Bus) -> Result<()> {
    log::follow(bus, log::print).await
}
