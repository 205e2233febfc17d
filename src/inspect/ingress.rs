//! Answers in the words of Ingresses. Nobody wrote the objects that are made from them.

use super::World;
use crate::api::{Kind, ObjectId, Snapshot};
use crate::gatewayapi::verdict::{Body, IngressVerdict};
use crate::gatewayapi::{Translation, name_sources, source_field};
use crate::ingress::Made;

impl World {
    /// The made objects join the snapshot, so a request's way through them is found as any other.
    pub fn new(snapshot: &Snapshot, translation: Translation) -> Self {
        let mut snapshot = snapshot.clone();
        snapshot.extend(translation.made.clone());
        Self { snapshot, translation }
    }

    /// The Ingress that an object was made from.
    pub(super) fn source(&self, made: &ObjectId) -> Option<ObjectId> {
        let key = self.translation.origins.get(made)?.source.clone()?;
        Some(ObjectId { kind: Kind::Ingress, key })
    }

    pub(super) fn ingress_verdict(&self, id: &ObjectId) -> Option<&IngressVerdict> {
        match &self.translation.verdicts.get(id)?.body {
            Body::Ingress(verdict) => Some(verdict),
            _ => None,
        }
    }

    /// Names the Ingress in place of each made object and rule.
    pub(super) fn reword(&self, text: &mut String) {
        self.reword_setting(text, "");
    }

    /// The same for the source of a setting, which may be an annotation.
    pub(super) fn reword_setting(&self, text: &mut String, field: &str) {
        let detail = |made: &Made| {
            (!field.is_empty() && !made.annotations_of(field).is_empty())
                .then(|| source_field(made, field))
        };
        *text = name_sources(text, |id| self.translation.origins.get(id), detail);
    }
}
