//! Snapshots from a cluster's watches.

use anyhow::Result;

use crate::{message::Bus, telemetry::Metrics};

#[derive(clap::Args)]
#[group(id = "provider")]
pub struct Options {
    /// Watch only this namespace; repeat it for more. The default is all of them
    #[arg(long = "watch-namespace", value_name = "NAMESPACE")]
    pub namespaces: Vec<String>,
}

pub async fn client() -> Result<kube::Client> {
    Ok(kube::Client::try_default().await?)
}

pub async fn run(_: kube::Client, _: Options, _: Bus, _: Metrics) -> Result<()> {
    std::future::pending().await
}
