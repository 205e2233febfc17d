//! What a change would do to requests, conditions and connections.

use std::collections::BTreeSet;

use serde::Serialize;

use super::{World, describe_action, describe_rule, matching, troubles};
use crate::api::Key;
use crate::ir::{self, Listener};
use crate::message::changes;

#[derive(Default, Serialize)]
pub struct Diff {
    pub requests: BTreeSet<Change>,
    pub conditions: BTreeSet<Change>,
    /// The listeners whose open connections would be drained.
    pub drained: BTreeSet<String>,
    /// Backends, streams and secrets that change without moving a request to another rule.
    pub other: BTreeSet<String>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Change {
    pub subject: String,
    pub before: String,
    pub after: String,
}

impl Diff {
    pub fn is_empty(&self) -> bool {
        self.requests.is_empty()
            && self.conditions.is_empty()
            && self.drained.is_empty()
            && self.other.is_empty()
    }
}

/// `shows` picks the namespaces to report on.
pub fn diff(old: &World, new: &World, shows: impl Fn(&Key) -> bool) -> Diff {
    let mut diff = Diff::default();
    let proxy = |world: &World, gateway: &Key| match world.translation.gateways.get(gateway) {
        Some(ir::Plan::Run(proxy)) => Some(proxy.clone()),
        Some(ir::Plan::Hold) => None,
        None => Some(ir::Proxy::default()),
    };
    for change in changes(&old.translation.gateways, &new.translation.gateways) {
        // A Gateway on hold goes on serving what it did.
        if let Some(after) = proxy(new, change.key) {
            let before = proxy(old, change.key).unwrap_or_default();
            requests(change.key, &before, &after, &shows, &mut diff);
            if shows(change.key) {
                connections(change.key, &before, &after, &mut diff);
            }
        }
    }
    for change in
        changes(&old.translation.verdicts, &new.translation.verdicts).filter(|c| shows(&c.key.key))
    {
        let state = |world: &World| {
            let faults =
                Vec::from_iter(troubles(&world.status(change.key)).iter().map(ToString::to_string));
            match world.translation.verdicts.contains_key(change.key) {
                true if faults.is_empty() => "accepted".to_owned(),
                true => faults.join("; "),
                false => "no status".to_owned(),
            }
        };
        let (before, after) = (state(old), state(new));
        diff.conditions.extend((before != after).then(|| Change {
            subject: change.key.to_string(),
            before,
            after,
        }));
    }
    diff
}

/// Tries what each rule of a changed host matches, before and after.
fn requests(
    gateway: &Key,
    old: &ir::Proxy,
    new: &ir::Proxy,
    shows: &impl Fn(&Key) -> bool,
    diff: &mut Diff,
) {
    for change in changes(&old.hosts, &new.hosts) {
        let hosts = [old, new].map(|proxy| {
            matching::host(proxy, change.key.port, &change.key.hostname).map(|(_, host)| host)
        });
        for rule in hosts.iter().flatten().flat_map(|host| &host.rules) {
            let [before, after] = hosts.map(|host| matching::first(host?, &rule.matcher));
            let [old_effect, new_effect] =
                [before, after].map(|rule| rule.map(|rule| (&rule.filters, &rule.action)));
            let is_shown = shows(gateway)
                || [before, after].iter().flatten().any(|rule| shows(&rule.origin.route.key));
            if old_effect == new_effect || !is_shown {
                continue;
            }
            let [before, mut after] = [before, after].map(|rule| match rule {
                Some(rule) => format!("{}: {}", describe_rule(rule), describe_action(&rule.action)),
                None => "404".to_owned(),
            });
            if before == after {
                after += ", with other filters or policies";
            }
            let subject = format!(
                "{} on Gateway {gateway}, {}",
                change.key,
                matching::describe(&rule.matcher)
            );
            diff.requests.insert(Change { subject, before, after });
        }
    }
}

fn connections(gateway: &Key, old: &ir::Proxy, new: &ir::Proxy, diff: &mut Diff) {
    for change in changes(&old.listeners, &new.listeners) {
        let place = format!("{} on Gateway {gateway}", change.key);
        let has_proxy_protocol = |chains: &std::collections::BTreeMap<_, ir::Chain>| {
            chains
                .values()
                .filter_map(ir::Chain::options)
                .any(|options| options.proxy_protocol == Some(true))
        };
        match (change.old.map(|l| &**l), change.new.map(|l| &**l)) {
            (None, _) => _ = diff.other.insert(format!("{place} opens")),
            (Some(Listener::Tls(old)), Some(Listener::Tls(new)))
                if has_proxy_protocol(old) == has_proxy_protocol(new) =>
            {
                let changed = old.iter().filter(|(name, chain)| new.get(name) != Some(chain));
                diff.drained.extend(changed.map(|(name, _)| format!("{name} at {place}")));
                let added = new.keys().filter(|name| !old.contains_key(name));
                diff.other.extend(added.map(|name| format!("{name} at {place} opens")));
            }
            _ => _ = diff.drained.insert(place),
        }
    }
    let mut note = |what: &str, name: &ir::Name| {
        diff.other.insert(format!("{what} {name} on Gateway {gateway}"))
    };
    changes(&old.relays, &new.relays).for_each(|change| _ = note("the backends of", change.key));
    for change in changes(&old.clusters, &new.clusters).filter(|c| c.old.and(c.new).is_some()) {
        note("the settings of backend", change.key);
    }
    for change in changes(&old.endpoints, &new.endpoints).filter(|c| c.old.and(c.new).is_some()) {
        note("the endpoints of", change.key);
    }
    for change in changes(&old.secrets, &new.secrets).filter(|c| c.old.and(c.new).is_some()) {
        note("the secret", change.key);
    }
}
