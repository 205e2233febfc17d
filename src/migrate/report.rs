//! What became of each Ingress. Its JSON is an interface: a field may be added, but none changed.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::Serialize;

use crate::api::{Key, ObjectId};
use crate::ingress::{self, Level, Made, Source};

/// From the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Outcome {
    Exact,
    Differs,
    NeedsPerson,
}

impl From<Level> for Outcome {
    fn from(level: Level) -> Self {
        match level {
            Level::Ignored => Self::Exact,
            Level::Differs => Self::Differs,
            Level::NeedsPerson | Level::Closed => Self::NeedsPerson,
        }
    }
}

#[derive(Serialize)]
pub struct Report {
    pub summary: Summary,
    pub ingresses: Vec<Entry>,
    /// The findings on the ConfigMap and the Gateway, which concern every Ingress.
    pub shared: Vec<Finding>,
    /// What the objects refer to, but the input did not have.
    pub assumed: BTreeSet<ObjectId>,
    pub warnings: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub exact: usize,
    pub differs: usize,
    pub needs_person: usize,
}

#[derive(Serialize)]
pub struct Entry {
    pub namespace: Arc<str>,
    pub name: Arc<str>,
    pub hosts: BTreeSet<String>,
    pub outcome: Outcome,
    /// The worst first.
    pub findings: Vec<Finding>,
    pub objects: Vec<ObjectId>,
}

#[derive(Serialize)]
pub struct Finding {
    pub level: Level,
    pub subject: String,
    pub message: String,
}

impl Report {
    pub fn new(sources: &[Source], objects: &[Made], findings: Vec<ingress::Finding>) -> Self {
        let mut findings_of = BTreeMap::<Option<Key>, Vec<Finding>>::new();
        let mut findings = Vec::from_iter(BTreeSet::from_iter(findings));
        findings.sort_by_key(|finding| std::cmp::Reverse(finding.level));
        for ingress::Finding { ingress, level, subject, message } in findings {
            findings_of.entry(ingress).or_default().push(Finding { level, subject, message });
        }
        let mut objects_of = BTreeMap::<Option<&Key>, Vec<ObjectId>>::new();
        for made in objects {
            objects_of.entry(made.source.as_ref()).or_default().push(made.id.clone());
        }
        let ingresses = Vec::from_iter(sources.iter().map(|&Source { key, ingress, .. }| {
            let findings = findings_of.remove(&Some(key.clone())).unwrap_or_default();
            Entry {
                namespace: key.namespace.clone(),
                name: key.name.clone(),
                hosts: ingress::hosts(ingress),
                outcome: outcome_of(&findings),
                findings,
                objects: objects_of.remove(&Some(key)).unwrap_or_default(),
            }
        }));
        let count = |outcome| ingresses.iter().filter(|entry| entry.outcome == outcome).count();
        let summary = Summary {
            exact: count(Outcome::Exact),
            differs: count(Outcome::Differs),
            needs_person: count(Outcome::NeedsPerson),
        };
        let shared = findings_of.remove(&None).unwrap_or_default();
        Self { summary, ingresses, shared, assumed: BTreeSet::new(), warnings: Vec::new() }
    }

    pub fn worst(&self) -> Outcome {
        self.ingresses.iter().map(|entry| entry.outcome).fold(outcome_of(&self.shared), Ord::max)
    }
}

/// `findings` has the worst first.
pub fn outcome_of(findings: &[Finding]) -> Outcome {
    findings.first().map_or(Outcome::Exact, |finding| finding.level.into())
}
