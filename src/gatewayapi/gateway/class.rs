//! GatewayClasses, and the GatewayParameters that they and Gateways name.

use std::sync::{Arc, LazyLock};

use super::{features, parameters};
use crate::api::gateway::{Gateway, GatewayClass};
use crate::api::parameters::GatewayParameters;
use crate::api::reference::ParentRef;
use crate::api::{Key, Kind, Object, ObjectId};
use crate::gatewayapi::engine::{Cx, tables};
use crate::gatewayapi::report::fault::{Fault, INVALID, accepted};
use crate::gatewayapi::report::field::{Field, SPEC};
use crate::gatewayapi::report::output;
use crate::gatewayapi::report::verdict::{Body, Outcome, ParentVerdict, Serving, Targets, Verdict};
use crate::gatewayapi::resolve::limits::{GatewayLimits, Limits, VerifyingGateways};
use crate::gatewayapi::resolve::reference::{Reference, gateway_ref, not_found, unavailable};

const INVALID_PARAMETERS: &str = "InvalidParameters";

tables! {
    /// The classes that are ours, by name.
    pub Classes: Arc<str> => Class;
    /// The Gateways that name each GatewayParameters, and what keeps each from using it.
    ParameterUsers: ObjectId => (Key, Option<Fault>);
    /// The GatewayClasses that name each GatewayParameters.
    ParameterClasses: ObjectId => Arc<str>;
}

pub type Class = Result<Option<GatewayParameters>, Fault>;

pub fn translate(cx: &Cx, id: &ObjectId, object: &Arc<Object>) {
    judge(cx, id, object, || {
        let class = object.spec::<GatewayClass>().map_err(|e| Fault::undecodable(INVALID, e))?;
        let Some(reference) = &class.parameters_ref else { return Ok(None) };
        let at = SPEC.key("parametersRef");
        let target = parameters_id(id, &at, reference.into())?;
        if target.key.namespace.is_empty() {
            return Err(at.key("namespace").fault(INVALID_PARAMETERS, "is missing; set it"));
        }
        cx.emit::<ParameterClasses>(target.clone(), id.key.name.clone());
        load(cx, &at, &target).cloned().map(Some)
    });
}

pub fn refuse(cx: &Cx, id: &ObjectId, object: &Arc<Object>) {
    judge(cx, id, object, || Err(Fault::internal()));
}

fn judge(cx: &Cx, id: &ObjectId, object: &Object, class: impl FnOnce() -> Class) {
    let controller = object.addressing::<GatewayClass>().map(|class| &*class.controller_name);
    if controller != Some(crate::CONTROLLER_NAME) {
        return;
    }
    let class = class();
    let conditions = vec![accepted(class.as_ref().err())];
    let body = Body::Class { conditions, supported_features: supported_features(cx) };
    cx.emit::<output::Verdicts>(id.clone(), Arc::new(Verdict { meta: object.meta.clone(), body }));
    cx.emit::<Classes>(id.key.name.clone(), class);
}

/// ClusterTrustBundles may be claimed only where they can be read.
fn supported_features(cx: &Cx) -> &'static [&'static str] {
    static WITHOUT_BUNDLES: LazyLock<Vec<&str>> = LazyLock::new(|| {
        features::SUPPORTED.iter().copied().filter(|name| *name != "ClusterTrustBundle").collect()
    });
    match unavailable(cx, Kind::ClusterTrustBundle, "") {
        Some(_) => &WITHOUT_BUNDLES,
        None => features::SUPPORTED,
    }
}

/// The parameters in effect for a Gateway: its own, laid over its class's.
pub fn parameters_of(
    cx: &Cx,
    id: &ObjectId,
    gateway: &Gateway,
    class: &Class,
) -> Result<GatewayParameters, Fault> {
    let at = SPEC.key("infrastructure.parametersRef");
    let reference = gateway.infrastructure.parameters_ref.as_ref();
    let target = reference.map(|to| parameters_id(id, &at, to.into())).transpose()?;
    let effective = || {
        let inherited = class.as_ref().map_err(|fault| {
            let (name, cause) = (&gateway.gateway_class_name, &fault.message);
            let problem = format!("GatewayClass {name} is not accepted: {cause}");
            SPEC.key("gatewayClassName").fault(INVALID_PARAMETERS, problem)
        })?;
        let own = target.as_ref().map(|target| load(cx, &at, target)).transpose()?;
        parameters::overlay(inherited.as_ref(), own).map_err(|e| at.fault(INVALID_PARAMETERS, e))
    };
    let effective = effective();
    if let Some(target) = target {
        cx.emit::<ParameterUsers>(target, (id.key.clone(), effective.as_ref().err().cloned()));
    }
    effective
}

