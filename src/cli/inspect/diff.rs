//! `gatewright diff`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::lookups::Resolver;
use super::report::{Report, Tone};
use super::source::{self, Cluster, Source};
use crate::api::{Kind, Snapshot, references};
use crate::inspect::diff::{self, Diff};
use crate::provider::file::{self, Manifests};
use crate::provider::kubernetes;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gatewright diff -f manifests/
  gatewright diff --from main/ -f branch/")]
#[command(mut_arg("paths", |paths| source::several(paths).required(true).help("The files after the change")))]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// The files before the change. Without them, the files are laid over the cluster
    #[arg(long, value_name = "PATH", num_args = 1..)]
    from: Vec<PathBuf>,
}

pub async fn execute(Args { source, from }: Args) -> Result<bool> {
    let reads_input = |paths: &[PathBuf]| paths.iter().any(|path| path == Path::new("-"));
    ensure!(
        !reads_input(&from) || !reads_input(&source.paths),
        "only one of --from and -f can be standard input"
    );
    let old = match from.is_empty() {
        true => source.read_cluster().await?,
        false => source.of_files(source::load(&from, &source.file_options())?.snapshot),
    };
    let new = source.of_files(match &old.cluster {
        Some(cluster) => {
            let options = file::Options::new(&cluster.namespace, old.ingress.as_ref());
            applied(cluster, &old.snapshot, source::load(&source.paths, &options)?).await?
        }
        None => source::load(&source.paths, &source.file_options())?.snapshot,
    });
    // Both sides get the same answers, or a DNS name that rotates would look like a change.
    let mut resolver = Resolver::new(&old);
    let (before, after) =
        (resolver.resolve(&old.snapshot).await, resolver.resolve(&new.snapshot).await);
    let diff = diff::diff(&before, &after, |key| new.shows(key))?;
    describe(&diff).print(source.output, &diff)?;
    Ok(diff.is_empty())
}

/// The cluster after `kubectl apply` of the files: an object that is replaced keeps its age.
async fn applied(cluster: &Cluster, held: &Snapshot, files: Manifests) -> Result<Snapshot> {
    let (mut snapshot, mut wanted) = (held.clone(), Vec::new());
    for (id, mut object) in files.snapshot {
        let old = held.get(&id);
        if files.origins.contains_key(&id) || (id.kind == Kind::Namespace && old.is_none()) {
            wanted.extend(references::of(&id, &object).iter().filter_map(|to| to.target()));
            if id.kind == Kind::Ingress {
                wanted.extend(kubernetes::mentioned_by_ingress(&id, &object));
            }
            old.inspect(|old| Arc::make_mut(&mut object).meta = old.meta.clone());
            snapshot.insert(id, object);
        }
    }
    for id in wanted.into_iter().filter(|id| cluster.unread.contains(id)) {
        if !snapshot.contains_key(&id) {
            let object = kubernetes::read_object(cluster.client.clone(), &id).await?;
            snapshot.extend(object.map(|object| (id, Arc::new(object))));
        }
    }
    Ok(snapshot)
}

fn describe(diff: &Diff) -> Report {
    let mut report = Report::default();
    for (heading, changes) in [("Requests", &diff.requests), ("Conditions", &diff.conditions)] {
        for change in changes {
            report.add(Tone::Plain, format_args!("{heading}: {}", change.subject));
            report.add(Tone::Bad, format_args!("  - {}", change.before));
            report.add(Tone::Good, format_args!("  + {}", change.after));
        }
    }
    diff.other.iter().for_each(|change| report.add(Tone::Plain, format_args!("Changes: {change}")));
    diff.drained.iter().for_each(|place| report.add(Tone::Bad, format_args!("Drains: {place}")));
    if !diff.is_empty() && diff.drained.is_empty() {
        report.add(Tone::Plain, "No connection is drained.");
    }
    report
}
