//! An Ingress's verdict: what its conversion found, and what became of the objects that it made.

use std::sync::Arc;

use super::convert::Converted;
use super::hosts::{self, OurIngresses, RefusedHosts};
use crate::api::{Key, Kind, MADE_PREFIX, Meta, Object, ObjectId};
use crate::gatewayapi::engine::{Cx, tables};
use crate::gatewayapi::report::fault::Fault;
use crate::gatewayapi::report::ingress::{
    self, Finding, IngressVerdict, MadeOutcome, Origins, Severity,
};
use crate::gatewayapi::report::output::{Crashes, Plans, Verdicts};
use crate::gatewayapi::report::verdict::{Body, Condition, Outcome, Serving, Verdict};
use crate::gatewayapi::resolve::remote::PENDING;
use crate::ingress::Made;

tables! {
    /// A row while the Gateway for Ingresses exists.
    pub SettingsInUse: () => ();
    /// A row while it is also ours. An edit to it does not change this.
    SoundGateway: () => ();
}

pub fn ingress(cx: &Cx, id: &ObjectId, object: &Arc<Object>) {
    let (Some(settings), Some(hosts)) = (cx.ingress(), cx.get::<OurIngresses>(id)) else { return };
    let mut verdict = IngressVerdict::new(&settings.gateway);
    match hosts {
        _ if cx.get::<SoundGateway>(&()).is_none() => verdict.findings.push(hosts::no_gateway(cx)),
        Err(refusal) => verdict.findings.push(refusal.clone()),
        Ok(hosts) => {
            let refused = cx.all::<RefusedHosts, _>(id, |finding| finding);
            verdict.is_admitted = refused.len() < hosts.len();
            verdict.findings.extend(refused.into_iter().cloned());
            gather(cx, Some(id.key.clone()), &mut verdict);
        }
    }
    publish(cx, id, object.meta.clone(), verdict);
}

/// The ConfigMap answers for the operator's settings, or else the default backend.
pub fn settings(cx: &Cx, (): &()) {
    let Some(settings) = cx.ingress() else { return };
    if cx.get::<Plans>(&settings.gateway).is_none() {
        return;
    }
    cx.emit::<SoundGateway>((), ());
    let backend = settings.default_backend.clone().map(|key| ObjectId { kind: Kind::Service, key });
    if let Some(id) = settings.config_map_id().or(backend) {
        let mut verdict = IngressVerdict::new(&settings.gateway);
        gather(cx, None, &mut verdict);
        if !verdict.findings.is_empty() {
            publish(cx, &id, Meta::default(), verdict);
        }
    }
}

fn publish(cx: &Cx, id: &ObjectId, meta: Meta, mut verdict: IngressVerdict) {
    verdict.findings.sort();
    verdict.findings.dedup();
    let body = Body::Ingress(Box::new(verdict));
    cx.emit::<Verdicts>(id.clone(), Arc::new(Verdict { meta, body }));
}

fn gather(cx: &Cx, source: Option<Key>, into: &mut IngressVerdict) {
    for share in cx.all::<Converted, _>(&source, |share| &share.objects) {
        into.findings.extend(share.findings.iter().cloned());
        for id in &share.objects {
            if let (Some(made), Some(verdict)) = (cx.get::<Origins>(id), cx.get::<Verdicts>(id)) {
                add(cx, made, verdict, into);
            }
            if cx.get::<Crashes>(id).is_some() {
                let fault = Fault::internal();
                into.findings.push(Finding::error(fault.reason, "spec", fault.message));
            }
        }
    }
    // Routes only repeat that their own listener is refused.
    if into.findings_of(Severity::Error).any(|finding| finding.field == "spec.tls") {
        into.findings.retain(|finding| finding.reason != "NoMatchingParent");
    }
}

fn add(cx: &Cx, made: &Made, verdict: &Verdict, into: &mut IngressVerdict) {
    let (fault, outcomes): (_, Vec<&Outcome>) = match &verdict.body {
        // The set's own conditions only point to those of its listeners.
        Body::ListenerSet { listeners, .. } if !listeners.is_empty() => {
            (None, listeners.iter().map(|it| &it.outcome).collect())
        }
        Body::ListenerSet { outcome, .. } => (None, vec![outcome]),
        Body::Route { parents: all } | Body::Policy { ancestors: all } => {
            (None, all.iter().map(|it| &it.outcome).collect())
        }
        Body::Own { fault, ancestors, .. } => {
            (fault.as_ref(), ancestors.iter().map(|it| &it.outcome).collect())
        }
        Body::Class { .. } | Body::Gateway { .. } | Body::Ingress(_) => return,
    };
    for condition in fault.into_iter().chain(outcomes.iter().flat_map(|it| &it.conditions)) {
        into.findings.extend(findings(cx, made, condition));
    }
    for Outcome { serving, .. } in outcomes {
        if let Serving::Through { .. } = serving {
            let (field, is_route) = (ingress::source_field(made, ""), made.id.kind.is_route());
            into.outcomes.push(MadeOutcome { field, is_route, serving: serving.clone() });
        }
    }
}

/// A condition's problems, in the words of the Ingress.
fn findings(cx: &Cx, made: &Made, condition: &Condition) -> Vec<Finding> {
    let Condition { r#type, status, reason, message } = condition;
    let severity = match (*r#type, status) {
        // It waits for a DNS name, whose failure has another reason.
        _ if *reason == PENDING => return Vec::new(),
        ("Accepted" | "ResolvedRefs", false) | ("PartiallyInvalid", true) => Severity::Error,
        ("Overridden", true) if !message.contains(MADE_PREFIX) => Severity::Warning,
        _ => return Vec::new(),
    };
    let mut problems = message.problems();
    // The other object reports its own fault, and better.
    problems.retain(|problem| !problem.cause.is_some_and(ObjectId::is_made));
    let findings = problems.into_iter().map(|problem| {
        let field = problem.field.unwrap_or_default();
        let own = problem.text.split_once(&format!("{field}: ")).filter(|_| !field.is_empty());
        let text = own.map_or(problem.text, |(_, rest)| rest);
        let detail = |made: &Made| Some(format!("({})", ingress::source_field(made, "")));
        let message = ingress::name_sources(text, |id| cx.get::<Origins>(id), detail);
        Finding { severity, reason, field: ingress::source_field(made, field), message }
    });
    findings.collect()
}
