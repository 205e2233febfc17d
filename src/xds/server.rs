//! The xDS stage: encodes each Gateway's config, and serves it to that Gateway's proxies.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{convert::Infallible, time::Duration};

use anyhow::Result;
use envoy_types::pb::envoy::service::discovery::v3::aggregated_discovery_service_server::AggregatedDiscoveryServiceServer;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::{Notify, watch};
use tokio::time::Instant;
use tower::ServiceExt;

use super::{
    Authenticate, Options, ads::Ads, encode::Encoder, metrics::XdsMetrics, resource::Config,
};
use crate::message::{Bus, Doubt, Topic, Update};
use crate::telemetry::{Metrics, ReadinessHold};
use crate::{api::Key, ir};

const KEEPALIVE_INTERVAL: Duration = Duration::from_secs(5);
/// Envoy answers pings on the thread that applies config, which a huge one keeps busy.
const KEEPALIVE_TIMEOUT: Duration = Duration::from_secs(20);
/// A reconnecting delta client lists every resource that it holds.
const MAX_REQUEST_BYTES: usize = 64 << 20;
const MAX_STREAMS_PER_CONNECTION: u32 = 8;

#[derive(Clone)]
pub struct Server(pub(super) Arc<Shared>);

pub(super) struct Shared {
    pub bus: Bus,
    pub options: Options,
    pub metrics: XdsMetrics,
    /// About what is in `feeds`.
    pub doubts: Topic<Doubt, ()>,
    /// A channel per Gateway, so that a change wakes only its own proxies' streams.
    feeds: Mutex<HashMap<Key, watch::Sender<Feed>>>,
}

/// `None` while we do not know the Gateway, and so must tell its proxies nothing.
pub(super) type Feed = Option<(Config, Instant)>;

impl Server {
    pub fn new(bus: Bus, options: Options, metrics: &Metrics) -> Self {
        let metrics = XdsMetrics::new(metrics);
        let (doubts, feeds) = Default::default();
        Self(Arc::new(Shared { bus, options, metrics, doubts, feeds }))
    }

    /// Encodes the IR as it changes. Releases `ready` once there is something to serve.
    pub async fn run(self, ready: ReadinessHold) -> Result<()> {
        let mut gateways = self.0.bus.gateways.subscribe();
        let mut doubts = self.0.bus.gateway_doubts.subscribe();
        let mut encoders = HashMap::new();
        let mut ready = Some(ready);
        loop {
            let update = tokio::select! {
                biased;
                _ = doubts.next() => gateways.try_next(),
                update = gateways.next() => Some(update),
            };
            if let Some(update) = &update {
                self.encode(update, &mut encoders);
            }
            self.0.doubts.publish(doubts.seen().clone());
            ready.take_if(|_| update.is_some()).into_iter().for_each(ReadinessHold::release);
        }
    }

    fn encode(
        &self,
        update: &Update<Key, ir::Plan<ir::Proxy>>,
        encoders: &mut HashMap<Key, Encoder>,
    ) {
        let changed = Instant::now();
        tokio::task::block_in_place(|| {
            for change in update.changes() {
                self.apply(change.key, change.new, encoders, changed);
            }
        });
        if update.changes().any(|change| secrets(change.old) != secrets(change.new)) {
            let all = update.new.values().filter_map(|plan| secrets(Some(plan))).flatten();
            self.0.metrics.set_certificates(all.filter_map(|(name, secret)| match &**secret {
                ir::Secret::KeyPair(pair) => Some((&**name, pair.not_after())),
                _ => None,
            }));
        }
    }

    fn apply(
        &self,
        gateway: &Key,
        plan: Option<&ir::Plan<ir::Proxy>>,
        encoders: &mut HashMap<Key, Encoder>,
        changed: Instant,
    ) {
        match plan {
            Some(ir::Plan::Run(proxy)) => {
                let new = || Encoder::new(self.0.options.clone());
                let config = encoders.entry(gateway.clone()).or_insert_with(new).update(proxy);
                let feed = self.feeds().entry(gateway.clone()).or_default().clone();
                feed.send_replace(Some((config.clone(), changed)));
            }
            Some(ir::Plan::Hold) => {}
            None => {
                encoders.remove(gateway);
                self.feeds().get(gateway).inspect(|feed| _ = feed.send_replace(None));
                self.drop_unused_feed(gateway);
            }
        }
    }

    fn feeds(&self) -> MutexGuard<'_, HashMap<Key, watch::Sender<Feed>>> {
        self.0.feeds.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn subscribe(&self, gateway: &Key) -> watch::Receiver<Feed> {
        self.feeds().entry(gateway.clone()).or_default().subscribe()
    }

    pub(super) fn drop_unused_feed(&self, gateway: &Key) {
        let mut feeds = self.feeds();
        let is_unused = |feed: &watch::Sender<Feed>| {
            feed.is_closed() && feed.sender_count() == 1 && feed.borrow().is_none()
        };
        if feeds.get(gateway).is_some_and(is_unused) {
            feeds.remove(gateway);
        }
    }

    /// Serves ADS on one connection until it closes or falls silent.
    pub async fn serve_connection(
        &self,
        connection: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
        authenticator: impl Authenticate,
    ) -> Result<()> {
        let (authenticator, hang_up) = (Arc::new(authenticator), Arc::new(Notify::new()));
        let dispatch = |request: http::Request<hyper::body::Incoming>| {
            let (server, authenticator) = (self.clone(), authenticator.clone());
            let hang_up = hang_up.clone();
            async move {
                match authenticator.authenticate(request.headers()).await {
                    Ok(credential) => {
                        let ads = AggregatedDiscoveryServiceServer::new(Ads {
                            server,
                            credential,
                            hang_up,
                        });
                        ads.max_decoding_message_size(MAX_REQUEST_BYTES).oneshot(request).await
                    }
                    Err(status) => Ok::<_, Infallible>(status.into_http()),
                }
            }
        };
        let mut http = hyper::server::conn::http2::Builder::new(TokioExecutor::new());
        http.timer(TokioTimer::new())
            .keep_alive_interval(KEEPALIVE_INTERVAL)
            .keep_alive_timeout(KEEPALIVE_TIMEOUT)
            .max_concurrent_streams(MAX_STREAMS_PER_CONNECTION);
        let service = hyper::service::service_fn(dispatch);
        let mut serving = std::pin::pin!(http.serve_connection(TokioIo::new(connection), service));
        tokio::select! {
            ended = &mut serving => return Ok(ended?),
            () = hang_up.notified() => serving.as_mut().graceful_shutdown(),
        }
        Ok(serving.await?)
    }
}

fn secrets(plan: Option<&ir::Plan<ir::Proxy>>) -> Option<&imbl::OrdMap<ir::Name, Arc<ir::Secret>>> {
    match plan? {
        ir::Plan::Run(proxy) => Some(&proxy.secrets),
        ir::Plan::Hold => None,
    }
}
