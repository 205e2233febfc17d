//! A Gateway and its ListenerSets: which listeners serve, and what must run for them.

mod addresses;
pub mod class;
mod client_certificates;
pub mod conflict;
pub mod features;
mod filters;
pub mod hostname_claims;
pub mod hostname_owners;
pub mod listener;
pub mod listener_set;
pub mod mode;
pub mod options;
pub mod owner;
pub mod parameters;
pub mod parent;
pub mod reservation;
pub mod tls;

use std::sync::Arc;

use self::class::{Class, Classes};
use self::listener::Listener;
use self::owner::ListenerOwner;
use self::parent::DefaultGateways;
use self::tls::Frontend;
use crate::api::gateway::{DefaultScope, Gateway, ListenerSet};
use crate::api::{Object, ObjectId};
use crate::gatewayapi::engine::Cx;
use crate::gatewayapi::policy::protection::credentials::WithoutVerifier;
use crate::gatewayapi::report::fault::{
    AWAITING_CERTIFICATE, Fault, INVALID, accepted, resolved_refs,
};
use crate::gatewayapi::report::field::SPEC;
use crate::gatewayapi::report::output::Plans;
use crate::gatewayapi::report::verdict::{Condition, Outcome};
use crate::gatewayapi::resolve::secret::ClientCertificates;
use crate::ir::{Fleet, Plan};

pub fn translate(cx: &Cx, id: &ObjectId, object: &Arc<Object>) {
    let Some(class) = class_of(cx, object) else { return };
    let spec = match object.spec::<Gateway>() {
        Ok(spec) => spec,
        Err(defect) => return hold(cx, id, object, &Fault::undecodable(INVALID, defect)),
    };
    let frontend = Frontend::check(cx, id, spec);
    let owners = merge_listeners(cx, id, object, spec, &frontend);
    let (gateway, sets) = (&owners[0], &owners[1..]);
    let quic_sockets = options::apply(cx, &owners);

    // Bad parameters or addresses stop changes to the fleet, but not the config that it gets.
    let mut fleet = fleet(cx, spec, class, &owners);
    if let Ok(fleet) = &mut fleet {
        fleet.sockets.extend(&quic_sockets);
        if fleet.parameters.password_verifier.enabled != Some(true) && !cx.reach().is_from_files() {
            cx.emit::<WithoutVerifier>(id.key.clone(), ());
        }
    }
    let invalid = gateway.invalid_listeners();
    let has_socket = fleet.as_ref().is_ok_and(|fleet| !fleet.sockets.is_empty());
    let refusal = fleet.as_ref().err().or(invalid.as_ref().filter(|_| !has_socket));
    let acceptance = match (refusal, &invalid) {
        (None, Some(invalid)) => invalid.condition("Accepted", true),
        _ => accepted(refusal),
    };
    let mut conditions = vec![acceptance, check_references(cx, gateway, spec)];
    conditions.extend(frontend.is_insecure().then(insecure_fallback));
    let outcome =
        match refusal.or(invalid.as_ref().filter(|_| !owners.iter().any(ListenerOwner::serves))) {
            Some(fault) => {
                let awaits = refusal.is_none() && gateway.awaits_certificate(cx);
                let reason = if awaits { AWAITING_CERTIFICATE } else { INVALID };
                Outcome { conditions, serving: fault.not_serving(reason) }
            }
            None => gateway.served(cx, conditions),
        };

    let attached = sets.iter().filter(|set| listener_set::publish(cx, set, refusal.is_none()));
    gateway.publish(cx, outcome, attached.count() as u32);
    if spec.default_scope == DefaultScope::All {
        cx.emit::<DefaultGateways>((), id.clone());
    }
    let fleet = fleet.map_or(Plan::Hold, |fleet| Plan::Run(Arc::new(fleet)));
    cx.emit::<Plans>(id.key.clone(), (Plan::Run(()), fleet));
}

pub fn refuse(cx: &Cx, id: &ObjectId, object: &Arc<Object>) {
    if class_of(cx, object).is_some() {
        hold(cx, id, object, &Fault::internal());
    }
}

pub fn class_of<'a>(cx: &Cx<'a>, object: &Object) -> Option<&'a Class> {
    cx.get::<Classes>(&object.addressing::<Gateway>()?.gateway_class_name.as_str().into())
}

