//! An object as it travels in the snapshot, whether or not it decoded.

use std::{collections::BTreeMap, fmt, sync::Arc};

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::{Kind, Scope, Spec, SpecType, policy::nulls, salvage};

/// Every object that the translator may read. Clones share structure.
pub type Snapshot = imbl::OrdMap<ObjectId, Arc<Object>>;

/// Begins the name of each object that is made from an Ingress. No real one's name has a colon.
pub const MADE_PREFIX: &str = "ingress:";

/// A namespace and a name. The namespace of a cluster-scoped object is empty.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Key {
    pub namespace: Arc<str>,
    pub name: Arc<str>,
}

impl Key {
    pub fn new(namespace: impl Into<Arc<str>>, name: impl Into<Arc<str>>) -> Self {
        Self { namespace: namespace.into(), name: name.into() }
    }

    pub fn cluster_scoped(name: impl Into<Arc<str>>) -> Self {
        Self::new("", name)
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.namespace {
            "" => f.write_str(&self.name),
            namespace => write!(f, "{namespace}/{}", self.name),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId {
    pub kind: Kind,
    pub key: Key,
}

impl ObjectId {
    pub fn gateway(key: &Key) -> Self {
        Self { kind: Kind::Gateway, key: key.clone() }
    }

    /// Whether it was made from an Ingress, and so exists only in the translator.
    pub fn is_made(&self) -> bool {
        self.key.name.starts_with(MADE_PREFIX)
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind, self.key)
    }
}

impl Serialize for ObjectId {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// An object's `metadata` as a provider reads it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Metadata {
    pub name: String,
    pub namespace: String,
    pub uid: String,
    pub resource_version: String,
    pub generation: i64,
    pub creation_timestamp: Option<jiff::Timestamp>,
    pub deletion_timestamp: Option<jiff::Timestamp>,
    pub labels: BTreeMap<String, String>,
}

impl Metadata {
    pub fn id(&self, kind: Kind) -> ObjectId {
        let namespace = match kind.info().scope {
            Scope::Cluster => "",
            Scope::Namespaced if self.namespace.is_empty() => "default",
            Scope::Namespaced => &self.namespace,
        };
        ObjectId { kind, key: Key::new(namespace, &*self.name) }
    }
}

/// The metadata that can change a translation. A status write changes none of it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Meta {
    pub uid: Arc<str>,
    pub generation: i64,
    pub created: Option<jiff::Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Object {
    pub meta: Meta,
    /// Sorted by key. Empty unless policies can select this kind.
    labels: Box<[(Box<str>, Box<str>)]>,
    spec: Spec,
    /// Why the object did not decode. `spec` then holds only what could be saved.
    defect: Option<Box<Defect>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Defect {
    message: String,
    /// The document's `spec`, as it was written.
    spec: Value,
}

impl Object {
    /// Decodes a whole document, such as a `&RawValue` or a `&Value`. One that does not decode
    /// is still an object, so that the fault can be reported on it.
    pub fn decode<'de, D>(kind: Kind, metadata: &Metadata, document: D) -> Self
    where
        D: Deserializer<'de> + Copy,
    {
        let meta = Meta {
            // These two are most of a cluster's objects, and nothing asks which incarnation.
            uid: match kind {
                Kind::Service | Kind::EndpointSlice => Arc::default(),
                _ => metadata.uid.as_str().into(),
            },
            generation: metadata.generation,
            created: metadata.creation_timestamp,
        };
        let labels = || {
            let labels = metadata.labels.iter().filter(|_| Kind::SELECTABLE.contains(&kind));
            labels.map(|(key, value)| (key.as_str().into(), value.as_str().into())).collect()
        };
        let sound = |meta, spec| Self { meta, labels: labels(), spec, defect: None };
        let defective = |meta, message, document: Value| {
            let defect = Box::new(Defect { message, spec: document["spec"].clone() });
            Self { defect: Some(defect), ..sound(meta, salvage::spec(kind, &document)) }
        };
        if let Some((message, document)) = nulls::defect(kind, document) {
            return defective(meta, message, document);
        }
        if let Ok(spec) = Spec::decode(kind, document) {
            // A copy has no spare capacity, which is most of a decoded route's memory.
            return sound(meta, Spec::clone(&spec));
        }
        // A `Value` has no line numbers, so the message is the same from a file or a cluster.
        let document = Value::deserialize(document).unwrap_or_default();
        let mut track = serde_path_to_error::Track::new();
        match Spec::decode(kind, serde_path_to_error::Deserializer::new(&document, &mut track)) {
            Ok(spec) => sound(meta, spec),
            Err(error) => {
                // Serde quotes the value that it refused, which in a Secret may be a key.
                let cause = match kind {
                    Kind::Secret => "expected base64 text".to_owned(),
                    _ => error.to_string(),
                };
                defective(meta, format!("{}: {cause}", track.path()), document)
            }
        }
    }

    pub fn labels(&self) -> &[(Box<str>, Box<str>)] {
        &self.labels
    }

    /// The spec, or why the object did not decode.
    pub fn spec<T: SpecType>(&self) -> Result<&T, &str> {
        match &self.defect {
            Some(defect) => Err(&defect.message),
            None => T::of(&self.spec).ok_or("the object is of another kind"),
        }
    }

    /// The spec, or what could be [salvaged](salvage) if the object did not decode. It says whose
    /// object this is, where to report on it and what to close; never serve from it.
    pub fn addressing<T: SpecType>(&self) -> Option<&T> {
        T::of(&self.spec)
    }

    /// What was read of the spec, with its defaults. A Secret's values are redacted.
    pub fn spec_as_json(&self) -> Value {
        serde_json::to_value(&self.spec).unwrap_or_default()
    }

    pub fn defect(&self) -> Option<&str> {
        self.defect.as_ref().map(|defect| &*defect.message)
    }

    /// The spec of an object that did not decode. It says what the object was meant to protect.
    pub fn undecoded_spec(&self) -> Option<&Value> {
        self.defect.as_ref().map(|defect| &defect.spec)
    }
}
