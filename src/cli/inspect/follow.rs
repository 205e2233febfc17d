//! Keeps an input current, through the providers that the controller itself uses.

use std::sync::Arc;

use anyhow::{Result, anyhow};
use tokio::task::JoinSet;

use super::source::{Input, Source};
use crate::api::{Object, ObjectId};
use crate::message::{Bus, Observed, Subscription};
use crate::provider::{file, kubernetes};
use crate::telemetry::{self, LogOptions, Metrics};

pub struct Follower {
    input: Input,
    bus: Bus,
    snapshots: Subscription<ObjectId, Arc<Object>>,
    statuses: Subscription<ObjectId, Arc<Observed>>,
    provider: JoinSet<Result<()>>,
}

impl Follower {
    /// A first read that fails is an error. Later ones are logged and tried again.
    pub async fn start(source: &Source) -> Result<Self> {
        let (bus, mut provider) = (Bus::default(), JoinSet::new());
        let input = match source.paths.is_empty() {
            true => source.read_cluster().await?,
            false => source.of_files(Default::default()),
        };
        telemetry::start_logging(&LogOptions::warnings_only());
        if let Some(cluster) = &input.cluster {
            let (client, mut options) = (cluster.client.clone(), kubernetes::Options::default());
            options.ingress = input.ingress.clone();
            provider.spawn(kubernetes::run(client, options, bus.clone(), Metrics::default()));
        } else {
            let inputs = file::Inputs { paths: source.paths.clone(), certificates: Vec::new() };
            provider
                .spawn(file::Provider::start(inputs, &source.file_options(), bus.clone())?.run());
        }
        let (snapshots, statuses) = (bus.snapshot.subscribe(), bus.observed.subscribe());
        Ok(Self { input, bus, snapshots, statuses, provider })
    }

    pub fn input(&mut self) -> &Input {
        if let Some(snapshot) = self.bus.snapshot.latest() {
            self.input.snapshot = snapshot;
        }
        if let Some((cluster, observed)) =
            self.input.cluster.as_mut().zip(self.bus.observed.latest())
        {
            cluster.observed = observed;
        }
        &self.input
    }

    /// Safe to cancel.
    pub async fn changed(&mut self) -> Result<()> {
        tokio::select! {
            _ = self.snapshots.next() => Ok(()),
            _ = self.statuses.next() => Ok(()),
            Some(ended) = self.provider.join_next() => ended?.and(Err(anyhow!("the watch ended"))),
        }
    }

    pub async fn stop(mut self) {
        self.provider.shutdown().await;
    }
}
