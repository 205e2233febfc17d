//! The writer's metrics.

use prometheus_client::metrics::{counter::Counter, family::Family, gauge::Gauge};

use super::cluster::WriteError;
use crate::telemetry::Metrics;

#[derive(Clone)]
pub struct StatusMetrics {
    pub queue_depth: Gauge,
    writes: Family<[(&'static str, &'static str); 1], Counter>,
}

impl StatusMetrics {
    pub fn new(metrics: &Metrics) -> Self {
        let depth = "Objects whose status is yet to be checked, or is being written";
        let this = Self {
            queue_depth: metrics.register("status_queue_depth", depth, Gauge::default()),
            writes: metrics.register("status_writes", "Status writes by result", Family::default()),
        };
        for result in ["ok", "conflict", "gone", "error"] {
            this.writes.get_or_create(&[("result", result)]).inc_by(0);
        }
        this
    }

    pub fn count(&self, result: &Result<String, WriteError>) {
        let result = match result {
            Ok(_) => "ok",
            Err(WriteError::Conflict) => "conflict",
            Err(WriteError::Gone) => "gone",
            Err(WriteError::Refused(_) | WriteError::Unavailable(_)) => "error",
        };
        self.writes.get_or_create(&[("result", result)]).inc();
    }
}
