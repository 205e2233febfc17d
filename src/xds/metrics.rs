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
    certificate_expiry: Family<[(&'static str, String); 2], Gauge>,
    sent_bytes: ByType,
}

impl XdsMetrics {
    pub fn new(metrics: &Metrics) -> Self {
        let by_type = |name, help| {
            let family = metrics.register(name, help, ByType::default());
            for kind in Type::ALL {
                add(&family, kind, 0);
            }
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
            certificate_expiry: metrics.register(
                "certificate_expiry_timestamp_seconds",
                "When the certificate in each Secret that a Gateway uses expires",
                Family::default(),
            ),
            nacks: by_type("xds_nacks", "Responses that a proxy refused"),
            sent_bytes: by_type("xds_sent_bytes", "Bytes of resources sent to proxies"),
        }
    }

    /// Replaces the certificates, each given as `namespace/name` and its expiry.
    pub fn set_certificates<'a>(&self, all: impl Iterator<Item = (&'a str, jiff::Timestamp)>) {
        self.certificate_expiry.clear();
        for (name, expiry) in all {
            let (namespace, secret) = name.split_once('/').unwrap_or_default();
            let labels = [("namespace", namespace.to_owned()), ("secret", secret.to_owned())];
            self.certificate_expiry.get_or_create(&labels).set(expiry.as_second());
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
