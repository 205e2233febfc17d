//! What a conversion takes and gives.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

use crate::api::gateway::Listener;
use crate::api::ingress::Ingress;
use crate::api::{Key, Kind, Object, ObjectId};

/// What the operator has chosen.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings {
    pub purpose: Purpose,
    pub gateway: Key,
    /// The Gateway's own. Hosts with no certificate of their own use those that cover them, so an
    /// HTTPS listener with no hostname holds the default certificate.
    pub listeners: Vec<Listener>,
    pub http_port: u16,
    pub https_port: u16,
    /// The Service that answers what no Ingress does, on its first port.
    pub default_backend: Option<Key>,
    /// Whether Backends may be used, for an `auth-url` or a mirror outside the namespace.
    pub backends_enabled: bool,
    /// The data of ingress-nginx's ConfigMap.
    pub config: BTreeMap<String, String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Names are such as no object of a cluster can have, and what cannot be found is missing.
    Serve,
    /// Names are for people, and a Secret or a Service that cannot be found is taken on trust.
    Print,
}

/// The objects that a conversion may read.
pub trait Cluster {
    /// In any order, the Ingresses that have this among their [`hosts`](super::hosts).
    fn ingresses(&self, host: &str) -> Vec<Source<'_>>;

    /// Whether there are any. Every host asks this of the wildcard over it, and of the empty host.
    fn has_ingresses(&self, host: &str) -> bool;

    /// A Service, a Secret or a ConfigMap.
    fn object(&self, id: &ObjectId) -> Option<&Object>;
}

#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    pub key: &'a Key,
    pub created: Option<jiff::Timestamp>,
    pub ingress: &'a Ingress,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Conversion {
    pub objects: Vec<Made>,
    /// Sorted. An Ingress with several hosts may get the same one from each.
    pub findings: Vec<Finding>,
}

/// An object that a user could have written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Made {
    pub id: ObjectId,
    pub spec: Value,
    /// The Ingress, whose age the object should have. `None` if the operator's settings made it.
    pub source: Option<Key>,
    /// Which annotation gave which field, such as `("maxRequestBodySize", "proxy-body-size")`.
    pub annotations: Vec<(&'static str, &'static str)>,
}

impl Made {
    pub fn document(&self) -> Value {
        let ObjectId { kind, key } = &self.id;
        serde_json::json!({
            "apiVersion": kind.api_version(kind.info().versions[0]),
            "kind": kind.info().kind,
            "metadata": { "name": key.name, "namespace": key.namespace },
            "spec": self.spec,
        })
    }

    /// The annotations behind a field such as `spec.rules[0].filters[1].urlRewrite`.
    pub fn annotations_of(&self, field: &str) -> Vec<&'static str> {
        let names = field.split('.').map(|part| part.split('[').next().unwrap_or(part));
        let names = Vec::from_iter(names.skip_while(|name| *name == "spec"));
        let is_related = |own: &str| own.split('.').zip(&names).all(|(own, name)| own == *name);
        let related = self.annotations.iter().filter(|(own, _)| is_related(own));
        related.map(|(_, annotation)| *annotation).collect()
    }
}

/// A way in which an Ingress is not served as ingress-nginx served it. One with none is exact.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Finding {
    /// `None` for a key of the ConfigMap.
    pub ingress: Option<Key>,
    pub level: Level,
    /// An annotation without its prefix, a key of the ConfigMap, or a field such as `spec.tls`.
    pub subject: String,
    /// What happens instead, and what to do. It does not repeat the subject.
    pub message: String,
}

/// From the mildest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Level {
    /// It has no effect, and no client or backend can tell. The Ingress is still exact.
    Ignored,
    /// It is served, in another way.
    Differs,
    /// It is not served.
    NeedsPerson,
    /// It is not served and might protect, so the Ingress answers 503 until it is waived.
    Closed,
}

pub(super) fn id(kind: Kind, namespace: &str, name: &str) -> ObjectId {
    ObjectId { kind, key: Key::new(namespace, name) }
}
