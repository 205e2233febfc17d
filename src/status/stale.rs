//! What to take back from an object that no longer has a verdict.

use serde_json::Value;

use super::conditions::{self, ACCEPTED, PROGRAMMED, find};
use super::fleet::PENDING;
use super::render::{ANCESTORS, PARENTS, SERVING_MESSAGE, is_ours, set_list};
use crate::CONTROLLER_NAME;
use crate::api::gateway::{Gateway, ListenerSet};
use crate::api::{Key, Kind, ObjectId, Snapshot};
use crate::json::items;

/// A quick test of a status as JSON, which spares parsing those of other controllers.
pub fn may_be_ours(status: &str) -> bool {
    status.contains(CONTROLLER_NAME) || status.contains(SERVING_MESSAGE)
}

pub fn retract(
    id: &ObjectId,
    generation: i64,
    current: &Value,
    snapshot: Option<&Snapshot>,
) -> Value {
    let mut status = current.clone();
    for list in [PARENTS, ANCESTORS] {
        if let Some(entries) = status.get_mut(list.field).and_then(Value::as_array_mut) {
            entries.retain(|entry| !is_ours(entry));
        }
    }
    let shown = items(&current["conditions"]);
    let says_we_serve = find(shown, PROGRAMMED).is_some_and(|it| it["message"] == SERVING_MESSAGE);
    if says_we_serve && snapshot.is_some_and(|snapshot| has_no_controller(id, snapshot)) {
        let unknown = [ACCEPTED, PROGRAMMED]
            .map(|r#type| conditions::unknown(r#type, PENDING, "Waiting for controller"));
        status["conditions"] =
            conditions::merge(shown, unknown.into(), generation, Some(&conditions::now()));
        set_list(&mut status, "addresses", Vec::new());
        set_list(&mut status, "listeners", Vec::new());
    }
    status
}

/// Whether a Gateway or ListenerSet leads to no class, so that nobody else will correct it.
fn has_no_controller(id: &ObjectId, snapshot: &Snapshot) -> bool {
    let Some(object) = snapshot.get(id) else { return false };
    if let Some(gateway) = object.addressing::<Gateway>() {
        let key = Key::cluster_scoped(&*gateway.gateway_class_name);
        return !snapshot.contains_key(&ObjectId { kind: Kind::GatewayClass, key });
    }
    object.addressing::<ListenerSet>().is_some_and(|set| {
        let namespace = set.parent_ref.namespace.as_deref().unwrap_or(&id.key.namespace);
        let key = Key::new(namespace, &*set.parent_ref.name);
        let parent = ObjectId { kind: Kind::Gateway, key };
        !snapshot.contains_key(&parent) || has_no_controller(&parent, snapshot)
    })
}
