//! What differs between two versions of a persistent map, at the cost of the difference.

use imbl::{OrdMap, ordmap::DiffItem};

#[derive(Debug, PartialEq, Eq)]
pub struct Change<'a, K, V> {
    pub key: &'a K,
    pub old: Option<&'a V>,
    pub new: Option<&'a V>,
}

/// The entries that differ. It skips whatever the maps share, so it costs what changed.
pub fn changes<'a, K: Ord, V: PartialEq>(
    old: &'a OrdMap<K, V>,
    new: &'a OrdMap<K, V>,
) -> impl Iterator<Item = Change<'a, K, V>> {
    old.diff(new).map(|item| match item {
        DiffItem::Add(key, new) => Change { key, old: None, new: Some(new) },
        DiffItem::Remove(key, old) => Change { key, old: Some(old), new: None },
        DiffItem::Update { old: (key, old), new: (_, new) } => {
            Change { key, old: Some(old), new: Some(new) }
        }
    })
}

/// Sets or removes an entry, and says whether that changed it. An equal entry is left alone, so
/// that the map goes on sharing it with its older versions.
pub fn set_if_changed<K: Ord + Clone, V: Clone + PartialEq>(
    map: &mut OrdMap<K, V>,
    key: &K,
    value: Option<&V>,
) -> bool {
    if map.get(key) == value {
        return false;
    }
    match value {
        Some(value) => map.insert(key.clone(), value.clone()),
        None => map.remove(key),
    };
    true
}
