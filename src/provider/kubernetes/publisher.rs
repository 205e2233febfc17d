//! The reconcile: publish the cache if it is complete, and otherwise its endpoints alone.

use super::cache::Cache;
use super::{feed::Record, fetcher::Outcome, metrics::ProviderMetrics, watch::Event};
use crate::message::{Bus, set_if_changed};
use crate::{api::Kind, telemetry::Metrics};

pub struct Publisher {
    bus: Bus,
    metrics: ProviderMetrics,
    /// The kind of the first event since the last reconcile.
    cause: Option<Kind>,
}

impl Publisher {
    pub fn new(bus: Bus, metrics: &Metrics) -> Self {
        Self { bus, metrics: ProviderMetrics::new(metrics), cause: None }
    }

    pub fn note_event(&mut self, kind: Kind, event: &Event<Record>) {
        match event {
            Event::Failed(error) => self.metrics.count_requeue(kind, error),
            Event::Interrupted | Event::Resumed => {}
            _ => self.cause = self.cause.or(Some(kind)),
        }
    }

    pub fn note_fetch(&mut self, kind: Kind, outcome: &Outcome) {
        match outcome {
            Err(error) => self.metrics.count_requeue(kind, error),
            Ok(_) => self.cause = self.cause.or(Some(kind)),
        }
    }

    pub fn reconcile(&mut self, cache: &mut Cache) {
        let slice_changes = cache.take_slice_changes();
        let complete = cache.complete();
        if let Some(complete) = &complete {
            // In this order, no verdict is ever newer than the status it is compared with.
            self.bus.observed.publish(complete.observed().clone());
            self.bus.snapshot.publish(complete.snapshot().clone());
        } else if let Some(mut snapshot) = self.bus.snapshot.latest() {
            // Another kind's trouble must not keep traffic going to dead pods.
            for (id, slice) in slice_changes {
                set_if_changed(&mut snapshot, &id, slice.as_ref());
            }
            self.bus.snapshot.publish(snapshot);
        }
        self.bus.snapshot_doubts.publish(cache.doubts().map(|doubt| (doubt, ())).collect());
        self.metrics.set_current(complete.is_some());
        if let Some(kind) = self.cause.take() {
            self.metrics.count_reconcile(kind, complete.is_some());
        }
    }
}
