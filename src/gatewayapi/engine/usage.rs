//! Which tables a stage uses, as seen while it runs.

use std::collections::BTreeSet;

/// Tables go by their types' full names.
#[derive(Clone, Default)]
pub struct Usage {
    /// The table for each of whose keys the stage has a job.
    pub driver: Option<&'static str>,
    pub reads: BTreeSet<&'static str>,
    pub writes: BTreeSet<&'static str>,
}

impl Usage {
    pub fn add(&mut self, more: Self) {
        self.reads.extend(more.reads);
        self.writes.extend(more.writes);
    }
}
