//! The tables that jobs write to and read from.

use std::any::{Any, TypeId};
use std::hash::Hash;
use std::sync::Arc;

use foldhash::HashMap;

use super::by_job::ByJob;
use super::jobs::{JobId, Jobs, Written};

/// Under each key, at most one row from each job. Declare one with [`super::tables`].
pub trait Table: 'static {
    type Key: Hash + Eq + Send + Sync;
    type Row: PartialEq + Send;
    type Summary: Summary<Self::Row>;
}

/// What a table keeps up to date about a key's rows, so that a job need not read them all. It must
/// not panic, and the order in which the rows came must make no difference to a job.
pub trait Summary<Row: 'static>: Default + Send {
    /// `all` includes the new row.
    fn add<'a>(&mut self, row: &Row, all: impl Iterator<Item = &'a Row>);
    fn remove(&mut self, row: &Row);
}

impl<Row: 'static> Summary<Row> for () {
    fn add<'a>(&mut self, _: &Row, _: impl Iterator<Item = &'a Row>) {}
    fn remove(&mut self, _: &Row) {}
}

struct Group<T: Table> {
    rows: ByJob<T::Row>,
    summary: T::Summary,
    /// The job that exists because this key does.
    job: Option<JobId>,
}

pub struct Rows<T: Table> {
    /// Boxed, as a third or more of a hash map is vacant.
    groups: HashMap<Arc<T::Key>, Box<Group<T>>>,
    /// The stage that runs a job for each key.
    pub drives: Option<u8>,
    /// The keys whose rows have changed, if anyone is watching.
    pub changes: Option<Vec<Arc<T::Key>>>,
}

impl<T: Table> Rows<T> {
    pub fn put(&mut self, jobs: &mut Jobs, writer: JobId, key: T::Key, row: T::Row) -> Written {
        let entry = self.groups.entry(Arc::new(key));
        let key = entry.key().clone();
        let group = entry.or_insert_with(|| {
            let job = self.drives.map(|stage| jobs.spawn(stage, key.clone()));
            Box::new(Group { rows: ByJob::Empty, summary: Default::default(), job })
        });
        if group.rows.get(writer) != Some(&row) {
            if let Some(old) = group.rows.get(writer) {
                group.summary.remove(old);
            }
            group.rows.put(writer, row);
            if let Some(new) = group.rows.get(writer) {
                group.summary.add(new, group.rows.iter().map(|(_, row)| row));
            }
            self.changed(jobs, &key);
        }
        Written { table: TypeId::of::<T>(), key }
    }

    fn changed(&mut self, jobs: &mut Jobs, key: &Arc<T::Key>) {
        jobs.touch(jobs.lookup::<T>(key));
        if let Some(changes) = &mut self.changes {
            changes.push(key.clone());
        }
    }
}

trait AnyRows: Any + Send {
    fn retract(&mut self, jobs: &mut Jobs, writer: JobId, written: Written);
}

impl<T: Table> AnyRows for Rows<T> {
    fn retract(&mut self, jobs: &mut Jobs, writer: JobId, written: Written) {
        let Ok(key) = written.key.downcast::<T::Key>() else { return };
        let Some(group) = self.groups.get_mut(&key) else { return };
        if let Some(old) = group.rows.get(writer) {
            group.summary.remove(old);
        }
        group.rows.remove(writer);
        if group.rows.len() == 0
            && let Some(job) = self.groups.remove(&key).and_then(|group| group.job)
        {
            jobs.retire(job);
        }
        self.changed(jobs, &key);
    }
}

#[derive(Default)]
pub struct Tables(HashMap<TypeId, Box<dyn AnyRows>>);

impl Tables {
    pub fn rows_of<T: Table>(&self, key: &T::Key) -> Option<&ByJob<T::Row>> {
        Some(&self.rows::<T>()?.groups.get(key)?.rows)
    }

    pub fn summary<T: Table>(&self, key: &T::Key) -> Option<&T::Summary> {
        Some(&self.rows::<T>()?.groups.get(key)?.summary)
    }

    fn rows<T: Table>(&self) -> Option<&Rows<T>> {
        let table: &dyn Any = &**self.0.get(&TypeId::of::<T>())?;
        table.downcast_ref()
    }

    pub fn first<T: Table>(&self, key: &T::Key) -> Option<&T::Row> {
        self.rows_of::<T>(key)?.iter().next().map(|(_, row)| row)
    }

    pub fn table<T: Table>(&mut self) -> &mut Rows<T> {
        let empty = || Rows::<T> { groups: HashMap::default(), drives: None, changes: None };
        let table = self.0.entry(TypeId::of::<T>()).or_insert_with(|| Box::new(empty()));
        let table: &mut dyn Any = &mut **table;
        table.downcast_mut().expect("a table is filed under its own type")
    }

    pub fn retract(&mut self, jobs: &mut Jobs, writer: JobId, written: Written) {
        if let Some(table) = self.0.get_mut(&written.table) {
            table.retract(jobs, writer, written);
        }
    }
}
