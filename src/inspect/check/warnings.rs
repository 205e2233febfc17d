//! What nobody refuses, but does not do what its author expects.

use std::collections::HashSet;

use super::Finding;
use crate::api::gateway::{Address, Gateway};
use crate::api::references::Reference;
use crate::api::{Key, Kind, ObjectId, Unavailable, gateway::GatewayClass};
use crate::gatewayapi::verdict::{Body, Targets};
use crate::inspect::{World, describe_rule, matching};
use crate::{CONTROLLER_NAME, ir, spelling};

const EXPIRY_WARNING: jiff::SignedDuration = jiff::SignedDuration::from_hours(14 * 24);

/// An object that nothing serves. One that is plainly another controller's is left alone.
pub fn unattached(world: &World, id: &ObjectId, references: &[Reference]) -> Option<Finding> {
    if let Some(why) = Unavailable::of(id) {
        let message = format!("no {} was checked: {}", id.kind, why.describe(id.kind));
        let note = Finding { message, is_note: true, ..Finding::default() };
        return (why == Unavailable::Forbidden).then_some(note);
    }
    let verdict = world.translation.verdicts.get(id).map(|verdict| &verdict.body);
    let leads_somewhere = |field: &str| {
        let named = references.iter().filter(|reference| reference.field.starts_with(field));
        named.filter_map(Reference::target).any(|target| world.snapshot.contains_key(&target))
    };
    let unused = ("spec.targetRefs", "no Gateway uses it");
    let (field, problem) = match (id.kind, verdict) {
        (kind, Some(Body::Own { fault: None, ancestors, targets: Targets::Found })) => {
            return (ancestors.is_empty() && kind.info().kind.ends_with("Policy"))
                .then(|| advise(id, unused));
        }
        (_, Some(_)) => return None,
        (Kind::BackendTLSPolicy | Kind::XBackendTrafficPolicy | Kind::XTelemetryPolicy, _) => {
            return Some(advise(id, unused));
        }
        (Kind::GatewayClass, _) => return misspelt_controller(world, id),
        (Kind::Gateway, _) => ("spec.gatewayClassName", "its GatewayClass does not exist"),
        (Kind::ListenerSet, _) => ("spec.parentRef", "its Gateway does not exist"),
        (kind, _) if kind.is_route() => {
            ("spec.parentRefs", "none of its parents is a Gateway of ours")
        }
        _ => return None,
    };
    (!leads_somewhere(field)).then(|| advise(id, (field, problem)))
}

/// A cluster reports these only once the Gateway's Service is made.
pub fn unassignable(world: &World, id: &ObjectId) -> Vec<Finding> {
    let is_ours = world.translation.verdicts.contains_key(id);
    let Some(gateway) = world.spec::<Gateway>(id).filter(|_| is_ours) else { return Vec::new() };
    let finding = |(index, address): (usize, &Address)| {
        let ir::Routability::Unknown(name) = &address.routability else { return None };
        let field = format!("spec.addresses[{index}].routability");
        let problem = ir::Routability::refusal(name);
        Some(Finding::warning(id, &field, format_args!("{field}: {problem}")))
    };
    gateway.addresses.iter().enumerate().filter_map(finding).collect()
}

fn advise(id: &ObjectId, (field, problem): (&str, &str)) -> Finding {
    Finding::warning(id, field, format_args!("{problem}; check {field}"))
}

fn misspelt_controller(world: &World, id: &ObjectId) -> Option<Finding> {
    let name = &world.spec::<GatewayClass>(id)?.controller_name;
    let meant = spelling::closest(name, [CONTROLLER_NAME])?;
    let message = format!("it is for the controller {name}; did you mean {meant}?");
    Some(Finding::warning(id, "spec.controllerName", message))
}

/// A match is shadowed if it wins on no host. A wildcard's rule that loses on one host is normal.
pub fn shadowed(proxy: &ir::Proxy) -> impl Iterator<Item = Finding> {
    let (mut reached, mut hidden) = (HashSet::new(), Vec::new());
    for host in proxy.hosts.values() {
        for rule in host.rules.iter().filter(|rule| !matching::is_login_path(rule)) {
            match matching::first(host, &rule.matcher).filter(|first| first.origin != rule.origin) {
                Some(winner) if is_grpc_fallback(rule, winner) => {}
                // The conversion reports a path that two Ingresses have.
                Some(winner) if rule.origin.route.is_made() && winner.origin.route.is_made() => {}
                Some(winner) => hidden.push((rule, winner)),
                None => _ = reached.insert((&rule.origin, &rule.matcher)),
            }
        }
    }
    hidden.retain(|(rule, _)| !reached.contains(&(&rule.origin, &rule.matcher)));
    hidden.into_iter().map(|(rule, winner)| {
        let field = format!("spec.rules[{}]", rule.origin.rule);
        let (matcher, winner) = (matching::describe(&rule.matcher), describe_rule(winner));
        let message = format!("{field} never gets {matcher}: {winner} takes it");
        Finding::warning(&rule.origin.route, &field, message)
    })
}

/// A gRPC match that names no method is meant to leave plain requests to an HTTPRoute.
fn is_grpc_fallback(rule: &ir::Rule, winner: &ir::Rule) -> bool {
    (rule.origin.route.kind, winner.origin.route.kind) == (Kind::GRPCRoute, Kind::HTTPRoute)
        && rule.matcher.path == ir::PathMatch::Prefix(ir::Path::root())
}

pub fn expiring(proxy: &ir::Proxy, now: jiff::Timestamp) -> impl Iterator<Item = Finding> {
    proxy.secrets.iter().filter_map(move |(name, secret)| {
        let ir::Secret::KeyPair(pair) = &**secret else { return None };
        let ((namespace, name), end) = (name.split_once('/')?, pair.not_after());
        let id = ObjectId { kind: Kind::Secret, key: Key::new(namespace, name) };
        let state = if end < now { "expired at" } else { "is valid only until" };
        let message = format!("its certificate {state} {end}; renew it");
        (end.duration_since(now) < EXPIRY_WARNING).then(|| Finding::warning(&id, "", message))
    })
}
