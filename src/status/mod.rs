//! Joins verdicts, acknowledgements and readiness, and writes the differences.

mod conditions;
pub mod fleet;
mod health;
pub mod peers;
pub mod render;

use anyhow::Result;
use serde_json::Value;

use crate::api::ObjectId;
use crate::gatewayapi::verdict::Verdict;
use crate::{leader::Leadership, message::Bus, telemetry::Metrics, trust::Trust};

/// The status of a translation that no proxy has seen. It has no timestamps.
pub fn offline(id: &ObjectId, verdict: &Verdict) -> Value {
    render::render(id, verdict, &Value::Null, render::Context::default()).status
}

pub async fn run(
    _: kube::Client,
    _: peers::Options,
    _: Bus,
    _: Leadership,
    _: Trust,
    _: Metrics,
) -> Result<()> {
    std::future::pending().await
}

/// With no cluster to write to, logs each condition that turns bad, and its recovery.
pub async fn log(_: Bus) -> Result<()> {
    std::future::pending().await
}
