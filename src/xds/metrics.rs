//! What the xDS server measures.

use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::metrics::{counter::Counter, family::Family, gauge::Gauge};

use super::resource::Type;
use crate::telemetry::Metrics;

type ByType = Family<[(&'static str, &'static str); 1], Counter>;

pub struct XdsMetrics {
    pub connected: Gauge,
    pub lagging: Gauge,
    pub acknowledgement_seconds: Histogram,
    nacks: ByType,
    sent_bytes: ByType,
}

impl XdsMetrics {
    pub fn new(metrics: &Metrics) -> Self {
        let by_type = |name, help| {
            let family = metrics.register(name, help, ByType::default());
            Type::ALL.into_iter().for_each(|kind| add(&family, kind, 0));
            family
        };
        let gauge = |name, help| metrics.register(name, help, Gauge::default());
        Self {
            connected: gauge("xds_connected_proxies", "Proxies connected to this replica"),
            lagging: gauge("xds_lagging_proxies", "Connected proxies that lack the latest config"),
            acknowledgement_seconds: metrics.register(
                "xds_acknowledgement_seconds",
                "Time from a change of config until a proxy has acknowledged and warmed it",
                Histogram::new(exponential_buckets(0.001, 2.0, 15)),
            ),
            nacks: by_type("xds_nacks", "Responses that a proxy refused"),
            sent_bytes: by_type("xds_sent_bytes", "Bytes of resources sent to proxies"),
        }
    }

    pub fn count_nack(&self, kind: Type) {
        add(&self.nacks, kind, 1);
    }

    pub fn count_sent(&self, kind: Type, bytes: usize) {
        add(&self.sent_bytes, kind, bytes as u64);
    }
}

fn add(family: &ByType, kind: Type, amount: u64) {
    family.get_or_create(&[("type", kind.service())]).inc_by(amount);
}
