//! Encodes each Gateway's config apart from the others', so that a slow one holds up only itself.
//!
//! An idle Gateway has no task and no thread. Changes that come while it is busy coalesce.

use std::collections::{HashMap, HashSet};
use std::{sync::Arc, time::Duration};

use anyhow::{Context, Result};
use tokio::sync::{Semaphore, watch};
use tokio::task::{JoinError, JoinSet, spawn_blocking};
use tokio::time::{Instant, timeout};

use super::{Server, encode::Encoder, resource::Config};
use crate::{api::Key, ir};

/// Quick encodings take turns, so that a change to 200 Gateways does not start 200 threads. One
/// that outlasts its turn keeps its thread, and the next starts beside it.
const TURN: Duration = Duration::from_millis(2);
const TURNS_AT_ONCE: usize = 2;

/// One Gateway's latest encoded config, which its streams watch.
#[derive(Default)]
pub struct Encoded {
    /// The config, and when it changed. `None` while we do not know the Gateway, and so must
    /// tell its proxies nothing.
    pub config: Option<(Config, Instant)>,
    /// The serial number of the last change that was queued.
    pub queued: u64,
    /// The serial number of the change that `config` shows.
    pub encoded: u64,
}

/// [`Encoder::update`], or a test's stand-in that blocks.
pub type Encode = Arc<dyn Fn(&mut Encoder, &ir::Proxy) -> Config + Send + Sync>;

struct Change {
    /// `None` if the Gateway has gone.
    proxy: Option<ir::Proxy>,
    serial: u64,
    at: Instant,
}

struct Gateway {
    channel: watch::Sender<Encoded>,
    state: State,
}

enum State {
    Idle(Option<Box<Encoder>>),
    Busy { next: Option<Box<Change>> },
}

/// A Gateway, and its encoder unless it has gone.
pub type Finished = (Key, Option<Box<Encoder>>);

pub struct Encoders {
    server: Server,
    encode: Encode,
    gateways: HashMap<Key, Gateway>,
    running: JoinSet<Result<Finished, JoinError>>,
    turns: Arc<Semaphore>,
    serial: u64,
}

impl Encoders {
    pub fn new(server: Server, encode: Encode) -> Self {
        let (gateways, running) = Default::default();
        let turns = Arc::new(Semaphore::new(TURNS_AT_ONCE));
        Self { server, encode, gateways, running, turns, serial: 0 }
    }

    /// The Gateways that have a change still to encode.
    pub fn busy(&self) -> HashSet<Key> {
        let busy = self.gateways.iter().filter(|(_, it)| matches!(it.state, State::Busy { .. }));
        busy.map(|(key, _)| key.clone()).collect()
    }

    /// Queues a Gateway's new config or, with `None`, its removal.
    pub fn queue(&mut self, key: &Key, proxy: Option<&ir::Proxy>) {
        self.serial += 1;
        let change = Change { proxy: proxy.cloned(), serial: self.serial, at: Instant::now() };
        let new = || Gateway { channel: self.server.channel(key), state: State::Idle(None) };
        let gateway = self.gateways.entry(key.clone()).or_insert_with(new);
        // Only a stream that is starting looks at this, so nobody is woken.
        gateway.channel.send_if_modified(|latest| {
            latest.queued = change.serial;
            false
        });
        match std::mem::replace(&mut gateway.state, State::Busy { next: None }) {
            State::Idle(encoder) => self.start(key.clone(), encoder, change),
            State::Busy { .. } => gateway.state = State::Busy { next: Some(change.into()) },
        }
    }

    /// Waits for an encoding to end, and says whose it was. Safe to cancel.
    pub async fn next_finished(&mut self) -> Result<Key> {
        let Some(ended) = self.running.join_next().await else {
            return std::future::pending().await;
        };
        let (key, encoder) = ended.flatten().context("encoding a Gateway's config")?;
        let gateway = self.gateways.get_mut(&key).context("a busy Gateway was forgotten")?;
        match std::mem::replace(&mut gateway.state, State::Busy { next: None }) {
            State::Busy { next: Some(change) } => self.start(key.clone(), encoder, *change),
            _ if encoder.is_some() => gateway.state = State::Idle(encoder),
            _ => {
                self.gateways.remove(&key);
                self.server.drop_unused_channel(&key);
            }
        }
        Ok(key)
    }

    fn start(&mut self, key: Key, encoder: Option<Box<Encoder>>, change: Change) {
        let (channel, options) = (self.server.channel(&key), self.server.0.options.clone());
        let (encode, turns) = (self.encode.clone(), self.turns.clone());
        let work = move || {
            let (encoder, config) = (change.proxy)
                .map(|proxy| {
                    let mut encoder = encoder.unwrap_or_else(|| Encoder::new(options).into());
                    let config = encode(&mut encoder, &proxy);
                    (encoder, (config, change.at))
                })
                .unzip();
            channel.send_modify(|latest| (latest.config, latest.encoded) = (config, change.serial));
            (key, encoder)
        };
        self.running.spawn(async move {
            let turn = turns.acquire().await;
            let mut work = spawn_blocking(work);
            if let Ok(finished) = timeout(TURN, &mut work).await {
                return finished;
            }
            drop(turn);
            work.await
        });
    }
}
