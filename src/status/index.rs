//! The two collections that keep the cost of a change in step with the change.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};
use std::sync::Arc;

use tokio::time::Instant;

use crate::api::ObjectId;

/// The objects that depend on each key.
pub struct Index<K>(BTreeSet<(K, Option<Arc<ObjectId>>)>);

impl<K> Default for Index<K> {
    fn default() -> Self {
        Self(BTreeSet::new())
    }
}

impl<K: Ord + Clone> Index<K> {
    pub fn set(&mut self, key: &K, id: &Arc<ObjectId>, present: bool) {
        let pair = (key.clone(), Some(id.clone()));
        if present {
            self.0.insert(pair);
        } else {
            self.0.remove(&pair);
        }
    }

    pub fn get<'a>(&'a self, key: &'a K) -> impl Iterator<Item = &'a ObjectId> {
        let pairs = self.0.range((key.clone(), None)..).take_while(move |(found, _)| found == key);
        pairs.filter_map(|(_, id)| id.as_deref())
    }
}

/// The objects to look at, each once however often it was added, in the order they came due.
#[derive(Default)]
pub struct Queue {
    order: VecDeque<ObjectId>,
    due: HashSet<ObjectId>,
    alarms: BTreeSet<(Instant, ObjectId)>,
    alarm_of: HashMap<ObjectId, Instant>,
}

impl Queue {
    pub fn add<'a>(&mut self, ids: impl IntoIterator<Item = &'a ObjectId>) {
        for id in ids {
            if self.due.insert(id.clone()) {
                self.order.push_back(id.clone());
            }
        }
    }

    /// Adds it by `time` at the latest, unless it is popped before that.
    pub fn add_at(&mut self, id: &ObjectId, time: Instant) {
        if self.alarm_of.get(id).is_none_or(|earlier| time < *earlier) {
            self.cancel_alarm(id);
            self.alarm_of.insert(id.clone(), time);
            self.alarms.insert((time, id.clone()));
        }
    }

    pub fn pop(&mut self) -> Option<ObjectId> {
        let Some(id) = self.order.pop_front() else {
            // Every object is due at the start, and few after that.
            self.order.shrink_to(64);
            self.due.shrink_to(64);
            return None;
        };
        self.due.remove(&id);
        self.cancel_alarm(&id);
        Some(id)
    }

    pub fn depth(&self) -> usize {
        self.order.len()
    }

    /// Waits for the next alarm, and adds all that are due by then. Safe to cancel.
    pub async fn ring(&mut self) {
        let Some((first, _)) = self.alarms.first() else { return std::future::pending().await };
        tokio::time::sleep_until(*first).await;
        let now = Instant::now();
        while let Some((_, id)) = self.alarms.first().filter(|(time, _)| *time <= now).cloned() {
            self.cancel_alarm(&id);
            self.add([&id]);
        }
    }

    fn cancel_alarm(&mut self, id: &ObjectId) {
        if let Some(time) = self.alarm_of.remove(id) {
            self.alarms.remove(&(time, id.clone()));
        }
    }
}
