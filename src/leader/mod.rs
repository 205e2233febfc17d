//! A Lease picks the one replica that writes.

use std::net::IpAddr;

use anyhow::Result;
use tokio::sync::watch;

use crate::telemetry::Metrics;

#[derive(clap::Args)]
#[group(id = "leader")]
pub struct Options {
    /// The address at which the other replicas reach this one
    #[arg(long, env = "POD_IP", default_value = "127.0.0.1")]
    advertise_address: IpAddr,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    Leader,
    /// With the leader's address, if there is one.
    Follower(Option<IpAddr>),
}

pub type Leadership = watch::Receiver<Role>;

#[derive(Clone)]
pub struct Elector(watch::Sender<Role>);

impl Elector {
    pub fn new(_: kube::Client, _namespace: &str, _: Options, _: &Metrics) -> Self {
        Self(watch::Sender::new(Role::Leader))
    }

    pub fn leadership(&self) -> Leadership {
        self.0.subscribe()
    }

    pub async fn run(self) -> Result<()> {
        std::future::pending().await
    }

    /// Stops leading, and frees the Lease so that another replica takes over at once.
    pub async fn resign(&self) {}
}
