//! The metric that counts the protecting policies which name something that does not exist.

use prometheus_client::metrics::{family::Family, gauge::Gauge};

use crate::api::Kind;
use crate::gatewayapi::verdict::{Body, TARGET_NOT_FOUND, Targets, Verdict};
use crate::{message::Bus, telemetry::Metrics};

/// Every replica counts, so the alert outlasts a change of leader.
pub async fn count(bus: Bus, metrics: Metrics) -> anyhow::Result<()> {
    let help = "Protecting policies with a target that does not exist";
    let family = Family::<[(&str, &str); 1], Gauge>::default();
    let family = metrics.register("policies_missing_targets", help, family);
    let gauge = |kind: Kind| family.get_or_create(&[("kind", kind.info().kind)]).clone();
    for &kind in Kind::ALL.iter().filter(|kind| kind.as_policy().is_some()) {
        gauge(kind).set(0);
    }
    let mut verdicts = bus.verdicts.subscribe();
    loop {
        for change in verdicts.next().await.changes().filter(|it| !it.key.is_made()) {
            let [old, new] = [change.old, change.new]
                .map(|verdict| i64::from(verdict.is_some_and(|verdict| misses_a_target(verdict))));
            if old != new {
                gauge(change.key.kind).inc_by(new - old);
            }
        }
    }
}

fn misses_a_target(verdict: &Verdict) -> bool {
    match &verdict.body {
        Body::Own { targets, .. } => matches!(targets, Targets::Missing(_)),
        Body::Policy { ancestors } => (ancestors.iter())
            .flat_map(|ancestor| &ancestor.outcome.conditions)
            .any(|condition| condition.reason == TARGET_NOT_FOUND),
        Body::Class { .. }
        | Body::Gateway { .. }
        | Body::ListenerSet { .. }
        | Body::Route { .. }
        | Body::Ingress(_) => false,
    }
}
