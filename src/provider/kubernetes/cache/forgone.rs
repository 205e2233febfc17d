//! Doing without a kind that RBAC rules from an earlier release do not let us read.

use std::sync::Arc;

use tracing::warn;

use super::Cache;
use crate::api::{Kind, Unavailable};
use crate::provider::kubernetes::feed::Feed;

impl Cache {
    /// Whether a 403 can be taken for a missing rule, at no loss. An API server that has just
    /// started refuses every read, so it must have let us read something else.
    pub(super) fn can_forgo(&self, feed: &Feed) -> bool {
        let mut held = self.objects.range(feed.first_id()..).map(|(id, _)| id);
        feed.kind.is_dispensable()
            && !self.stale.contains(&Feed { kind: Kind::Namespace, namespace: None })
            && !held.next().is_some_and(|id| feed.covers(id) && Unavailable::of(id).is_none())
    }

    /// No snapshot waits for the feed until it has been listed.
    pub(super) fn forgo(&mut self, feed: &Feed) {
        warn!(resource = %feed.source(), "reading is forbidden; carrying on without it");
        self.replace(feed, Vec::new());
        self.stale.remove(feed);
        self.forgone.insert(feed.clone());
        self.add_note(feed, Unavailable::Forbidden);
    }

    /// The feed's next list removes it.
    pub(super) fn add_note(&mut self, feed: &Feed, why: Unavailable) {
        let id = why.id(feed.kind, feed.namespace.as_deref().unwrap_or_default());
        self.set_object(&id, Some(Arc::new(Unavailable::note(feed.kind))));
    }
}
