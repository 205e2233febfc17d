//! What a Gateway and a ListenerSet have in common: listeners to open and to report on.

use std::sync::Arc;

use super::listener::Listener;
use super::mode::ServingListeners;
use super::parent::{AllSections, AttachedRoutes, Parents, Section};
use crate::api::gateway::RouteKind;
use crate::api::{GATEWAY_GROUP, Key, Kind, Meta, ObjectId};
use crate::gatewayapi::engine::{Cx, tables};
use crate::gatewayapi::report::fault::{
    AWAITING_CERTIFICATE, Fault, INVALID, accepted, resolved_refs,
};
use crate::gatewayapi::report::field::SPEC;
use crate::gatewayapi::report::output::{self, SocketHost};
use crate::gatewayapi::report::verdict::{Body, Condition, ListenerVerdict, Outcome, Verdict};
use crate::ir::Part;

tables! {
    /// Verdicts that lack only their counts of routes.
    pub UncountedVerdicts: ObjectId => Verdict;
}

pub struct ListenerOwner<'a> {
    pub id: &'a ObjectId,
    pub meta: &'a Meta,
    pub gateway: &'a Key,
    pub listeners: Vec<Listener<'a>>,
}

impl ListenerOwner<'_> {
    /// Opens the listeners, offers them to routes, and records the verdict.
    pub fn publish(&self, cx: &Cx, outcome: Outcome, attached_listener_sets: u32) {
        for listener in &self.listeners {
            if let Some((socket, mode)) = listener.served() {
                let (gateway, hostname) = (self.gateway.clone(), listener.hostname.clone());
                let socket_host = SocketHost { gateway, socket, hostname };
                if let Some(filters) = &listener.filters {
                    filters.deliver(cx, self.id, &socket_host, mode);
                }
                cx.emit::<ServingListeners>(socket_host, mode.clone());
            }
        }
        let sections = self.listeners.iter().map(|one| Arc::new(Section::new(cx, self.id, one)));
        cx.emit::<AllSections>(self.id.clone(), sections.collect());
        cx.emit::<Parents>(self.id.clone(), self.gateway.clone());

        // A status has one entry for each name.
        let mut names = std::collections::BTreeSet::new();
        let listeners = self.listeners.iter().filter(|listener| names.insert(&listener.spec.name));
        let listeners = listeners.map(|listener| self.judge(cx, listener)).collect();
        let body = match self.id.kind {
            Kind::Gateway => Body::Gateway { outcome, listeners, attached_listener_sets },
            _ => Body::ListenerSet { outcome, listeners },
        };
        cx.emit::<UncountedVerdicts>(self.id.clone(), Verdict { meta: self.meta.clone(), body });
    }

    pub fn serves(&self) -> bool {
        self.listeners.iter().any(|listener| listener.served().is_some())
    }

    pub fn awaits_certificate(&self, cx: &Cx) -> bool {
        self.listeners.iter().any(|listener| listener.awaits_certificate(cx, self.id))
    }

    /// Names the listeners that do not serve, if there are any.
    pub fn invalid_listeners(&self) -> Option<Fault> {
        const REASON: &str = "ListenersNotValid";
        if self.listeners.is_empty() {
            return Some(SPEC.key("listeners").fault(REASON, "is empty; add one"));
        }
        let problem = "cannot serve; the conditions of each say why";
        self.name_listeners(REASON, problem, |listener| listener.served().is_none())
    }

    pub fn name_listeners(
        &self,
        reason: &'static str,
        problem: &str,
        is_bad: impl Fn(&Listener) -> bool,
    ) -> Option<Fault> {
        let bad = self.listeners.iter().filter(|listener| is_bad(listener));
        let names: Vec<_> = bad.map(|listener| &listener.spec.name).collect();
        let fault = || SPEC.key("listeners").fault(reason, format_args!("{names:?} {problem}"));
        (!names.is_empty()).then(fault)
    }

    /// The outcome of an owner that serves on its own sockets.
    pub fn served(&self, cx: &Cx, conditions: Vec<Condition>) -> Outcome {
        let served = self.listeners.iter().filter_map(Listener::served);
        let sockets = Vec::from_iter(served.map(|(socket, _)| socket));
        let parts = sockets.iter().map(|socket| Part::Listener(*socket).id()).collect();
        output::served(cx, self.gateway, (self.id, self.meta, ()), conditions, parts)
            .reached_through(sockets)
    }

    fn judge(&self, cx: &Cx, listener: &Listener) -> ListenerVerdict {
        let unresolved = Fault::join(&listener.unresolved);
        let conditions = listener_conditions(listener, unresolved.as_ref());
        let outcome = if let Some((socket, mode)) = listener.served() {
            let entry = (self.id, self.meta, &listener.spec.name);
            let mut parts = mode.parts(socket, &listener.hostname);
            parts.extend(
                listener.filters.iter().flat_map(|it| it.parts(socket, &listener.hostname)),
            );
            output::served(cx, self.gateway, entry, conditions, parts).reached_through(vec![socket])
        } else {
            let cause = listener.rejection().cloned().or(unresolved);
            let reason = match &listener.conflict {
                Some(conflict) => conflict.reason,
                None if listener.awaits_certificate(cx, self.id) => AWAITING_CERTIFICATE,
                None => INVALID,
            };
            Outcome {
                conditions,
                serving: cause.unwrap_or_else(Fault::internal).not_serving(reason),
            }
        };
        let kind = |kind: &Kind| RouteKind { group: GATEWAY_GROUP.into(), kind: kind.to_string() };
        let supported_kinds = listener.kinds.iter().map(kind).collect();
        let name = listener.spec.name.clone();
        ListenerVerdict { name, supported_kinds, attached_routes: 0, outcome }
    }
}

fn listener_conditions(listener: &Listener, unresolved: Option<&Fault>) -> Vec<Condition> {
    let mut conditions = vec![accepted(listener.rejection()), resolved_refs(unresolved)];
    conditions.extend(listener.conflict.iter().map(|fault| fault.condition("Conflicted", true)));
    if listener.overlaps {
        let problem = "overlaps another listener's on this port, so a client that reuses a \
                       connection may get 421; use distinct hostnames to avoid that";
        let fault = listener.at.key("hostname").fault("OverlappingHostnames", problem);
        conditions.push(fault.condition("OverlappingTLSConfig", true));
    }
    conditions
}

pub fn count_routes(cx: &Cx, id: &ObjectId) {
    let Some(mut verdict) = cx.get::<UncountedVerdicts>(id).cloned() else { return };
    if let Body::Gateway { listeners, .. } | Body::ListenerSet { listeners, .. } = &mut verdict.body
    {
        for listener in listeners {
            let key = (id.clone(), listener.name.as_str().into());
            listener.attached_routes = cx.count::<AttachedRoutes>(&key) as u32;
        }
    }
    cx.emit::<output::Verdicts>(id.clone(), Arc::new(verdict));
}
