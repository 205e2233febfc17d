//! Publishes a snapshot each time the files change, come to rest and can all be read.

use std::{path::PathBuf, time::Duration};

use anyhow::Result;
use tokio::task::block_in_place;
use tokio::time::{sleep, timeout};
use tracing::{error, info, warn};

use super::sources::{self, Listing, Reader};
use super::{Manifests, Problem, Problems, writes::Writes};
use crate::message::Bus;

/// Spans the steps of one save, such as moving the old file away and creating the new one.
const REST: Duration = Duration::from_millis(100);
/// For changes that raise no event, as on a network file system.
const POLL: Duration = Duration::from_secs(1);

pub struct Provider {
    paths: Vec<PathBuf>,
    bus: Bus,
    reader: Reader,
    writes: Writes,
    /// What the last attempt found, whether or not it could be read.
    tried: Result<Listing, Problem>,
    /// Those of the last attempt, so that each is logged once.
    problems: Option<Problems>,
    warnings: Vec<Problem>,
}

impl Provider {
    /// Publishes the first snapshot. It fails if it cannot, as there is no good one to keep.
    pub fn start(paths: Vec<PathBuf>, namespace: &str, bus: Bus) -> Result<Self, Problems> {
        let listing = sources::list(&paths)?;
        let (mut reader, mut writes) = (Reader::new(namespace), Writes::new());
        writes.watch(&listing.folders);
        let manifests = reader.read(&listing.files, &Default::default())?;
        let (tried, problems, warnings) = (Ok(listing), None, Vec::new());
        let mut provider = Self { paths, bus, reader, writes, tried, problems, warnings };
        provider.publish(manifests);
        Ok(provider)
    }

    pub async fn run(mut self) -> Result<()> {
        loop {
            let _ = timeout(POLL, self.writes.activity()).await;
            let found = block_in_place(|| sources::list(&self.paths));
            if let Ok(listing) = &found
                && found != self.tried
            {
                block_in_place(|| self.writes.watch(&listing.folders));
            }
            sleep(REST).await;
            if found != self.tried || self.reader.may_recover() {
                block_in_place(|| self.reload(found));
            }
        }
    }

    fn reload(&mut self, found: Result<Listing, Problem>) {
        if !self.is_at_rest(&found) {
            return;
        }
        let previous = self.bus.snapshot.latest().unwrap_or_default();
        let outcome = match &found {
            Ok(listing) => self.reader.read(&listing.files, &previous),
            Err(problem) => Err(problem.clone().into()),
        };
        // What was read during a write may be any mix of old and new.
        if !self.is_at_rest(&found) {
            return;
        }
        self.tried = found;
        match outcome {
            Ok(manifests) => self.publish(manifests),
            Err(problems) if self.problems.as_ref() == Some(&problems) => {}
            Err(problems) => {
                for problem in problems.to_string().lines() {
                    error!("keeping the last good config: {problem}");
                }
                self.problems = Some(problems);
            }
        }
    }

    fn is_at_rest(&self, found: &Result<Listing, Problem>) -> bool {
        let files = found.iter().flat_map(|listing| &listing.files);
        let mut versions = files.filter_map(|file| file.version.as_ref());
        *found == sources::list(&self.paths)
            && !versions.any(|version| self.writes.in_progress(&version.real_path))
    }

    fn publish(&mut self, Manifests { snapshot, origins, warnings }: Manifests) {
        let logged = std::collections::HashSet::<_>::from_iter(&self.warnings);
        for warning in warnings.iter().filter(|warning| !logged.contains(warning)) {
            warn!("{warning}");
        }
        (self.warnings, self.problems) = (warnings, None);
        self.bus.snapshot.publish(snapshot);
        info!(objects = origins.len(), "loaded the manifests");
    }
}
