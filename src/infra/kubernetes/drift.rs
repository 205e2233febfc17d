//! Whether an object needs writing, when admission may rewrite whatever we apply.

use serde_json::Value;

use super::{api::MANAGER, part::digest};
use crate::{json::items, token_bucket::TokenBucket};

/// Holds the [`fingerprint`] of what we rendered.
pub const RENDERED_ANNOTATION: &str = "gatewright.dev/rendered";

/// A hash of an object without its status and the server's bookkeeping.
pub fn fingerprint(object: &Value) -> String {
    let mut content = object.clone();
    if let Some(fields) = content.as_object_mut() {
        // The items of a list come without their kind.
        fields.retain(|name, _| !["status", "kind", "apiVersion"].contains(&name.as_str()));
    }
    if let Some(fields) = content.get_mut("metadata").and_then(Value::as_object_mut) {
        let bookkeeping = ["managedFields", "resourceVersion", "generation"];
        fields.retain(|name, _| !bookkeeping.contains(&name.as_str()));
    }
    content.sort_all_objects();
    digest(content.to_string().as_bytes())
}

/// Whether applying would undo somebody's edit, given the result of a dry run.
///
/// That the dry run differs proves nothing: a webhook may stamp each write. But whoever edits or
/// removes a field takes it from our manager, while admission, which runs later, takes nothing.
pub fn has_drifted(rendered: &Value, live: &Value, dry_run: &Value) -> bool {
    fingerprint(live) != fingerprint(dry_run)
        && (our_fields(live) != our_fields(dry_run) || would_restore(rendered, live, dry_run))
}

/// Whether `live` lacks some value that we render and that `admitted` has.
pub fn would_restore(rendered: &Value, live: &Value, admitted: &Value) -> bool {
    match rendered {
        Value::Object(fields) => {
            fields.iter().any(|(name, field)| would_restore(field, &live[name], &admitted[name]))
        }
        Value::Array(items) => {
            items.iter().enumerate().any(|(i, item)| would_restore(item, &live[i], &admitted[i]))
        }
        value => admitted == value && live != value,
    }
}

pub fn our_fields(object: &Value) -> &Value {
    let ours = |entry: &&Value| entry["manager"] == MANAGER && entry["operation"] == "Apply";
    managers(object).find(ours).map_or(&Value::Null, |entry| &entry["fieldsV1"])
}

/// The other manager that wrote to the object last.
pub fn rival(object: &Value) -> Option<&str> {
    managers(object)
        .filter(|entry| entry["manager"] != MANAGER && entry["subresource"] != "status")
        .max_by_key(|entry| entry["time"].as_str())
        .and_then(|entry| entry["manager"].as_str())
}

fn managers(object: &Value) -> impl Iterator<Item = &Value> {
    items(&object["metadata"]["managedFields"]).iter()
}

/// How often one object may be repaired: five times at once, then once a minute.
pub type RepairBucket = TokenBucket<5, 60>;

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use serde_json::json;

    use super::*;

    fn object(spec: &str, owned: &[&str]) -> Value {
        let fields = Value::from_iter(owned.iter().map(|name| (format!("f:{name}"), json!({}))));
        json!({
            "metadata": { "managedFields": [
                { "manager": MANAGER, "operation": "Apply", "fieldsV1": { "f:spec": fields } },
            ]},
            "spec": serde_yaml::from_str::<Value>(spec).unwrap(),
        })
    }

    fn drifted(live: &str, still_owned: &[&str], dry_run: &str) -> bool {
        let rendered = json!({ "spec": { "cpu": 1 } });
        has_drifted(&rendered, &object(live, still_owned), &object(dry_run, &["cpu"]))
    }

    #[test]
    fn what_admission_rewrites_or_stamps_is_not_drift() {
        assert!(!drifted("{cpu: 2, extra: 1}", &["cpu"], "{cpu: 2, extra: 1}"));
        assert!(!drifted("{cpu: 1, stamp: 1}", &["cpu"], "{cpu: 1, stamp: 2}"));
        assert!(!drifted("{cpu: 1001}", &["cpu"], "{cpu: 1002}"));
    }

    #[test]
    fn an_edit_is_drift_even_of_a_field_that_admission_rewrites() {
        assert!(drifted("{cpu: 9}", &[], "{cpu: 1}"));
        assert!(drifted("{cpu: 9}", &[], "{cpu: 2}"));
        assert!(drifted("{}", &[], "{cpu: 2}"));
    }

    #[test]
    fn an_edit_that_changed_nothing_is_not_drift() {
        assert!(!drifted("{cpu: 1}", &[], "{cpu: 1}"));
    }

    #[test]
    fn a_rewrite_that_admission_no_longer_makes_is_drift() {
        assert!(drifted("{cpu: 2}", &["cpu"], "{cpu: 1}"));
    }

    #[tokio::test(start_paused = true)]
    async fn the_bucket_allows_five_repairs_and_then_one_a_minute() {
        let (mut bucket, minute) = (RepairBucket::default(), Duration::from_secs(60));
        for _ in 0..5 {
            assert_eq!(bucket.wait_for(1), None);
            bucket.spend();
        }
        assert_eq!(bucket.wait_for(1), Some(minute));
        tokio::time::advance(minute).await;
        assert_eq!([bucket.wait_for(1), bucket.wait_for(2)], [None, Some(minute)]);
    }
}
