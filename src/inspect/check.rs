//! What the controller would refuse, and what looks like a mistake.

use std::collections::BTreeSet;

use serde::Serialize;

use super::{World, describe_rule, matching, troubles};
use crate::api::{Key, Kind, ObjectId};
use crate::gatewayapi::verdict::Body;
use crate::ir;

const EXPIRY_WARNING: jiff::SignedDuration = jiff::SignedDuration::from_hours(14 * 24);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

pub type Finding = (Severity, ObjectId, String);

pub fn check(world: &World, now: jiff::Timestamp) -> BTreeSet<Finding> {
    let mut findings = BTreeSet::new();
    for (id, verdict) in &world.translation.verdicts {
        // Nothing is looked up, so what waits for a lookup is no fault.
        let faults =
            troubles(&world.status(id)).into_iter().filter(|trouble| trouble.reason != "Pending");
        findings.extend(faults.map(|trouble| (Severity::Error, id.clone(), trouble.to_string())));
        let is_unused =
            matches!(&verdict.body, Body::Own { fault: None, ancestors } if ancestors.is_empty());
        if is_unused && id.kind.info().kind.ends_with("Policy") {
            let message = "no Gateway uses it; check spec.targetRefs";
            findings.insert((Severity::Warning, id.clone(), message.to_owned()));
        }
    }
    for id in world
        .snapshot
        .keys()
        .filter(|id| id.kind.is_route() && !world.translation.verdicts.contains_key(*id))
    {
        let message = "none of its parents is a Gateway of ours; check spec.parentRefs";
        findings.insert((Severity::Warning, id.clone(), message.to_owned()));
    }
    for (_, proxy) in world.proxies() {
        findings.extend(shadowed(proxy).chain(expiring(proxy, now)));
    }
    findings
}

/// A match is shadowed if it wins on no host. A wildcard's rule that loses on one host is normal.
fn shadowed(proxy: &ir::Proxy) -> impl Iterator<Item = Finding> {
    let (mut reached, mut hidden) = (std::collections::HashSet::new(), Vec::new());
    for host in proxy.hosts.values() {
        for rule in &host.rules {
            match matching::first(host, &rule.matcher).filter(|winner| winner.origin != rule.origin)
            {
                Some(winner) => hidden.push((rule, winner)),
                None => _ = reached.insert((&rule.origin, &rule.matcher)),
            }
        }
    }
    let never = hidden
        .into_iter()
        .filter(move |(rule, _)| !reached.contains(&(&rule.origin, &rule.matcher)));
    never.map(|(rule, winner)| {
        let (index, matcher) = (rule.origin.rule, matching::describe(&rule.matcher));
        let message =
            format!("spec.rules[{index}] never gets {matcher}: {} takes it", describe_rule(winner));
        (Severity::Warning, rule.origin.route.clone(), message)
    })
}

fn expiring(proxy: &ir::Proxy, now: jiff::Timestamp) -> impl Iterator<Item = Finding> {
    proxy.secrets.iter().filter_map(move |(name, secret)| {
        let ir::Secret::KeyPair(pair) = &**secret else { return None };
        let (namespace, name) = name.split_once('/')?;
        let (id, end) =
            (ObjectId { kind: Kind::Secret, key: Key::new(namespace, name) }, pair.not_after());
        let message = format!("its certificate is valid only until {end}; renew it");
        (end.duration_since(now) < EXPIRY_WARNING).then_some((Severity::Warning, id, message))
    })
}
