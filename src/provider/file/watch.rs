//! Publishes a snapshot each time the files change, come to rest and can all be read.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use tokio::task::block_in_place;
use tokio::{sync::Notify, time::sleep};
use tracing::{error, info, warn};

use super::manifest::Manifest;
use super::sources::{self, Listing, Reader};
use super::{CertificateFiles, Manifests, Options, Problem, Problems, writes::Writes};
use crate::message::Bus;

/// Spans the steps of one save, such as moving the old file away and creating the new one.
const REST: Duration = Duration::from_millis(100);
/// Files that have not come to rest for this long are read after only a [`PAUSE`].
const PATIENCE: Duration = Duration::from_secs(1);
/// Lets the system's word arrive that a file is being written.
const PAUSE: Duration = Duration::from_millis(10);
/// A reload that has waited for this long says for which file.
const LONG_WAIT: Duration = Duration::from_secs(5);
/// For changes that raise no event, as on a network file system.
const POLL: Duration = Duration::from_secs(1);

pub struct Inputs {
    pub paths: Vec<PathBuf>,
    pub certificates: Vec<CertificateFiles>,
}

impl Inputs {
    fn list(&self) -> Result<Listing, Problem> {
        let mut listing = sources::list(&self.paths)?;
        let paths = Vec::from_iter(self.certificates.iter().flat_map(CertificateFiles::paths));
        let Listing { files, folders, .. } = sources::list(&paths)?;
        listing.pem_files = files;
        listing.folders.extend(folders);
        Ok(listing)
    }

    fn secrets(&self) -> Result<Vec<Manifest>, Problem> {
        self.certificates.iter().map(CertificateFiles::read).collect()
    }
}

pub struct Provider {
    inputs: Inputs,
    bus: Bus,
    reader: Reader,
    writes: Writes,
    reload_requests: Arc<Notify>,
    /// What the last attempt found, whether or not it could be read. `None` asks for a new one.
    tried: Option<Result<Listing, Problem>>,
    /// Since when a reload has waited for the files to come to rest.
    waiting: Option<Instant>,
    /// Those of the last attempt, so that each is logged once.
    problems: Option<Problems>,
    warnings: Vec<Problem>,
}

impl Provider {
    /// Publishes the first snapshot. It fails if it cannot, as there is no good one to keep.
    pub fn start(inputs: Inputs, options: &Options, bus: Bus) -> Result<Self, Problems> {
        let listing = inputs.list()?;
        let (mut reader, mut writes) = (Reader::new(options), Writes::new());
        writes.watch(&listing.folders);
        let contents = reader.changed(&listing.files);
        let manifests =
            reader.parse(&listing.files, contents, &inputs.secrets()?, &Default::default())?;
        let mut provider = Self {
            inputs,
            bus,
            reader,
            writes,
            reload_requests: Arc::default(),
            tried: None,
            waiting: None,
            problems: None,
            warnings: Vec::new(),
        };
        provider.publish(manifests);
        provider.tried = Some(Ok(listing));
        Ok(provider)
    }

    /// Notifying it reads every file again, changed or not, and logs the outcome.
    pub fn reload_requests(&self) -> Arc<Notify> {
        self.reload_requests.clone()
    }

    pub async fn run(mut self) -> Result<()> {
        loop {
            tokio::select! {
                () = self.writes.activity() => {}
                () = sleep(POLL) => {}
                () = self.reload_requests.notified() => {
                    self.reader.distrust_versions();
                    (self.tried, self.problems) = (None, None);
                }
            }
            let found = block_in_place(|| self.inputs.list());
            let has_changed = self.tried.as_ref() != Some(&found);
            if has_changed && let Ok(listing) = &found {
                block_in_place(|| self.writes.watch(&listing.folders));
            }
            sleep(if self.has_waited(PATIENCE) { PAUSE } else { REST }).await;
            if has_changed || self.reader.may_recover() {
                block_in_place(|| self.reload(found));
            }
        }
    }

    fn has_waited(&self, duration: Duration) -> bool {
        self.waiting.is_some_and(|since| since.elapsed() >= duration)
    }

    fn reload(&mut self, found: Result<Listing, Problem>) {
        if self.must_wait(&found) {
            return;
        }
        let files = found.as_ref().map_or(&[][..], |listing| &listing.files);
        let (contents, secrets) = (self.reader.changed(files), self.inputs.secrets());
        // What was read during a write may be any mix of old and new. Parsing comes after this
        // check, as a large file may be written again before it is parsed.
        if self.must_wait(&found) {
            return;
        }
        let previous = self.bus.snapshot.latest().unwrap_or_default();
        let outcome = match (&found, &secrets) {
            (Err(problem), _) | (_, Err(problem)) => Err(problem.clone().into()),
            (Ok(_), Ok(secrets)) => self.reader.parse(files, contents, secrets, &previous),
        };
        match outcome {
            Ok(manifests) => self.publish(manifests),
            Err(problems) => self.keep_last_config(problems),
        }
        (self.tried, self.waiting) = (Some(found), None);
    }

    /// Whether a file has changed since it was found, or is being written.
    fn must_wait(&mut self, found: &Result<Listing, Problem>) -> bool {
        let now = self.inputs.list();
        let files = || now.iter().flat_map(Listing::all_files);
        let unclosed = files().find(|it| {
            it.version.as_ref().is_some_and(|it| self.writes.in_progress(&it.real_path))
        });
        if *found == now && unclosed.is_none() {
            return false;
        }
        self.waiting.get_or_insert_with(Instant::now);
        let earlier = found.iter().flat_map(Listing::all_files);
        let changed = files().zip(earlier).find(|(now, earlier)| now != earlier);
        if self.has_waited(LONG_WAIT)
            && let Some(file) = unclosed.or(changed.map(|(now, _)| now))
        {
            let message = "it is still being written; write to a hidden name, and rename that";
            self.keep_last_config(Problem::with_file(file.path.display(), message).into());
        }
        true
    }

    fn keep_last_config(&mut self, problems: Problems) {
        if self.problems.as_ref() != Some(&problems) {
            for problem in problems.to_string().lines() {
                error!("keeping the last good config: {problem}");
            }
            self.problems = Some(problems);
        }
    }

    fn publish(&mut self, Manifests { snapshot, origins, warnings }: Manifests) {
        let logged = std::collections::HashSet::<_>::from_iter(&self.warnings);
        for warning in warnings.iter().filter(|warning| !logged.contains(warning)) {
            warn!("{warning}");
        }
        // A file that is rewritten all the time with the same content must not fill the log.
        let is_same = self.bus.snapshot.latest().is_some_and(|last| last.ptr_eq(&snapshot));
        let is_news = !is_same || self.tried.is_none() || self.problems.is_some();
        (self.warnings, self.problems) = (warnings, None);
        self.bus.snapshot.publish(snapshot);
        if is_news {
            info!(objects = origins.len(), "loaded the manifests");
        }
    }
}
