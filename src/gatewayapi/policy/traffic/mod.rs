//! TrafficPolicy: what happens to the requests of a route.

mod apply;
mod budget;
mod settings;

use std::sync::Arc;

pub use super::protection::sets;
pub use apply::Scope;

use self::settings::Shape;
use super::protection::{self, Outline};
use crate::api::{Object, ObjectId, policy::traffic::TrafficPolicy};
use crate::gatewayapi::engine::{Cx, tables};
use crate::gatewayapi::fault::Fault;

tables! {
    /// A policy that is not here closes its targets: it may have been meant to protect them.
    Compiled: ObjectId => Policy;
}

#[derive(Default, PartialEq)]
pub struct Policy {
    shape: Shape,
    protection: Option<Outline>,
    opts_out: bool,
}

pub fn translate(cx: &Cx, id: &ObjectId, object: &Arc<Object>) {
    let spec = super::decoded::<TrafficPolicy>(object);
    let compile = |spec: &TrafficPolicy| {
        let opts_out = spec.opt_out_of_inherited_protection == Some(true);
        Ok(Policy {
            shape: settings::compile(id, spec)?,
            protection: protection::compile(cx, id, spec)?,
            opts_out,
        })
    };
    let fault: Option<Fault> = match spec.clone().and_then(compile) {
        Ok(policy) => {
            cx.emit::<Compiled>(id.clone(), policy);
            None
        }
        Err(fault) => {
            if spec.is_ok_and(|spec| !protection::is_asked_for(spec)) {
                cx.emit::<Compiled>(id.clone(), Policy::default());
            }
            Some(fault)
        }
    };
    super::attach_own(cx, id, object, fault, None);
}
