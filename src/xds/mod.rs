//! IR → Envoy resources, and the ADS server.

pub mod bootstrap;

use std::net::IpAddr;

use anyhow::Result;
use serde_json::Value;
use tokio::io::{AsyncRead, AsyncWrite};

use crate::telemetry::{Metrics, ReadinessHold};
use crate::{api::Key, ir, message::Bus};

/// A pod answers 200 on this port, at [`READINESS_PATH`], once it has its whole config.
pub const READINESS_PORT: u16 = 19001;
pub const READINESS_PATH: &str = "/ready";
/// Ports of a proxy pod that no Gateway may listen on.
pub const RESERVED_PORTS: std::ops::RangeInclusive<u16> = 19000..=19002;

#[derive(Clone, Debug)]
pub struct Options {
    listen_address: IpAddr,
    in_pod: bool,
}

impl Options {
    pub fn for_pods(listen_address: IpAddr) -> Self {
        Self { listen_address, in_pod: true }
    }

    /// For proxies that share a host, and so its ports.
    pub fn for_local_processes(listen_address: IpAddr) -> Self {
        Self { listen_address, in_pod: false }
    }
}

/// Proof of which Gateway a caller belongs to.
#[derive(Clone, Debug)]
pub struct Credential {
    pub gateway: Key,
}

/// Checks each RPC before it is dispatched.
#[tonic::async_trait]
pub trait Authenticate: Send + Sync + 'static {
    async fn authenticate(&self, headers: &http::HeaderMap) -> Result<Credential, tonic::Status>;
}

/// A connection whose transport has already proved who it is.
#[tonic::async_trait]
impl Authenticate for Credential {
    async fn authenticate(&self, _: &http::HeaderMap) -> Result<Credential, tonic::Status> {
        Ok(self.clone())
    }
}

#[derive(Clone)]
pub struct Server {}

impl Server {
    pub fn new(_: Bus, _: Options, _: &Metrics) -> Self {
        Self {}
    }

    /// Encodes the IR as it changes. Releases `ready` once there is something to serve.
    pub async fn run(self, _ready: ReadinessHold) -> Result<()> {
        std::future::pending().await
    }

    /// Serves ADS on one connection until it closes or falls silent.
    pub async fn serve_connection(
        &self,
        _connection: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
        _authenticator: impl Authenticate,
    ) -> Result<()> {
        std::future::pending().await
    }
}

/// One Gateway's resources in Envoy's own JSON form, with keys redacted.
pub fn dump(_: &ir::Proxy, _: &Options) -> Result<Value> {
    Ok(Value::Null)
}
