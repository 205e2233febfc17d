//! Content hashes that tie a verdict to what the proxies did with it. They are equal on
//! every replica.

use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

use super::{Hostname, Name, Socket};
use crate::api::ObjectId;

pub fn content_hash(value: &impl Hash) -> u64 {
    let mut hasher = xxhash_rust::xxh3::Xxh3Default::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Names one verdict on one generation of an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Stamp(u64);

impl Stamp {
    pub fn of(verdict: &impl Hash) -> Self {
        Self(content_hash(verdict))
    }
}

/// A piece of config that can be set aside alone if Envoy refuses it.
#[derive(Clone, Copy, Debug, Hash)]
pub enum Part<'a> {
    /// Everything on a socket.
    Listener(Socket),
    /// One server name of a TLS socket.
    Chain(Socket, &'a Hostname),
    /// Any rule of a route.
    Route(&'a ObjectId),
    /// The filters of one or more policies.
    FilterSet(&'a Name),
    Relay(&'a Name),
    /// A cluster or its endpoints.
    Cluster(&'a Name),
    Secret(&'a Name),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PartId(u64);

impl Part<'_> {
    pub fn id(self) -> PartId {
        PartId(content_hash(&self))
    }
}
