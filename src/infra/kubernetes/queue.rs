//! When each fleet is next due for a pass.

use std::collections::{BTreeSet, HashMap};

use tokio::time::Instant;

use crate::api::Key;

#[derive(Default)]
pub struct Queue {
    due: HashMap<Key, Instant>,
    order: BTreeSet<(Instant, Key)>,
}

impl Queue {
    /// A key is queued once, for the earliest time that was asked for.
    pub fn add(&mut self, key: Key, at: Instant) {
        if let Some(&queued) = self.due.get(&key) {
            if queued <= at {
                return;
            }
            self.order.remove(&(queued, key.clone()));
        }
        self.due.insert(key.clone(), at);
        self.order.insert((at, key));
    }

    /// Waits until a key is due, and takes it. Safe to cancel.
    pub async fn next(&mut self) -> Key {
        let Some((at, key)) = self.order.first().cloned() else {
            return std::future::pending().await;
        };
        if at > Instant::now() {
            tokio::time::sleep_until(at).await;
        }
        self.order.pop_first();
        self.due.remove(&key);
        key
    }
}
