//! A map from jobs to values, such as the rows that jobs wrote under one key of a table. Most
//! hold one entry, which costs no allocation.

use std::collections::BTreeMap;

use super::jobs::JobId;

type Values<V> = BTreeMap<JobId, V>;

#[derive(Default)]
pub enum ByJob<V> {
    #[default]
    Empty,
    One(JobId, V),
    Many(Box<Values<V>>),
}

impl<V: PartialEq> ByJob<V> {
    /// Says whether anything changed. An equal value leaves the old one in place.
    pub fn put(&mut self, job: JobId, value: V) -> bool {
        if self.get(job) == Some(&value) {
            return false;
        }
        *self = match std::mem::take(self) {
            Self::One(other, kept) if other != job => {
                Self::Many(Box::new([(other, kept), (job, value)].into()))
            }
            Self::Empty | Self::One(..) => Self::One(job, value),
            Self::Many(mut values) => {
                values.insert(job, value);
                Self::Many(values)
            }
        };
        true
    }

    pub fn remove(&mut self, job: JobId) {
        match self {
            Self::One(owner, _) if *owner == job => *self = Self::Empty,
            Self::Many(values) => drop(values.remove(&job)),
            _ => {}
        }
    }

    pub fn get(&self, job: JobId) -> Option<&V> {
        match self {
            Self::One(owner, value) if *owner == job => Some(value),
            Self::Many(values) => values.get(&job),
            _ => None,
        }
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Empty => 0,
            Self::One(..) => 1,
            Self::Many(values) => values.len(),
        }
    }

    /// In an order that depends on history.
    pub fn iter(&self) -> impl Iterator<Item = (JobId, &V)> {
        let (one, many) = match self {
            Self::Empty => (None, None),
            Self::One(job, value) => (Some((*job, value)), None),
            Self::Many(values) => (None, Some(&**values)),
        };
        one.into_iter().chain(many.into_iter().flatten().map(|(job, value)| (*job, value)))
    }
}
