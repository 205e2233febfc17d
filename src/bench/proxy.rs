//! A delta ADS client that asks for what Envoy would, and acknowledges everything at once.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use discovery::aggregated_discovery_service_client::AggregatedDiscoveryServiceClient as Client;
use discovery::{DeltaDiscoveryRequest, DeltaDiscoveryResponse};
use envoy_types::pb::envoy::config::endpoint::v3::ClusterLoadAssignment;
use envoy_types::pb::envoy::config::route::v3::{RouteConfiguration, ScopedRouteConfiguration};
use envoy_types::pb::envoy::config::{cluster::v3::Cluster, listener::v3::Listener};
use envoy_types::pb::envoy::service::discovery::v3 as discovery;
use hyper_util::rt::{TokioExecutor, TokioIo};
use prost::{Message, Name};
use tokio::sync::mpsc;
use tokio_stream::wrappers::UnboundedReceiverStream;

use crate::{api::Key, xds};

pub struct Proxy {
    requests: mpsc::UnboundedSender<DeltaDiscoveryRequest>,
    responses: tonic::Streaming<DeltaDiscoveryResponse>,
}

impl Proxy {
    pub async fn connect(server: xds::Server, gateway: Key) -> Result<Self> {
        let (near, far) = tokio::io::duplex(1 << 20);
        tokio::spawn(
            async move { server.serve_connection(far, xds::Credential { gateway }).await },
        );
        let (mut sender, connection) =
            hyper::client::conn::http2::handshake(TokioExecutor::new(), TokioIo::new(near)).await?;
        tokio::spawn(connection);
        let service = tower::service_fn(move |request| sender.send_request(request));
        let client = Client::with_origin(service, "http://controller".parse()?);
        let (requests, receiver) = mpsc::unbounded_channel();
        let mut client = client.max_decoding_message_size(usize::MAX);
        let call = client.delta_aggregated_resources(UnboundedReceiverStream::new(receiver));
        let proxy = Self { requests, responses: call.await?.into_inner() };
        for wildcard in
            [Cluster::type_url(), Listener::type_url(), ScopedRouteConfiguration::type_url()]
        {
            proxy.subscribe(wildcard, Vec::new())?;
        }
        Ok(proxy)
    }

    fn subscribe(&self, type_url: String, resource_names_subscribe: Vec<String>) -> Result<()> {
        let request =
            DeltaDiscoveryRequest { type_url, resource_names_subscribe, ..Default::default() };
        Ok(self.requests.send(request)?)
    }

    /// Waits for a response, answers until none has come for `pause`, and says when the first came.
    pub async fn answer_until_quiet(&mut self, pause: Duration) -> Result<Instant> {
        let mut response = self.responses.message().await?;
        let first = Instant::now();
        loop {
            self.answer(response.context("the stream ended")?)?;
            match tokio::time::timeout(pause, self.responses.message()).await {
                Ok(next) => response = next?,
                Err(_) => return Ok(first),
            }
        }
    }

    fn answer(&self, response: DeltaDiscoveryResponse) -> Result<()> {
        let DeltaDiscoveryResponse { type_url, resources, nonce, .. } = response;
        if type_url == Cluster::type_url() {
            let names = resources.into_iter().map(|resource| resource.name).collect();
            self.subscribe(ClusterLoadAssignment::type_url(), names)?;
        } else if type_url == ScopedRouteConfiguration::type_url() {
            let scopes = resources.iter().flat_map(|resource| &resource.resource);
            let scopes = scopes.flat_map(|any| ScopedRouteConfiguration::decode(&*any.value));
            let names = scopes.map(|scope| scope.route_configuration_name).collect();
            self.subscribe(RouteConfiguration::type_url(), names)?;
        }
        let acknowledgement =
            DeltaDiscoveryRequest { type_url, response_nonce: nonce, ..Default::default() };
        Ok(self.requests.send(acknowledgement)?)
    }
}
