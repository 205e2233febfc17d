//! The watches on pods, which run only in the namespaces where something selects pods.

use std::collections::BTreeMap;

use futures::StreamExt;
use futures::stream::{AbortHandle, BoxStream, SelectAll, abortable};

use super::cache::Cache;
use super::feed::{Feed, Record};
use super::watch::{Event, Reader, watch};

pub struct PodWatches {
    reader: Reader,
    events: SelectAll<BoxStream<'static, (Feed, Event<Record>)>>,
    running: BTreeMap<Feed, AbortHandle>,
}

impl PodWatches {
    pub fn new(reader: Reader) -> Self {
        Self { reader, events: SelectAll::new(), running: BTreeMap::new() }
    }

    /// Runs the watches that the cache needs. One that is stopped gives no further event.
    pub fn follow(&mut self, cache: &mut Cache) {
        for feed in cache.release_pod_feeds() {
            if let Some(handle) = self.running.remove(&feed) {
                handle.abort();
            }
        }
        for feed in cache.pod_feeds() {
            if !self.running.contains_key(feed) {
                self.start(feed.clone());
            }
        }
    }

    /// `None` if no watch runs. Safe to cancel.
    pub async fn next(&mut self) -> Option<(Feed, Event<Record>)> {
        self.events.next().await
    }

    fn start(&mut self, feed: Feed) {
        let (events, handle) = abortable(watch(self.reader.clone(), feed.source(), feed.decoder()));
        self.running.insert(feed.clone(), handle);
        self.events.push(events.map(move |event| (feed.clone(), event)).boxed());
    }
}
