//! Reads whole Secrets and ConfigMaps, a few at a time, away from the reconcile loop.

use std::{collections::HashMap, collections::HashSet, sync::Arc, time::Duration};

use tokio::task::{JoinError, JoinSet};
use tracing::warn;

use super::watch::{Error, Reader};
use super::{contents::Want, feed::Feed};
use crate::api::{Object, ObjectId};
use crate::backoff::Backoff;

const CONCURRENCY: usize = 8;

/// The object, or `None` if it has been deleted.
pub type Outcome = Result<Option<Arc<Object>>, Error>;

pub struct Fetcher {
    reader: Reader,
    tasks: JoinSet<(Want, Outcome)>,
    running: HashSet<ObjectId>,
    /// The reads whose last attempt failed, with the delay before their next.
    failing: HashMap<ObjectId, (Backoff, Duration)>,
}

impl Fetcher {
    pub fn new(reader: Reader) -> Self {
        Self { reader, tasks: JoinSet::new(), running: HashSet::new(), failing: HashMap::new() }
    }

    /// Starts the first few reads that are not under way.
    pub fn pursue(&mut self, wants: impl Iterator<Item = Want>) {
        for want in wants.take(CONCURRENCY) {
            if self.running.len() < CONCURRENCY && self.running.insert(want.id.clone()) {
                let delay = self.failing.get(&want.id).map(|(_, delay)| *delay);
                self.tasks.spawn(fetch(self.reader.clone(), want, delay));
            }
        }
        if self.running.is_empty() {
            self.failing.clear();
        }
    }

    /// The next read to end, or `None` if none is under way. Safe to cancel.
    pub async fn next(&mut self) -> Option<Result<(Want, Outcome), JoinError>> {
        let ended = self.tasks.join_next().await?;
        Some(ended.inspect(|(want, outcome)| self.record(&want.id, outcome)))
    }

    fn record(&mut self, id: &ObjectId, outcome: &Outcome) {
        self.running.remove(id);
        let Err(error) = outcome else {
            self.failing.remove(id);
            return;
        };
        let (backoff, delay) = self.failing.entry(id.clone()).or_default();
        *delay = error.retry_delay(backoff);
        warn!(object = %id, %error, "reading failed; retrying in {delay:.1?}");
    }
}

async fn fetch(reader: Reader, want: Want, delay: Option<Duration>) -> (Want, Outcome) {
    if let Some(delay) = delay {
        tokio::time::sleep(delay).await;
    }
    let ObjectId { kind, key } = &want.id;
    let source = Feed { kind: *kind, namespace: Some(key.namespace.clone()) }.source();
    let read =
        reader.get(&source, &key.name, |d| Arc::new(Object::decode(*kind, &d.metadata, d.json)));
    let outcome = read.await;
    (want, outcome)
}
