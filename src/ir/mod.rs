//! What a proxy must do, in types that cannot express a config that Envoy refuses.
//!
//! ```text
//! Listener ─▶ Chain ─▶ Secret        VirtualHost ─▶ Rule ─┐
//!    └──────────┴────▶ Relay ─────────────────────────────┴─▶ Cluster ─▶ Endpoints, Secret
//! ```
//! Arrows are [`Name`]s into the maps of the same [`Proxy`].

mod cluster;
mod fleet;
mod guard;
mod http;
mod listener;
mod options;
mod part;
mod regex;
mod secret;
mod text;
mod traffic;

use std::{num::NonZeroU16, sync::Arc};

use imbl::{OrdMap, OrdSet};
use serde::Serialize;

pub use self::{cluster::*, fleet::*, guard::*, http::*, listener::*, options::*, part::*};
pub use self::{regex::*, secret::*, text::*, traffic::*};

/// The name of a cluster, relay or secret. Only the translator makes them.
pub type Name = Arc<str>;
pub type Port = NonZeroU16;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Plan<T> {
    Run(T),
    /// The Gateway is ours but its input is unusable: leave whatever runs as it is.
    Hold,
}

/// The whole config of one Gateway's proxies. Clones share structure.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Proxy {
    pub listeners: OrdMap<Socket, Arc<Listener>>,
    /// Every port here has a listener that speaks HTTP.
    pub hosts: OrdMap<HostKey, Arc<VirtualHost>>,
    pub relays: OrdMap<Name, Arc<Relay>>,
    pub clusters: OrdMap<Name, Arc<Cluster>>,
    /// Has exactly the keys of `clusters`.
    pub endpoints: OrdMap<Name, Arc<Endpoints>>,
    pub secrets: OrdMap<Name, Arc<Secret>>,
    /// The verdicts that this config carries out.
    pub stamps: OrdSet<Stamp>,
}

/// Leaves out the stamps and whatever is empty, to keep dumps short.
impl Serialize for Proxy {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeMap;
        let Self { listeners, hosts, relays, clusters, endpoints, secrets, stamps: _ } = self;
        let mut map = serializer.serialize_map(None)?;
        macro_rules! entries {
            ($($field:ident),+) => {$(if !$field.is_empty() {
                let entries: std::collections::BTreeMap<_, _> = $field.iter().collect();
                map.serialize_entry(stringify!($field), &entries)?;
            })+};
        }
        entries!(listeners, hosts, relays, clusters, endpoints, secrets);
        map.end()
    }
}

/// Gives IR types their derived equality, hash and camelCase dump.
macro_rules! ir_types {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize)]
        #[serde(rename_all = "camelCase")]
        $item
    )*};
}
pub(crate) use ir_types;

/// Serialises a type as it prints, so that it can be a key in a dump.
macro_rules! serialize_as_display {
    ($($type:ty),+) => {$(
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }
    )+};
}
pub(crate) use serialize_as_display;

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
