//! Which Ingresses are ours.

use std::sync::Arc;

use crate::CONTROLLER_NAME;
use crate::api::ingress::{Ingress, IngressClass};
use crate::api::ingress_options::IngressSettings;
use crate::api::{Key, Kind, Object, ObjectId};
use crate::gatewayapi::engine::{Cx, tables};
use crate::gatewayapi::resolve::seniority::Seniority;

tables! {
    /// The IngressClasses that are marked as the default.
    DefaultClasses: () => Seniority;
}

pub fn index(cx: &Cx, id: &ObjectId, object: &Arc<Object>) {
    if object.spec().is_ok_and(IngressClass::is_default) {
        cx.emit::<DefaultClasses>((), Seniority::of(id, object));
    }
}

pub fn is_ours(cx: &Cx, settings: &IngressSettings, ingress: &Ingress) -> bool {
    let is_served = |name: &str| {
        let id = ObjectId { kind: Kind::IngressClass, key: Key::cluster_scoped(name) };
        let class = || cx.object(&id)?.spec::<IngressClass>().ok();
        settings.classes.contains(name)
            || class().is_some_and(|class| class.spec.controller == CONTROLLER_NAME)
    };
    match ingress.class() {
        Some(name) => is_served(name),
        None if settings.without_class => true,
        // Of several defaults, Kubernetes gives new Ingresses the youngest.
        None => (cx.all::<DefaultClasses, _>(&(), |class| class).last())
            .is_some_and(|class| is_served(&class.id.key.name)),
    }
}
