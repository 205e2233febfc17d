//! What the watches have shown, and the one place that decides whether that is complete.
//!
//! An object leaves only through a delete event, a finished list or a 404 for its name; an error
//! carries nothing to apply. The objects can be had only through [`Complete`].

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use imbl::OrdMap;

use super::contents::{Contents, Want};
use super::feed::{Content, Feed, ON_DEMAND, Record};
use super::{mentions::Mentions, watch::Event};
use crate::api::{Key, Kind, Object, ObjectId, Snapshot};
use crate::message::{Doubt, Observed, set_if_changed};

/// EndpointSlices as their own watch last showed them; `None` for one that was deleted.
pub type SliceChanges = BTreeMap<ObjectId, Option<Arc<Object>>>;

#[derive(Default)]
pub struct Cache {
    objects: Snapshot,
    observed: OrdMap<ObjectId, Arc<Observed>>,
    mentions: Mentions,
    contents: Contents,
    /// The feeds that are not known to be current.
    stale: BTreeSet<Feed>,
    slice_changes: SliceChanges,
}

/// Proof that every watch is current and every mentioned object has been read.
pub struct Complete<'a>(&'a Cache);

impl Complete<'_> {
    pub fn snapshot(&self) -> &Snapshot {
        &self.0.objects
    }

    pub fn observed(&self) -> &OrdMap<ObjectId, Arc<Observed>> {
        &self.0.observed
    }
}

impl Cache {
    pub fn new(feeds: &BTreeSet<Feed>) -> Self {
        Self { stale: feeds.clone(), ..Self::default() }
    }

    pub fn complete(&self) -> Option<Complete<'_>> {
        (self.stale.is_empty() && self.contents.is_settled()).then_some(Complete(self))
    }

    /// Where the last snapshot that was published may be out of date.
    pub fn doubts(&self) -> impl Iterator<Item = Doubt> {
        let config = self.complete().is_none();
        let endpoints = self.stale.iter().any(|feed| feed.kind == Kind::EndpointSlice);
        config.then_some(Doubt::Config).into_iter().chain(endpoints.then_some(Doubt::Endpoints))
    }

    /// The changes since the last call. They are safe to serve while the rest is held back.
    pub fn take_slice_changes(&mut self) -> SliceChanges {
        std::mem::take(&mut self.slice_changes)
    }

    pub fn wants(&mut self) -> impl Iterator<Item = Want> {
        self.contents.wants()
    }

    pub fn apply(&mut self, feed: &Feed, event: Event<Record>) {
        match event {
            Event::Listed(records) => {
                self.replace(feed, records);
                self.stale.remove(feed);
            }
            Event::Applied(record) => self.insert(record),
            Event::Deleted(metadata) => self.remove(&metadata.id(feed.kind)),
            Event::Resumed => _ = self.stale.remove(feed),
            Event::Interrupted | Event::Failed(_) => _ = self.stale.insert(feed.clone()),
        }
    }

    /// Takes in the answer to a [`Want`].
    pub fn fill(&mut self, want: Want, object: Option<Arc<Object>>) {
        if self.contents.settle(&want) {
            self.set_object(&want.id, object);
        }
    }

    fn replace(&mut self, feed: &Feed, records: Vec<Record>) {
        let listed: HashSet<_> = records.iter().map(|record| &record.id).collect();
        let whole = self.objects.range(feed.first_id()..).map(|(id, _)| id);
        let on_demand = self.contents.existing_from(feed.first_id());
        let gone: Vec<_> = whole
            .take_while(|id| feed.covers(id))
            .chain(on_demand.take_while(|id| feed.covers(id)))
            .filter(|id| !listed.contains(id))
            .cloned()
            .collect();
        records.into_iter().for_each(|record| self.insert(record));
        gone.iter().for_each(|id| self.remove(id));
    }

    fn insert(&mut self, Record { id, content }: Record) {
        match content {
            Content::Whole { object, observed, mentions } => {
                self.set_object(&id, Some(object));
                set_if_changed(&mut self.observed, &id, observed.as_ref());
                self.set_mentions(&id, mentions);
            }
            Content::OnDemand { resource_version } => {
                self.contents.set_version(&id, Some(resource_version));
                self.review(&id);
            }
        }
    }

    fn remove(&mut self, id: &ObjectId) {
        self.contents.set_version(id, None);
        self.review(id);
        set_if_changed(&mut self.observed, id, None);
        self.set_mentions(id, Box::default());
    }

    fn set_mentions(&mut self, id: &ObjectId, keys: Box<[Key]>) {
        for key in self.mentions.set(id, keys) {
            for kind in ON_DEMAND {
                self.review(&ObjectId { kind, key: key.clone() });
            }
        }
    }

    /// Drops the object unless it is an on-demand one that exists and is mentioned.
    fn review(&mut self, id: &ObjectId) {
        if !self.contents.review(id, self.mentions.contains(&id.key)) {
            self.set_object(id, None);
        }
    }

    fn set_object(&mut self, id: &ObjectId, object: Option<Arc<Object>>) {
        if set_if_changed(&mut self.objects, id, object.as_ref()) && id.kind == Kind::EndpointSlice
        {
            self.slice_changes.insert(id.clone(), self.objects.get(id).cloned());
        }
    }
}
