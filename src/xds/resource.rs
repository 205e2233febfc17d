//! Encoded Envoy resources, and the whole set of them for one Gateway.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use imbl::{OrdMap, OrdSet};

use super::{encode::ResourceIr, rope::Rope};
use crate::ir::{Name, Stamp};
use crate::message::set_if_changed;

/// A resource type, in the order in which a stream sends them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Type {
    Cluster,
    Endpoints,
    Secret,
    /// A TCP relay, an HTTP filter slot, or a port's known hosts.
    Extension,
    Table,
    Scope,
    /// One that its listener only names.
    FilterChain,
    Listener,
}

impl Type {
    pub const ALL: [Self; 8] = {
        use Type::*;
        [Cluster, Endpoints, Secret, Extension, Table, Scope, FilterChain, Listener]
    };

    pub fn url(self) -> &'static str {
        match self {
            Self::Cluster => "type.googleapis.com/envoy.config.cluster.v3.Cluster",
            Self::Endpoints => "type.googleapis.com/envoy.config.endpoint.v3.ClusterLoadAssignment",
            Self::Secret => "type.googleapis.com/envoy.extensions.transport_sockets.tls.v3.Secret",
            Self::Extension => "type.googleapis.com/envoy.config.core.v3.TypedExtensionConfig",
            Self::Table => "type.googleapis.com/envoy.config.route.v3.RouteConfiguration",
            Self::Scope => "type.googleapis.com/envoy.config.route.v3.ScopedRouteConfiguration",
            Self::FilterChain => "type.googleapis.com/envoy.config.listener.v3.FilterChain",
            Self::Listener => "type.googleapis.com/envoy.config.listener.v3.Listener",
        }
    }

    pub fn from_url(url: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.url() == url)
    }

    /// The discovery service's usual short name.
    pub fn service(self) -> &'static str {
        match self {
            Self::Cluster => "cds",
            Self::Endpoints => "eds",
            Self::Secret => "sds",
            Self::Extension => "ecds",
            Self::Table => "rds",
            Self::Scope => "srds",
            Self::FilterChain => "fcds",
            Self::Listener => "lds",
        }
    }

    /// Whether a proxy takes all there are. It asks for the others by name, and drops them itself.
    pub fn is_wildcard(self) -> bool {
        matches!(self, Self::Cluster | Self::Scope | Self::Listener)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PerType<T>([T; Type::ALL.len()]);

impl<T> Index<Type> for PerType<T> {
    type Output = T;

    fn index(&self, kind: Type) -> &T {
        &self.0[kind as usize]
    }
}

impl<T> IndexMut<Type> for PerType<T> {
    fn index_mut(&mut self, kind: Type) -> &mut T {
        &mut self.0[kind as usize]
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Resource {
    /// A hash of `bytes`.
    pub version: u64,
    pub bytes: Rope,
    /// What it was made from, so that it can be made again without an element that Envoy refuses.
    pub ir: ResourceIr,
}

impl Resource {
    pub fn new(bytes: impl Into<Rope>, ir: ResourceIr) -> Arc<Self> {
        let bytes: Rope = bytes.into();
        Arc::new(Self { version: bytes.hash(), bytes, ir })
    }
}

/// Everything that one Gateway's proxies should hold. Clones share structure.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Config {
    pub resources: PerType<OrdMap<Name, Arc<Resource>>>,
    pub stamps: OrdSet<Stamp>,
}

impl Config {
    /// Sets or, with `None`, removes a resource.
    pub fn set(&mut self, kind: Type, name: Name, resource: Option<Arc<Resource>>) {
        set_if_changed(&mut self.resources[kind], &name, resource.as_ref());
    }
}
