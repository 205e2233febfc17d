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
    /// A tree's smallest node has room for eleven.
    Two(Box<[(JobId, V); 2]>),
    Many(Box<Values<V>>),
}

impl<V> ByJob<V> {
    pub fn put(&mut self, job: JobId, value: V) {
        *self = match std::mem::take(self) {
            Self::One(other, kept) if other != job => {
                Self::Two(Box::new([(other, kept), (job, value)]))
            }
            Self::Two(both) => match *both {
                [kept, (old, _)] | [(old, _), kept] if old == job => {
                    Self::Two(Box::new([kept, (job, value)]))
                }
                [first, second] => Self::Many(Box::new([first, second, (job, value)].into())),
            },
            Self::Empty | Self::One(..) => Self::One(job, value),
            Self::Many(mut values) => {
                values.insert(job, value);
                Self::Many(values)
            }
        };
    }

    pub fn remove(&mut self, job: JobId) {
        match self {
            Self::One(owner, _) if *owner == job => *self = Self::Empty,
            Self::Two(both) if both.iter().any(|(owner, _)| *owner == job) => {
                if let Self::Two(both) = std::mem::take(self) {
                    let [first, second] = *both;
                    let (owner, kept) = if first.0 == job { second } else { first };
                    *self = Self::One(owner, kept);
                }
            }
            Self::Many(values) => drop(values.remove(&job)),
            _ => {}
        }
    }

    pub fn get(&self, job: JobId) -> Option<&V> {
        match self {
            Self::One(owner, value) if *owner == job => Some(value),
            Self::Two(both) => both.iter().find(|(owner, _)| *owner == job).map(|(_, it)| it),
            Self::Many(values) => values.get(&job),
            _ => None,
        }
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Empty => 0,
            Self::One(..) => 1,
            Self::Two(_) => 2,
            Self::Many(values) => values.len(),
        }
    }

    /// In an order that depends on history.
    pub fn iter(&self) -> impl Iterator<Item = (JobId, &V)> {
        let (few, many) = match self {
            Self::Empty => ([None, None], None),
            Self::One(job, value) => ([Some((*job, value)), None], None),
            Self::Two(both) => (both.each_ref().map(|(job, value)| Some((*job, value))), None),
            Self::Many(values) => ([None, None], Some(&**values)),
        };
        let many = many.into_iter().flatten().map(|(job, value)| (*job, value));
        few.into_iter().flatten().chain(many)
    }
}