fn parameters_id(from: &ObjectId, at: &Field, reference: Reference) -> Result<ObjectId, Fault> {
    let kinds = [Kind::GatewayParameters];
    reference.id(from, &kinds).ok_or_else(|| reference.wrong_kind(at, &kinds, INVALID_PARAMETERS))
}

fn load<'a>(cx: &Cx<'a>, at: &Field, id: &ObjectId) -> Result<&'a GatewayParameters, Fault> {
    let object = cx.object(id).ok_or_else(|| at.fault(INVALID_PARAMETERS, not_found(id)))?;
    let invalid = |Fault { message, .. }| format!("{id} is invalid: {message}");
    validated(object).map_err(|fault| at.fault(INVALID_PARAMETERS, invalid(fault)))
}

fn validated(object: &Object) -> Result<&GatewayParameters, Fault> {
    let spec = object.spec().map_err(|defect| Fault::undecodable(INVALID, defect))?;
    parameters::validate(spec).map_err(|problem| Fault::reported(INVALID, &problem))?;
    Ok(spec)
}

pub fn judge_parameters(cx: &Cx, id: &ObjectId, object: &Arc<Object>) {
    report_parameters(cx, id, object, validated(object).err());
}

pub fn refuse_parameters(cx: &Cx, id: &ObjectId, object: &Arc<Object>) {
    report_parameters(cx, id, object, Some(Fault::internal()));
}

fn report_parameters(cx: &Cx, id: &ObjectId, object: &Object, fault: Option<Fault>) {
    let users = cx.all::<ParameterUsers, _>(id, |(gateway, _)| gateway);
    let classes = cx.all::<ParameterClasses, _>(id, |name| name).into_iter().map(|name| {
        let conditions = vec![accepted(fault.as_ref())];
        ParentVerdict {
            parent: class_ref(name),
            outcome: Outcome { conditions, serving: Serving::Elsewhere },
        }
    });
    let gateways = users.into_iter().map(|(gateway, refusal)| {
        let refusal = fault.as_ref().or(refusal.as_ref());
        let conditions = vec![accepted(refusal)];
        let outcome = match refusal {
            Some(fault) => Outcome { conditions, serving: fault.not_serving(INVALID) },
            None => output::served(cx, gateway, (id, &object.meta, ()), conditions, Vec::new()),
        };
        ParentVerdict { parent: gateway_ref(gateway), outcome }
    });
    let ancestors = classes.chain(gateways).collect();
    let fault = fault.map(|fault| accepted(Some(&fault)));
    let body = Body::Own { fault, ancestors, targets: Targets::Found };
    cx.emit::<output::Verdicts>(id.clone(), Arc::new(Verdict { meta: object.meta.clone(), body }));
}

fn class_ref(name: &Arc<str>) -> ParentRef {
    let kind = Kind::GatewayClass.to_string();
    ParentRef { kind, namespace: None, ..gateway_ref(&Key::new("", name.clone())) }
}

/// Reads the class's parameters whether or not they are accepted: a typo in another of their
/// fields must not take a raised budget from the routes that need it.
pub fn read_limits(cx: &Cx, id: &ObjectId, object: &Arc<Object>) {
    let Some(gateway) = object.addressing::<Gateway>() else { return };
    let name: Arc<str> = gateway.gateway_class_name.as_str().into();
    let Some(verdict) = cx.get::<Classes>(&name) else { return };
    let parameters = || {
        let class = ObjectId { kind: Kind::GatewayClass, key: Key::cluster_scoped(name.clone()) };
        let reference = cx.object(&class)?.spec::<GatewayClass>().ok()?.parameters_ref.as_ref()?;
        let parameters = Reference::from(reference).id(&class, &[Kind::GatewayParameters])?;
        cx.object(&parameters)?.spec::<GatewayParameters>().ok()
    };
    let parameters = parameters();
    let limits = parameters.map(|it| Limits::new(&it.budgets));
    if let Some(limits) = limits.filter(|limits| *limits != Limits::DEFAULT) {
        cx.emit::<GatewayLimits>(id.key.clone(), limits);
    }
    // Parameters that cannot be read may have forbidden it.
    if parameters.map_or(verdict.is_err(), |it| it.require_verified_backend_tls == Some(true)) {
        cx.emit::<VerifyingGateways>(id.key.clone(), ());
    }
}
