//! A note in a snapshot that stands for a kind which the cluster does not show us, so that no
//! status says of such an object that it does not exist.

use serde_json::Value;

use super::{Key, Kind, Metadata, Object, ObjectId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unavailable {
    NotServed,
    Forbidden,
}

impl Unavailable {
    pub const ALL: [Self; 2] = [Self::NotServed, Self::Forbidden];

    /// Which note this is, if it is one.
    pub fn of(id: &ObjectId) -> Option<Self> {
        Self::ALL.into_iter().find(|why| why.name() == &*id.key.name)
    }

    /// An empty namespace is all of them.
    pub fn id(self, kind: Kind, namespace: &str) -> ObjectId {
        ObjectId { kind, key: Key::new(namespace, self.name()) }
    }

    /// It does not decode, so nothing is served from it.
    pub fn note(kind: Kind) -> Object {
        Object::decode(kind, &Metadata::default(), &Value::Null)
    }

    pub fn describe(self, kind: Kind) -> String {
        let plural = kind.info().plural;
        match self {
            Self::NotServed => format!("the cluster does not serve {plural}; enable that API"),
            Self::Forbidden => format!(
                "the API server forbids reading {plural}; grant list and watch on them, as the \
                 chart's RBAC rules do"
            ),
        }
    }

    /// No object's name has a slash.
    fn name(self) -> &'static str {
        match self {
            Self::NotServed => "/not-served",
            Self::Forbidden => "/forbidden",
        }
    }
}
