//! Which Secrets and ConfigMaps exist, and whose content is still to be read.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::api::ObjectId;

/// A read that is needed because the object was seen at this version.
#[derive(Clone, Debug)]
pub struct Want {
    pub id: ObjectId,
    pub resource_version: Arc<str>,
}

#[derive(Default)]
pub struct Contents {
    /// The resourceVersion of each object that exists.
    existing: BTreeMap<ObjectId, Arc<str>>,
    /// The version that each mentioned object's content is at least as new as.
    read: BTreeMap<ObjectId, Arc<str>>,
    /// The reads that the snapshot waits for.
    owed: BTreeMap<ObjectId, Arc<str>>,
    /// Objects that changed again while they were being read. They are owed only from the next
    /// reconcile on, or one that never stops changing would hold back every snapshot.
    overtaken: Vec<ObjectId>,
}

impl Contents {
    pub fn existing_from(&self, first: ObjectId) -> impl Iterator<Item = &ObjectId> {
        self.existing.range(first..).map(|(id, _)| id)
    }

    pub fn set_version(&mut self, id: &ObjectId, resource_version: Option<Arc<str>>) {
        match resource_version {
            Some(version) => self.existing.insert(id.clone(), version),
            None => self.existing.remove(id),
        };
    }

    /// Works out whether a read is owed. Returns whether the object belongs in the snapshot.
    pub fn review(&mut self, id: &ObjectId, mentioned: bool) -> bool {
        let Some(version) = self.existing.get(id).filter(|_| mentioned) else {
            self.read.remove(id);
            self.owed.remove(id);
            return false;
        };
        if self.read.get(id) != Some(version) {
            self.owed.insert(id.clone(), version.clone());
        }
        true
    }

    /// Records a finished read. Returns false if nothing waits for it any more.
    pub fn settle(&mut self, want: &Want) -> bool {
        let Some(latest) = self.owed.remove(&want.id) else { return false };
        if latest != want.resource_version {
            self.overtaken.push(want.id.clone());
        }
        self.read.insert(want.id.clone(), want.resource_version.clone());
        true
    }

    pub fn is_settled(&self) -> bool {
        self.owed.is_empty()
    }

    pub fn wants(&mut self) -> impl Iterator<Item = Want> {
        for id in std::mem::take(&mut self.overtaken) {
            self.review(&id, self.read.contains_key(&id));
        }
        self.owed.iter().map(|(id, v)| Want { id: id.clone(), resource_version: v.clone() })
    }
}
