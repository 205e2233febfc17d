//! The watches that a snapshot needs, and what is kept of each object.

use std::{collections::BTreeSet, sync::Arc};

use serde::Deserialize;
use serde_json::{Value, value::RawValue};

use super::mentions;
use super::watch::{Document, Watched};
use crate::api::{Key, Kind, Object, ObjectId, Scope};
use crate::json::items;
use crate::message::{FIELD_MANAGER, Observed, StatusText};

/// The kinds that are mostly other people's, and large. Only mentioned objects are read whole.
pub const ON_DEMAND: [Kind; 2] = [Kind::Secret, Kind::ConfigMap];

/// One kind, in one namespace or in all.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Feed {
    pub kind: Kind,
    pub namespace: Option<Arc<str>>,
}

impl Feed {
    /// Those that always run. Pods are many, so they are watched only where they are selected.
    pub fn all(namespaces: &[String], with_ingresses: bool) -> BTreeSet<Self> {
        let mut feeds = BTreeSet::new();
        let is_read =
            |kind: &&Kind| **kind != Kind::Pod && (with_ingresses || !kind.is_of_ingress());
        for &kind in Kind::ALL.iter().filter(is_read) {
            if namespaces.is_empty() || kind.info().scope == Scope::Cluster {
                feeds.insert(Self { kind, namespace: None });
            } else {
                feeds.extend(
                    namespaces.iter().map(|n| Self { kind, namespace: Some((**n).into()) }),
                );
            }
        }
        feeds
    }

    pub fn source(&self) -> Watched {
        let info = self.kind.info();
        Watched {
            group: info.group,
            versions: info.versions,
            plural: info.plural,
            optional: self.kind.is_custom() || self.kind == Kind::ClusterTrustBundle,
            namespace: self.namespace.as_deref().map(str::to_owned),
            labels: None,
            metadata_only: ON_DEMAND.contains(&self.kind),
        }
    }

    pub fn decoder(&self) -> impl Fn(Document) -> Record + use<> {
        let kind = self.kind;
        move |document| Record::decode(kind, document)
    }

    /// No ID that this feed covers sorts before this one, and those that it covers are adjacent.
    pub fn first_id(&self) -> ObjectId {
        ObjectId { kind: self.kind, key: Key::new(self.namespace.clone().unwrap_or_default(), "") }
    }

    pub fn covers(&self, id: &ObjectId) -> bool {
        id.kind == self.kind && self.namespace.as_ref().is_none_or(|n| *n == id.key.namespace)
    }
}

pub struct Record {
    pub id: ObjectId,
    pub content: Content,
    pub is_terminating: bool,
}

pub enum Content {
    Whole { object: Arc<Object>, observed: Option<Arc<Observed>>, mentions: Box<[Key]> },
    OnDemand { resource_version: Arc<str> },
}

#[derive(Default, Deserialize)]
struct Sections<'a> {
    #[serde(borrow)]
    spec: Option<&'a RawValue>,
    #[serde(borrow)]
    status: Option<&'a RawValue>,
}

/// An Ingress's status names no controller, but the API server knows who wrote each field.
fn has_our_address(ingress: &RawValue) -> bool {
    #[derive(Deserialize)]
    struct Top {
        metadata: Value,
    }
    let is_ours = |entry: &Value| {
        entry["manager"] == FIELD_MANAGER
            && entry["fieldsV1"]["f:status"]["f:loadBalancer"].get("f:ingress").is_some()
    };
    let top = serde_json::from_str::<Top>(ingress.get());
    top.is_ok_and(|top| items(&top.metadata["managedFields"]).iter().any(is_ours))
}

impl Record {
    fn decode(kind: Kind, Document { version, metadata, json }: Document) -> Self {
        let (id, is_terminating) = (metadata.id(kind), metadata.deletion_timestamp.is_some());
        if ON_DEMAND.contains(&kind) {
            let resource_version = metadata.resource_version.into();
            return Self { id, content: Content::OnDemand { resource_version }, is_terminating };
        }
        let object = Arc::new(Object::decode(kind, &metadata, json));
        let may_name_secrets = kind.info().may_name_secrets;
        let sections: Sections = match kind.has_status() || may_name_secrets {
            true => serde_json::from_str(json.get()).unwrap_or_default(),
            false => Sections::default(),
        };
        let observed = kind.has_status().then(|| Observed {
            version,
            uid: object.meta.uid.clone(),
            generation: metadata.generation,
            resource_version: metadata.resource_version.into(),
            status: sections.status.map(|status| StatusText::new(status.get())),
            has_our_address: kind == Kind::Ingress && has_our_address(json),
        });
        let mentions = match sections.spec {
            _ if kind == Kind::Ingress => mentions::of_ingress(&id, &object),
            Some(spec) if may_name_secrets => mentions::find(spec, &id.key.namespace),
            _ => Box::default(),
        };
        let content = Content::Whole { object, observed: observed.map(Arc::new), mentions };
        Self { id, content, is_terminating }
    }
}
