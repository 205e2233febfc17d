//! `gatewright run`: the controller, wired to files and local Envoy processes.

use std::{net::IpAddr, path::PathBuf};

use anyhow::Result;

use super::Files;
use super::pipeline::{self, Stages};
use crate::api::remote::Reach;
use crate::infra::local::{Envoy, Fleets};
use crate::message::Bus;
use crate::provider::{file, remote};
use crate::telemetry::{self, Health, Metrics};
use crate::{status, xds};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gatewright run -f manifests/
  gatewright run -f gateway.yaml routes/ --address 0.0.0.0 --envoy /opt/envoy/bin/envoy")]
pub struct Args {
    #[command(flatten)]
    files: Files,
    /// The Envoy program
    #[arg(long, value_name = "PATH", default_value = "envoy")]
    envoy: PathBuf,
    /// The address to listen on, at the Gateways' ports
    #[arg(long, value_name = "IP", default_value = "127.0.0.1")]
    address: IpAddr,
    /// Keep what DNS and identity providers last answered here, for a restart while they are down
    #[arg(long, value_name = "PATH")]
    state_dir: Option<PathBuf>,
    #[command(flatten)]
    log: telemetry::LogOptions,
}

#[tokio::main]
pub async fn execute(args: Args) -> Result<()> {
    telemetry::start_logging(&args.log);
    let bus = Bus::default();
    let provider = file::Provider::start(args.files.paths, file::DEFAULT_NAMESPACE, bus.clone())?;
    let store = args.state_dir.as_deref().map(remote::AnswerStore::in_folder).transpose()?;
    let envoy = Envoy::find(args.envoy).await?;
    let termination = pipeline::termination()?;
    let xds_options = xds::Options::for_local_processes(args.address);
    let xds = xds::Server::new(bus.clone(), xds_options, &Metrics::default());
    let fleets = Fleets::new(envoy, args.address, bus.clone(), xds.clone())?;

    let mut stages = Stages::default();
    stages.spawn("provider", provider.run());
    stages.spawn("translator", pipeline::translate(bus.clone(), Reach::FROM_FILES));
    stages.spawn("lookups", remote::run(bus.clone(), Reach::FROM_FILES, store));
    stages.spawn("xds", xds.run(Health::default().hold("first snapshot")));
    stages.spawn("status", status::log(bus));

    // Taking `stages` stops them first, so that nothing reports the proxies' exit as a fault.
    let stop = async move {
        tokio::select! {
            () = termination => Ok(()),
            error = stages.first_death() => Err(error),
        }
    };
    fleets.run_until(stop).await
}