fn hold(cx: &Cx, id: &ObjectId, object: &Object, fault: &Fault) {
    for (set, _) in listener_set::of(cx, &id.key) {
        listener_set::refuse(cx, &set, &listener_set::parent_not_accepted(&id.key));
    }
    let gateway = ListenerOwner { id, meta: &object.meta, gateway: &id.key, listeners: Vec::new() };
    let conditions = vec![accepted(Some(fault))];
    gateway.publish(cx, Outcome { conditions, serving: fault.not_serving(INVALID) }, 0);
    cx.emit::<Plans>(id.key.clone(), (Plan::Hold, Plan::Hold));
}

/// The Gateway, then the ListenerSets that it lets in, with their conflicts worked out and the
/// hostnames of those that cannot serve closed.
fn merge_listeners<'a>(
    cx: &Cx<'a>,
    id: &'a ObjectId,
    object: &'a Object,
    spec: &'a Gateway,
    frontend: &Frontend,
) -> Vec<ListenerOwner<'a>> {
    let mut claims = conflict::ListenerClaims::default();
    let mut listeners = Listener::check_all(cx, id, &spec.listeners, frontend);
    client_certificates::apply(cx, &id.key, id, &mut listeners);
    filters::apply(cx, &id.key, id, &mut listeners);
    claims.admit(&mut listeners);
    let mut owners = vec![ListenerOwner { id, meta: &object.meta, gateway: &id.key, listeners }];
    for (mut set, object) in listener_set::of(cx, &id.key) {
        match (listener_set::admit(cx, spec, &set), object.spec::<ListenerSet>()) {
            (Err(fault), _) => listener_set::refuse(cx, &set, &fault),
            (Ok(()), Err(defect)) => {
                claims
                    .reservations
                    .add_undecodable(object, |name| hostname_claims::may_keep(cx, &set, name));
                listener_set::refuse(cx, &set, &Fault::undecodable(INVALID, defect));
            }
            (Ok(()), Ok(own)) => {
                set.listeners = Listener::check_all(cx, set.id, &own.listeners, frontend);
                hostname_claims::refuse_trespassers(cx, &mut set, &owners);
                client_certificates::apply(cx, &id.key, set.id, &mut set.listeners);
                filters::apply(cx, &id.key, set.id, &mut set.listeners);
                claims.admit(&mut set.listeners);
                owners.push(set);
            }
        }
    }
    claims.reservations.close(cx, &owners);
    // A default certificate is meant to overlap those of Ingresses.
    let written = owners.iter_mut().filter(|owner| !owner.id.is_made());
    conflict::mark_overlaps(written.flat_map(|owner| &mut owner.listeners));
    owners
}

fn fleet(cx: &Cx, spec: &Gateway, class: &Class, owners: &[ListenerOwner]) -> Result<Fleet, Fault> {
    let listeners = owners.iter().flat_map(|owner| &owner.listeners);
    let parameters = class::parameters_of(cx, owners[0].id, spec, class)?;
    let (addresses, address_requests) =
        addresses::read(spec).map_err(|fault| fault.because("UnsupportedAddress"))?;
    Ok(Fleet {
        uid: owners[0].meta.uid.clone(),
        class_name: spec.gateway_class_name.clone(),
        sockets: listeners.filter_map(Listener::accepted_socket).collect(),
        parameters,
        addresses,
        address_requests,
        labels: spec.infrastructure.labels.clone(),
        annotations: spec.infrastructure.annotations.clone(),
    })
}

fn check_references(cx: &Cx, gateway: &ListenerOwner, spec: &Gateway) -> Condition {
    let certificate = tls::client_certificate(cx, gateway.id, spec);
    let problem = "cannot resolve a reference; the conditions of each say which";
    let listeners =
        gateway.name_listeners("ListenersNotResolved", problem, |one| !one.unresolved.is_empty());
    let sets = listener_set::allowed(spec).err().map(|fault| fault.because(INVALID));
    let condition =
        resolved_refs(certificate.as_ref().err().or(sets.as_ref()).or(listeners.as_ref()));
    cx.emit::<ClientCertificates>(gateway.id.key.clone(), certificate);
    condition
}

fn insecure_fallback() -> Condition {
    let problem = "AllowInsecureFallback lets in clients that have no valid certificate; \
                   use AllowValidOnly to turn them away";
    let fault = SPEC.key("tls.frontend").fault("ConfigurationChanged", problem);
    fault.condition("InsecureFrontendValidationMode", true)
}
