//! Snapshots from manifest files.
//!
//! ```text
//! paths ─sources─▶ bytes ─syntax─▶ Node ─manifest, fields─▶ Object ─assemble─▶ Snapshot
//! ```

mod assemble;
mod fields;
mod identity;
mod manifest;
mod node;
mod problem;
mod sources;
mod syntax;
#[cfg(test)]
mod tests;
mod watch;
mod writes;

use std::path::PathBuf;

pub use assemble::Manifests;
pub use problem::{Origin, Problem, Problems};
pub use watch::Provider;

/// Reads files, folders and, for `-`, standard input.
pub fn load(paths: &[PathBuf]) -> Result<Manifests, Problems> {
    let files = sources::list(paths)?.files;
    if let ([], [folder, ..]) = (&*files, paths) {
        let message = "the folder has no .yaml, .yml or .json file";
        return Err(Problem::with_file(folder.display(), message).into());
    }
    sources::Reader::default().read(&files, &Default::default())
}

/// Reads the content of one file.
pub fn parse(bytes: &[u8]) -> Result<Manifests, Problems> {
    let contents = manifest::read(&"input".into(), bytes)?;
    Ok(assemble::assemble([&contents], &Default::default()))
}

/// The snapshot of manifests that must be readable.
#[cfg(test)]
#[track_caller]
pub fn snapshot(yaml: &str) -> crate::api::Snapshot {
    match parse(yaml.as_bytes()) {
        Ok(manifests) => manifests.snapshot,
        Err(problems) => panic!("{problems}"),
    }
}
