//! Status as log lines, for when there is no cluster to write it to.

use std::{collections::HashMap, time::Duration};

use serde_json::Value;

use super::conditions::{PROGRAMMED, find};
use super::fleet::NO_PROXIES;
use super::ingress;
use super::join::{Join, Proxies};
use super::trouble::{self, Trouble};
use crate::api::{Kind, ObjectId};
use crate::gatewayapi::verdict::{Body, Finding};
use crate::json::items;
use crate::message::Bus;

#[derive(Debug, PartialEq, Eq)]
pub enum Line {
    Bad(Trouble),
    Recovered(Trouble),
    Programmed,
    /// Of an Ingress.
    Found(Finding),
    Resolved(Finding),
}

#[derive(Default)]
struct Shown {
    /// JSON, which is a fraction of the size of a `Value`.
    status: String,
    troubles: Vec<Trouble>,
    findings: Vec<Finding>,
}

pub async fn follow(bus: Bus, mut emit: impl FnMut(&ObjectId, Line)) -> ! {
    let mut join = Join::new(&bus, &Proxies::default(), Duration::ZERO);
    let mut objects = HashMap::<ObjectId, Shown>::new();
    loop {
        join.advance().await;
        while let Some(id) = join.queue.pop() {
            let Some(verdict) = join.verdict(&id) else {
                objects.remove(&id);
                continue;
            };
            let shown = objects.entry(id.clone()).or_default();
            let lines = if let Body::Ingress(ingress) = &verdict.body {
                shown.update_findings(join.assess(&id, ingress).findings)
            } else {
                let old = serde_json::from_str(&shown.status).unwrap_or_default();
                shown.update(id.kind, &old, &join.want(&id, &verdict, &old).status)
            };
            for line in lines {
                emit(&id, line);
            }
            tokio::task::coop::consume_budget().await;
        }
    }
}

impl Shown {
    /// Both lists are sorted.
    fn update_findings(&mut self, new: Vec<Finding>) -> Vec<Line> {
        let old = std::mem::replace(&mut self.findings, new);
        let found = self.findings.iter().filter(|it| old.binary_search(it).is_err());
        let resolved = old.iter().filter(|it| self.findings.binary_search(it).is_err());
        resolved.cloned().map(Line::Resolved).chain(found.cloned().map(Line::Found)).collect()
    }

    fn update(&mut self, kind: Kind, old: &Value, new: &Value) -> Vec<Line> {
        self.status = new.to_string();
        let recovered = self.troubles.extract_if(.., |trouble| !trouble.persists_in(new));
        let mut lines: Vec<_> = recovered.map(Line::Recovered).collect();
        for trouble in trouble::worsened(old, new) {
            // The Gateway speaks for all its listeners and routes when the proxy is gone. A file's
            // generation never changes, so `Pending` here is most often just an edit.
            let is_gateways = kind == Kind::Gateway && trouble.place.is_empty();
            if trouble.is_a_wait() || (trouble.reason == NO_PROXIES && !is_gateways) {
                continue;
            }
            self.troubles
                .retain(|it| (&it.place, &it.condition) != (&trouble.place, &trouble.condition));
            self.troubles.push(trouble.clone());
            lines.push(Line::Bad(trouble));
        }
        if kind == Kind::Gateway && is_programmed(new) && !is_programmed(old) {
            lines.push(Line::Programmed);
        }
        lines
    }
}

fn is_programmed(status: &Value) -> bool {
    find(items(&status["conditions"]), PROGRAMMED).is_some_and(|it| it["status"] == "True")
}

pub fn print(id: &ObjectId, line: Line) {
    let object = id.to_string();
    let at = |place: String| Some(place).filter(|place| !place.is_empty());
    match line {
        Line::Bad(Trouble { place, condition, reason, message }) => {
            let (at, cause) = (at(place), message);
            tracing::warn!(object, at, condition, reason, cause, "a condition turned bad");
        }
        Line::Recovered(Trouble { place, condition, .. }) => {
            tracing::info!(object, at = at(place), condition, "a condition recovered");
        }
        Line::Programmed => tracing::info!(object, "the Gateway is Programmed"),
        Line::Found(finding) => ingress::log(id, &finding),
        Line::Resolved(Finding { field, reason, .. }) => {
            tracing::info!(object, field, reason, "a finding no longer holds");
        }
    }
}
