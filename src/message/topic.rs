//! A watchable, keyed, latest-value topic.

use imbl::OrdMap;
use tokio::sync::watch;

use crate::ordmap::{Change, changes, set_if_changed};

/// Publishing never waits, and a slow subscriber skips straight to the latest value.
/// Until the first publication the topic has no value, which is not the same as an empty one.
pub struct Topic<K, V>(watch::Sender<Option<OrdMap<K, V>>>);

impl<K, V> Default for Topic<K, V> {
    fn default() -> Self {
        Self(watch::Sender::new(None))
    }
}

impl<K, V> Clone for Topic<K, V> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<K: Ord + Clone, V: Clone + PartialEq> Topic<K, V> {
    /// Replaces the whole value at once.
    pub fn publish(&self, value: OrdMap<K, V>) {
        self.0.send_if_modified(|current| {
            let changed = current.as_ref().is_none_or(|old| changes(old, &value).next().is_some());
            *current = Some(value);
            changed
        });
    }

    /// Sets or, with `None`, removes one entry.
    pub fn set(&self, key: K, value: Option<V>) {
        self.0.send_if_modified(|current| {
            let is_first = current.is_none();
            set_if_changed(current.get_or_insert_default(), &key, value.as_ref()) || is_first
        });
    }

    pub fn latest(&self) -> Option<OrdMap<K, V>> {
        self.0.borrow().clone()
    }

    pub fn subscribe(&self) -> Subscription<K, V> {
        let mut receiver = self.0.subscribe();
        receiver.mark_changed();
        Subscription { receiver, seen: OrdMap::new(), _open: self.clone() }
    }
}

pub struct Subscription<K, V> {
    receiver: watch::Receiver<Option<OrdMap<K, V>>>,
    seen: OrdMap<K, V>,
    _open: Topic<K, V>,
}

impl<K: Ord + Clone, V: Clone + PartialEq> Subscription<K, V> {
    /// Waits for a value that this subscriber has not seen. Safe to cancel.
    pub async fn next(&mut self) -> Update<K, V> {
        loop {
            // It cannot fail: `_open` keeps the channel open.
            let _ = self.receiver.changed().await;
            if let Some(update) = self.take() {
                return update;
            }
        }
    }

    /// Takes a value that this subscriber has not seen, if there is one now.
    pub fn try_next(&mut self) -> Option<Update<K, V>> {
        if !self.receiver.has_changed().unwrap_or_default() {
            return None;
        }
        self.take()
    }

    fn take(&mut self) -> Option<Update<K, V>> {
        let new = self.receiver.borrow_and_update().clone()?;
        Some(Update { old: std::mem::replace(&mut self.seen, new.clone()), new })
    }

    /// The value of the last update; empty before the first.
    pub fn seen(&self) -> &OrdMap<K, V> {
        &self.seen
    }
}

pub struct Update<K, V> {
    pub old: OrdMap<K, V>,
    pub new: OrdMap<K, V>,
}

impl<K: Ord, V: PartialEq> Update<K, V> {
    pub fn changes(&self) -> impl Iterator<Item = Change<'_, K, V>> {
        changes(&self.old, &self.new)
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    #[test]
    fn no_value_is_not_an_empty_value() {
        let topic = Topic::<u8, u8>::default();
        let mut subscription = topic.subscribe();
        assert!(subscription.next().now_or_never().is_none());
        topic.publish(OrdMap::new());
        assert!(subscription.next().now_or_never().unwrap().new.is_empty());
    }

    #[test]
    fn a_slow_subscriber_gets_only_the_net_change() {
        let topic = Topic::default();
        let mut subscription = topic.subscribe();
        topic.set("a", Some(1));
        topic.set("b", Some(1));
        topic.set("a", Some(2));
        topic.set("b", None);
        let update = subscription.next().now_or_never().unwrap();
        let expected = Change { key: &"a", old: None, new: Some(&2) };
        assert_eq!(update.changes().collect::<Vec<_>>(), [expected]);
    }

    #[test]
    fn an_equal_value_wakes_nobody() {
        let topic = Topic::default();
        let mut subscription = topic.subscribe();
        topic.set("a", Some(1));
        subscription.next().now_or_never().unwrap();
        topic.set("a", Some(1));
        topic.publish(OrdMap::unit("a", 1));
        assert!(subscription.next().now_or_never().is_none());
    }
}
