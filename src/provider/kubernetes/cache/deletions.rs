//! Which of the namespaces that are watched one by one have been deleted.
//!
//! Deleting a namespace deletes our Role in it, so every read there answers 403 from then on. A 403
//! alone shows nothing: it counts as "empty" only where the watch on Namespaces shows a deletion.

use std::collections::BTreeMap;
use std::sync::Arc;

use tracing::{info, warn};

use crate::provider::kubernetes::feed::Feed;

#[derive(Default)]
pub struct Deletions(BTreeMap<Arc<str>, Namespace>);

#[derive(Default)]
struct Namespace {
    /// While it exists and is not terminating.
    uid: Option<Arc<str>>,
    /// It stays set when the name is used again, until we may read there: the Role does not come
    /// back with the namespace.
    was_deleted: bool,
}

impl Deletions {
    pub fn new<'a>(feeds: impl IntoIterator<Item = &'a Feed>) -> Self {
        let names = feeds.into_iter().filter_map(|feed| feed.namespace.clone());
        Self(names.map(|name| (name, Namespace::default())).collect())
    }

    /// Takes in what the watch on Namespaces shows: the UID of each that is not terminating.
    pub fn review(&mut self, live_uid: impl Fn(&Arc<str>) -> Option<Arc<str>>) {
        for (name, namespace) in &mut self.0 {
            let uid = live_uid(name);
            let is_replaced = namespace.uid.is_some() && namespace.uid != uid;
            if (uid.is_none() || is_replaced) && !namespace.was_deleted {
                warn!(namespace = %name, "a watched namespace is gone; carrying on without it");
                namespace.was_deleted = true;
            }
            namespace.uid = uid;
        }
    }

    /// Takes note that `feed` could be read just now.
    pub fn note_access(&mut self, feed: &Feed) {
        // A kind whose CRD is missing lists as empty with no right to read it.
        if let Some(name) = feed.namespace.as_ref().filter(|_| !feed.kind.is_custom())
            && let Some(namespace) = self.0.get_mut(name).filter(|it| it.uid.is_some())
            && std::mem::take(&mut namespace.was_deleted)
        {
            info!(namespace = %name, "a watched namespace is back");
        }
    }

    pub fn covers(&self, feed: &Feed) -> bool {
        feed.namespace.as_ref().and_then(|name| self.0.get(name)).is_some_and(|it| it.was_deleted)
    }
}
