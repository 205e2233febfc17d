//! Which jobs exist, what each looked up, and which must run again.

use std::any::{Any, TypeId};
use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use foldhash::HashMap;

use super::by_job::ByJob;

pub type AnyKey = Arc<dyn Any + Send + Sync>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct JobId(u32);

/// The hash of a table and a key. A collision only costs a needless rerun.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Lookup(u64);

/// Where a job left a row.
pub struct Written {
    pub table: TypeId,
    pub key: AnyKey,
}

#[derive(Default)]
pub struct Job {
    /// `None` once the job's reason to exist is gone.
    pub key: Option<AnyKey>,
    pub written: Box<[Written]>,
    /// Sorted.
    lookups: Box<[Lookup]>,
    stage: u8,
    dirty: bool,
}

#[derive(Default)]
pub struct Jobs {
    slots: Vec<Job>,
    free: Vec<JobId>,
    readers: HashMap<Lookup, ByJob<()>>,
    /// By stage.
    queues: Vec<Vec<JobId>>,
    hasher: foldhash::quality::RandomState,
}

impl Jobs {
    pub fn add_stage(&mut self) -> u8 {
        self.queues.push(Vec::new());
        (self.queues.len() - 1) as u8
    }

    pub fn lookup<T: 'static>(&self, key: &impl Hash) -> Lookup {
        Lookup(self.hasher.hash_one((TypeId::of::<T>(), key)))
    }

    pub fn get(&mut self, id: JobId) -> &mut Job {
        &mut self.slots[id.0 as usize]
    }

    pub fn spawn(&mut self, stage: u8, key: AnyKey) -> JobId {
        let id = self.free.pop().unwrap_or_else(|| {
            self.slots.push(Job::default());
            JobId(self.slots.len() as u32 - 1)
        });
        *self.get(id) = Job { key: Some(key), stage, ..Job::default() };
        self.enqueue(id);
        id
    }

    /// The job takes back its rows when its stage comes.
    pub fn retire(&mut self, id: JobId) {
        self.get(id).key = None;
        self.enqueue(id);
    }

    /// Queues every job that made this lookup.
    pub fn touch(&mut self, lookup: Lookup) {
        let Some(readers) = self.readers.get(&lookup) else { return };
        for id in readers.iter().map(|(id, ())| id).collect::<Vec<_>>() {
            self.enqueue(id);
        }
    }

    fn enqueue(&mut self, id: JobId) {
        let job = &mut self.slots[id.0 as usize];
        if !std::mem::replace(&mut job.dirty, true) {
            self.queues[usize::from(job.stage)].push(id);
        }
    }

    pub fn take_queue(&mut self, stage: usize) -> Vec<JobId> {
        std::mem::take(&mut self.queues[stage])
    }

    pub fn is_idle(&self) -> bool {
        self.queues.iter().all(Vec::is_empty)
    }

    /// Notes that a job has run, and what it looked up this time.
    pub fn finish(&mut self, id: JobId, mut lookups: Vec<Lookup>) {
        lookups.sort_unstable();
        lookups.dedup();
        let old = std::mem::take(&mut self.get(id).lookups);
        for stale in old.iter().filter(|old| lookups.binary_search(old).is_err()) {
            let readers = self.readers.entry(*stale).or_default();
            readers.remove(id);
            if readers.len() == 0 {
                self.readers.remove(stale);
            }
        }
        for fresh in lookups.iter().filter(|new| old.binary_search(new).is_err()) {
            self.readers.entry(*fresh).or_default().put(id, ());
        }
        let job = self.get(id);
        (job.lookups, job.dirty) = (lookups.into(), false);
        if job.key.is_none() {
            self.free.push(id);
        }
    }

    #[cfg(test)]
    pub fn is_empty(&self) -> bool {
        self.readers.is_empty() && self.free.len() == self.slots.len()
    }
}
