//! Which names the specs in the cluster may refer to, so that only those Secrets are read.

use std::collections::{BTreeSet, HashMap, hash_map::Entry};
use std::sync::Arc;

use serde_json::value::RawValue;

use crate::api::{Key, ObjectId, references};

pub fn find(spec: &RawValue, own_namespace: &Arc<str>) -> Box<[Key]> {
    let keys = references::possible(spec, own_namespace).into_iter().map(|it| it.key);
    BTreeSet::from_iter(keys).into_iter().collect()
}

/// Who mentions what.
#[derive(Default)]
pub struct Mentions {
    by_object: HashMap<ObjectId, Box<[Key]>>,
    counts: HashMap<Key, usize>,
}

impl Mentions {
    pub fn contains(&self, key: &Key) -> bool {
        self.counts.contains_key(key)
    }

    /// Replaces an object's mentions. Returns the keys that got their first or lost their last.
    pub fn set(&mut self, id: &ObjectId, keys: Box<[Key]>) -> Vec<Key> {
        let mut flipped = Vec::new();
        for key in &keys {
            let count = self.counts.entry(key.clone()).or_default();
            *count += 1;
            if *count == 1 {
                flipped.push(key.clone());
            }
        }
        let old = match keys.is_empty() {
            true => self.by_object.remove(id),
            false => self.by_object.insert(id.clone(), keys),
        };
        for key in old.unwrap_or_default() {
            if let Entry::Occupied(mut count) = self.counts.entry(key) {
                *count.get_mut() -= 1;
                if *count.get() == 0 {
                    flipped.push(count.remove_entry().0);
                }
            }
        }
        flipped
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{json, value::to_raw_value};

    use super::*;
    use crate::api::Kind;

    #[test]
    fn every_named_object_is_a_mention_in_its_namespace_or_ours() {
        let spec = json!({
            "listeners": [{ "tls": { "certificateRefs": [{ "name": "a" }, { "name": "a" }] } }],
            "future": { "ref": { "name": "b", "namespace": "other" } },
            "name": { "name": 7, "namespace": "other" },
        });
        let found = find(&to_raw_value(&spec).unwrap(), &"own".into());
        assert_eq!(*found, [Key::new("other", "b"), Key::new("own", "a")]);
    }

    #[test]
    fn a_very_deep_field_does_not_hide_its_neighbours() {
        let deep = "[".repeat(5000) + &"]".repeat(5000);
        let spec = RawValue::from_string(format!(r#"{{"a":{deep},"b":{{"name":"x"}}}}"#)).unwrap();
        assert_eq!(*find(&spec, &"own".into()), [Key::new("own", "x")]);
    }

    #[test]
    fn a_key_stays_mentioned_until_its_last_mention_goes() {
        let gateway = |name| ObjectId { kind: Kind::Gateway, key: Key::new("ns", name) };
        let key = [Key::new("ns", "cert")];
        let mut mentions = Mentions::default();
        assert_eq!(mentions.set(&gateway("a"), key.clone().into()), key);
        assert_eq!(mentions.set(&gateway("a"), key.clone().into()), []);
        assert_eq!(mentions.set(&gateway("b"), key.clone().into()), []);
        assert_eq!(mentions.set(&gateway("a"), Box::default()), []);
        assert_eq!(mentions.set(&gateway("b"), Box::default()), key);
        assert!(!mentions.contains(&key[0]));
    }
}
