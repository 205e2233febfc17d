//! The provider's metrics.

use std::fmt;

use prometheus_client::encoding::{EncodeMetric, MetricEncoder};
use prometheus_client::metrics::{MetricType, counter::Counter, family::Family};
use tokio::{sync::watch, time::Instant};

use super::watch::Error;
use crate::{api::Kind, telemetry::Metrics};

type Counters = Family<[(&'static str, &'static str); 2], Counter>;

pub struct ProviderMetrics {
    reconciles: Counters,
    requeues: Counters,
    age: Age,
}

impl ProviderMetrics {
    pub fn new(metrics: &Metrics) -> Self {
        Self {
            reconciles: metrics.register(
                "reconciles",
                "Reconciles, by the kind that caused them and whether a snapshot was published or held",
                Counters::default(),
            ),
            requeues: metrics.register(
                "requeues",
                "Reads from the API server that failed and will be retried",
                Counters::default(),
            ),
            age: metrics.register(
                "snapshot_age_seconds",
                "The time since the snapshot was last known to be current",
                Age(watch::Sender::new(Some(Instant::now()))),
            ),
        }
    }

    pub fn count_reconcile(&self, kind: Kind, published: bool) {
        let outcome = if published { "published" } else { "held" };
        self.reconciles.get_or_create(&[("kind", kind.info().kind), ("outcome", outcome)]).inc();
    }

    pub fn count_requeue(&self, kind: Kind, error: &Error) {
        self.requeues.get_or_create(&[("kind", kind.info().kind), ("cause", error.cause())]).inc();
    }

    pub fn set_current(&self, current: bool) {
        self.age
            .0
            .send_modify(|since| *since = (!current).then(|| since.unwrap_or_else(Instant::now)));
    }
}

/// A gauge that is worked out at each scrape, from when the snapshot stopped being current.
#[derive(Clone, Debug)]
struct Age(watch::Sender<Option<Instant>>);

impl EncodeMetric for Age {
    fn encode(&self, mut encoder: MetricEncoder) -> fmt::Result {
        encoder.encode_gauge(&self.0.borrow().map_or(0.0, |since| since.elapsed().as_secs_f64()))
    }

    fn metric_type(&self) -> MetricType {
        MetricType::Gauge
    }
}
