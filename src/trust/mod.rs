//! Who is who: the certificates of the controller, and the credentials of its proxies.

use anyhow::{Result, bail};
use tokio::net::TcpStream;

use crate::{telemetry::ReadinessHold, xds};

#[derive(clap::Args)]
#[group(id = "trust")]
pub struct Options {}

#[derive(Clone)]
pub struct Trust {}

impl Trust {
    pub fn new(_: kube::Client, _namespace: &str, _: Options) -> Self {
        Self {}
    }

    /// Makes, renews and reloads the certificates.
    pub async fn run(self, _ready: ReadinessHold) -> Result<()> {
        std::future::pending().await
    }

    /// Serves xDS over TLS to the proxies that prove which Gateway they belong to.
    pub async fn serve_xds(self, _: xds::Server) -> Result<()> {
        std::future::pending().await
    }

    /// Secures an incoming connection. It fails unless the other end is a replica of ours.
    pub async fn accept_peer(&self, _: TcpStream) -> Result<tokio_rustls::TlsStream<TcpStream>> {
        bail!("no certificate yet")
    }

    /// Secures an outgoing connection. It fails unless the other end is a replica of ours.
    pub async fn connect_peer(&self, _: TcpStream) -> Result<tokio_rustls::TlsStream<TcpStream>> {
        bail!("no certificate yet")
    }
}
