//! A workload, a Service and a ServiceAccount for each Gateway.

use anyhow::Result;

use crate::{leader::Leadership, message::Bus, telemetry::Metrics, trust::Trust};

#[derive(clap::Args)]
#[group(id = "infra")]
pub struct Options {}

pub async fn run(
    _: kube::Client,
    _: Options,
    _watched_namespaces: Vec<String>,
    _: Bus,
    _: Leadership,
    _: Trust,
    _: Metrics,
) -> Result<()> {
    std::future::pending().await
}
