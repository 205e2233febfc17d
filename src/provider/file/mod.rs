//! Snapshots from manifest files.
