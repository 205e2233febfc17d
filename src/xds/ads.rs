//! Drives a [`Stream`] from an authenticated gRPC call.

use std::{sync::Arc, time::Duration};

use discovery::aggregated_discovery_service_server::AggregatedDiscoveryService;
use envoy_types::pb::envoy::service::discovery::v3 as discovery;
use tokio::sync::{Notify, mpsc};
use tokio::time::Instant;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Request, Response, Status, Streaming};
use tracing::Instrument;

use super::stream::{Stream, WireRequest};
use super::{Credential, Options, Server, encode::Encoder, resource::Type};
use crate::message::{Doubt, ProxyState, StreamId};

/// How often a stream that is waiting looks at the clock.
const TICK: Duration = Duration::from_millis(250);
/// Envoy forgets its backoff at any response, so a proxy that is turned away would be back at once.
const PAUSE_BEFORE_TURNING_AWAY: Duration = Duration::from_secs(1);

pub(super) struct Ads {
    pub server: Server,
    pub credential: Credential,
    /// Has the connection closed once its calls have ended.
    pub hang_up: Arc<Notify>,
}

type Responses<R> = ReceiverStream<Result<<R as WireRequest>::Response, Status>>;

#[tonic::async_trait]
impl AggregatedDiscoveryService for Ads {
    type StreamAggregatedResourcesStream = Responses<discovery::DiscoveryRequest>;
    type DeltaAggregatedResourcesStream = Responses<discovery::DeltaDiscoveryRequest>;

    async fn stream_aggregated_resources(
        &self,
        call: Request<Streaming<discovery::DiscoveryRequest>>,
    ) -> Result<Response<Self::StreamAggregatedResourcesStream>, Status> {
        Ok(self.start(call.into_inner()))
    }

    async fn delta_aggregated_resources(
        &self,
        call: Request<Streaming<discovery::DeltaDiscoveryRequest>>,
    ) -> Result<Response<Self::DeltaAggregatedResourcesStream>, Status> {
        Ok(self.start(call.into_inner()))
    }
}

impl Ads {
    fn start<R: WireRequest>(&self, requests: Streaming<R>) -> Response<Responses<R>> {
        let (responses, receiver) = mpsc::channel(4);
        let id = StreamId { gateway: self.credential.gateway.clone(), serial: fastrand::u64(..) };
        let span = tracing::info_span!("xds", gateway = %id.gateway, proxy = tracing::field::Empty);
        let (server, hang_up) = (self.server.clone(), self.hang_up.clone());
        let mut session = Session { server, id, hang_up, reported: None };
        let task = async move {
            let ended = tokio::select! {
                ended = session.run(requests, &responses) => ended,
                () = responses.closed() => Ok(()),
            };
            drop(session);
            if let Err(status) = ended {
                tracing::debug!(%status, "the stream failed");
                let _ = responses.send(Err(status)).await;
            }
        };
        tokio::spawn(task.instrument(span));
        Response::new(ReceiverStream::new(receiver))
    }
}

/// One proxy's presence on the bus and in the metrics, for as long as its call lasts.
struct Session {
    server: Server,
    id: StreamId,
    hang_up: Arc<Notify>,
    reported: Option<Arc<ProxyState>>,
}

impl Session {
    async fn run<R: WireRequest>(
        &mut self,
        mut requests: Streaming<R>,
        responses: &mpsc::Sender<Result<R::Response, Status>>,
    ) -> Result<(), Status> {
        let shared = self.server.0.clone();
        let Some(first) = requests.message().await? else { return Ok(()) };
        let name = first.node_id();
        tracing::Span::current().record("proxy", &name);
        // Read before the config, which is then at least as new.
        let doubts = shared.doubts.latest().unwrap_or_default();
        let mut feed = self.server.subscribe(&self.id.gateway);
        let known = feed.wait_for(Option::is_some).await.ok().and_then(|known| known.clone());
        let Some((config, _)) = known else { return Ok(()) };
        let options = Options { zone: first.zone(), ..shared.options.clone() };
        let mut stream = Stream::new(R::PROTOCOL, options, &name, config, Instant::now());
        tracing::info!("proxy connected");

        let mut request = Some(first);
        let mut unacknowledged_since = None;
        loop {
            if let Some(request) = request.take().and_then(R::decode) {
                let is_endpoints = request.kind == Type::Endpoints;
                let doubt = if is_endpoints { Doubt::Endpoints } else { Doubt::Config };
                if doubts.contains_key(&doubt) && stream.would_overwrite(&request) {
                    return Err(self.turn_away().await);
                }
                request.refusal.iter().for_each(|_| shared.metrics.count_nack(request.kind));
                let handled = stream.handle(request, Instant::now());
                handled.map_err(|error| Status::resource_exhausted(error.to_string()))?;
            }
            for response in stream.poll(Instant::now()) {
                shared.metrics.count_sent(response.kind, response.size());
                if responses.send(Ok(response.into())).await.is_err() {
                    return Ok(());
                }
            }
            self.report(Some(stream.state()));
            if let Some(since) = unacknowledged_since.take_if(|_| stream.is_caught_up()) {
                shared
                    .metrics
                    .acknowledgement_seconds
                    .observe(Instant::elapsed(&since).as_secs_f64());
            }
            tokio::select! {
                next = requests.message() => match next? {
                    Some(next) => request = Some(next),
                    None => return Ok(()),
                },
                Ok(()) = feed.changed() => {
                    let latest = feed.borrow_and_update().clone();
                    let (config, changed) = latest.unwrap_or_else(|| {
                        // The Gateway has gone, so its proxies stop serving it.
                        let mut empty = Encoder::new(shared.options.clone());
                        (empty.update(&Default::default()).clone(), Instant::now())
                    });
                    unacknowledged_since.get_or_insert(changed);
                    stream.set_config(config);
                }
                () = tokio::time::sleep(TICK), if stream.needs_timer() => {}
            }
        }
    }

    /// The proxy keeps what it has. Only a new connection can lead it to another replica.
    async fn turn_away(&mut self) -> Status {
        const WHY: &str = "this replica's config may be older than the proxy's";
        tracing::warn!("turning a proxy away: {WHY}");
        self.report(None);
        self.hang_up.notify_one();
        tokio::time::sleep(PAUSE_BEFORE_TURNING_AWAY).await;
        Status::unavailable(WHY)
    }

    fn report(&mut self, state: Option<&ProxyState>) {
        let old = self.reported.as_deref();
        if state == old {
            return;
        }
        let is_news = |part| old.is_none_or(|old| !old.refused.contains_key(part));
        for (_, reason) in state.iter().flat_map(|s| &s.refused).filter(|(part, _)| is_news(*part))
        {
            tracing::warn!(%reason, "Envoy refused part of its config, which is set aside");
        }
        let shared = &self.server.0;
        let lag = |state: Option<&ProxyState>| i64::from(state.is_some_and(|state| state.lagging));
        shared.metrics.lagging.inc_by(lag(state) - lag(old));
        shared.metrics.connected.inc_by(i64::from(state.is_some()) - i64::from(old.is_some()));
        self.reported = state.cloned().map(Arc::new);
        shared.bus.proxies.set(self.id.clone(), self.reported.clone());
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.reported.iter().for_each(|_| tracing::info!("proxy disconnected"));
        self.report(None);
        self.server.drop_unused_feed(&self.id.gateway);
    }
}
