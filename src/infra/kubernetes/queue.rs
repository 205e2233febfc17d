//! When each fleet is next due for a pass.

use std::pin::Pin;

use futures::StreamExt;
use futures::channel::mpsc::{self, UnboundedReceiver, UnboundedSender};
use kube_runtime::scheduler::{ScheduleRequest, Scheduler, scheduler};
use tokio::time::Instant;

use crate::api::Key;

pub struct Queue {
    requests: UnboundedSender<ScheduleRequest<Key>>,
    scheduler: Scheduler<Key, UnboundedReceiver<ScheduleRequest<Key>>>,
}

impl Default for Queue {
    fn default() -> Self {
        let (requests, receiver) = mpsc::unbounded();
        Self { requests, scheduler: scheduler(receiver) }
    }
}

impl Queue {
    /// A key is queued once, for the earliest time that was asked for.
    pub fn add(&self, key: Key, at: Instant) {
        let request = ScheduleRequest { message: key, run_at: at };
        self.requests.unbounded_send(request).expect("the scheduler holds the receiver");
    }

    /// Waits until a key is due, and takes it. Without `may_take` it only merges the requests for
    /// each key, so that they do not pile up. Safe to cancel.
    pub async fn next(&mut self, may_take: bool) -> Option<Key> {
        let mut scheduler = Pin::new(&mut self.scheduler);
        if may_take { scheduler.next().await } else { scheduler.hold().next().await }
    }
}

#[cfg(test)]
#[tokio::test(start_paused = true)]
async fn a_key_that_was_held_back_comes_once() {
    use tokio::time::{Duration, timeout};

    let (mut queue, key) = (Queue::default(), Key::new("default", "edge"));
    let minute = Duration::from_secs(60);
    for delay in [2 * minute, Duration::ZERO, Duration::ZERO] {
        queue.add(key.clone(), Instant::now() + delay);
        assert!(timeout(minute, queue.next(false)).await.is_err());
    }
    assert_eq!(timeout(minute, queue.next(true)).await, Ok(Some(key)));
    assert!(timeout(5 * minute, queue.next(true)).await.is_err());
}
