//! Ingresses hang under their Gateway, and stand for all that was made from them.

use std::collections::BTreeMap;

use super::backends::Backends;
use super::{Node, View};
use crate::api::ObjectId;
use crate::gatewayapi::verdict::{Body, Finding, Severity};

impl View<'_> {
    /// Each with its Gateway. Their status holds no conditions, so this is the translation's word.
    pub(super) fn ingresses(&self, backends: &Backends) -> Vec<(ObjectId, Node)> {
        let verdicts = &self.world.translation.verdicts;
        let mut leaves = BTreeMap::<ObjectId, BTreeMap<String, Node>>::new();
        for (id, verdict) in verdicts {
            if let (Some(source), Body::Route { parents }) = (self.world.source(id), &verdict.body)
            {
                let nodes = parents.iter().flat_map(|parent| backends.of(id, parent, None));
                leaves.entry(source).or_default().extend(nodes.map(|it| (it.name.clone(), it)));
            }
        }
        let describe = |finding: &Finding| format!("{}: {finding}", finding.reason);
        let shown = verdicts.keys().filter(|id| (self.shows)(&id.key));
        let nodes = shown.filter_map(|id| {
            let verdict = self.world.ingress_verdict(id)?;
            let problems = verdict.findings_of(Severity::Error).map(describe).collect();
            let remarks = verdict.findings.iter().filter(|it| it.severity != Severity::Error);
            let remarks = remarks.map(|it| Node::new(describe(it), Vec::new(), Vec::new()));
            let children = remarks.chain(leaves.remove(id).unwrap_or_default().into_values());
            Some((ObjectId::gateway(&verdict.gateway), Node::new(id, problems, children.collect())))
        });
        nodes.collect()
    }
}
