//! What holds for every input. The golden cases show what each feature gives.

mod answered;
mod budgets;
mod coherence;
mod cost;
mod external_names;
mod ingresses;
mod layers;
mod map;
mod panics;
mod properties;
mod protection;
mod xbackends;

use crate::api::{Key, Snapshot};
use crate::gatewayapi::Translator;
use crate::gatewayapi::assemble::translation::Translation;
use crate::gatewayapi::report::verdict::{Body, Outcome, Verdict};
use crate::ir;

fn from_scratch(snapshot: &Snapshot) -> Translation {
    Translator::default().translate(snapshot)
}

fn proxies(translation: &Translation) -> impl Iterator<Item = (&Key, &ir::Proxy)> {
    translation.gateways.iter().filter_map(|(gateway, plan)| match plan {
        ir::Plan::Run(proxy) => Some((gateway, proxy)),
        ir::Plan::Hold => None,
    })
}

fn outcomes(verdict: &Verdict) -> Vec<&Outcome> {
    match &verdict.body {
        Body::Class { .. } | Body::Ingress(_) => Vec::new(),
        Body::Gateway { outcome, listeners, .. } | Body::ListenerSet { outcome, listeners } => {
            [outcome].into_iter().chain(listeners.iter().map(|one| &one.outcome)).collect()
        }
        Body::Route { parents: entries }
        | Body::Policy { ancestors: entries }
        | Body::Own { ancestors: entries, .. } => entries.iter().map(|one| &one.outcome).collect(),
    }
}
