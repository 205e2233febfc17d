//! The objects of all files → one snapshot.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::{Value, json};

use super::Options;
use super::manifest::{Manifest, admit};
use super::problem::{Origin, Problem};
use crate::CONTROLLER_NAME;
use crate::api::ingress_options::{IngressSettings, OWN_CLASS};
use crate::api::{Key, Kind, Metadata, Object, ObjectId, Snapshot, gateway::Gateway};

pub const ASSUMED_CLASS: &str = "gatewright";

#[derive(Debug)]
pub struct Manifests {
    pub snapshot: Snapshot,
    /// Where each object starts. One that was assumed has no entry.
    pub origins: BTreeMap<ObjectId, Origin>,
    /// Objects that have a value of the wrong type, or that replace an earlier one.
    pub warnings: Vec<Problem>,
}

/// The snapshot shares with `previous` whatever has not changed.
pub fn assemble<'a>(
    files: impl IntoIterator<Item = &'a [Manifest]>,
    options: &Options,
    previous: &Snapshot,
) -> Manifests {
    let (mut objects, mut origins, mut warnings) = (BTreeMap::new(), BTreeMap::new(), Vec::new());
    for Manifest { id, object, origin, bad_value } in files.into_iter().flatten() {
        objects.insert(id.clone(), object.clone());
        warnings.extend(bad_value.clone());
        if let Some(earlier) = origins.insert(id.clone(), origin.clone()) {
            let message = format!("{id}: replaces the one at {earlier}");
            warnings.push(Problem { origin: origin.clone(), message });
        }
    }
    for (id, object) in options.ingress.iter().flat_map(ingress_assumptions) {
        objects.entry(id).or_insert(object);
    }
    for (id, object) in assumptions(&objects) {
        objects.entry(id).or_insert(object);
    }

    let mut snapshot = previous.clone();
    for gone in previous.keys().filter(|id| !objects.contains_key(id)) {
        snapshot.remove(gone);
    }
    snapshot.extend(objects.into_iter().filter(|(id, object)| previous.get(id) != Some(object)));
    Manifests { snapshot, origins, warnings }
}

/// What a cluster would already hold, for these objects to be applied to it.
fn assumptions(objects: &BTreeMap<ObjectId, Arc<Object>>) -> Vec<(ObjectId, Arc<Object>)> {
    let namespaces = BTreeSet::from_iter(objects.keys().map(|id| &*id.key.namespace));
    let mut assumed = Vec::from_iter(
        (namespaces.into_iter().filter(|name| !name.is_empty()))
            .map(|name| assume(Kind::Namespace, &Key::cluster_scoped(name), json!({}))),
    );
    let mut gateways = objects.values().filter_map(|object| object.addressing::<Gateway>());
    if gateways.any(|gateway| gateway.gateway_class_name == ASSUMED_CLASS) {
        let class = json!({ "spec": { "controllerName": CONTROLLER_NAME } });
        assumed.push(assume(Kind::GatewayClass, &Key::cluster_scoped(ASSUMED_CLASS), class));
    }
    assumed
}

/// What the chart makes. A Gateway that the operator names must be among the files.
fn ingress_assumptions(settings: &IngressSettings) -> Vec<(ObjectId, Arc<Object>)> {
    let class = json!({ "spec": { "controller": CONTROLLER_NAME } });
    let mut assumed = vec![assume(Kind::IngressClass, &Key::cluster_scoped(OWN_CLASS), class)];
    if settings.gateway == IngressSettings::default().gateway {
        let all = json!({ "namespaces": { "from": "All" } });
        let http = json!({ "name": "http", "protocol": "HTTP", "port": 80, "allowedRoutes": all });
        let spec = json!({ "gatewayClassName": ASSUMED_CLASS, "allowedListeners": all, "listeners": [http] });
        assumed.push(assume(Kind::Gateway, &settings.gateway, json!({ "spec": spec })));
    }
    assumed
}

fn assume(kind: Kind, key: &Key, document: Value) -> (ObjectId, Arc<Object>) {
    let (namespace, name) = (key.namespace.to_string(), key.name.to_string());
    let metadata = Metadata { namespace, name, generation: 1, ..Metadata::default() };
    (metadata.id(kind), admit(kind, &metadata, document))
}
