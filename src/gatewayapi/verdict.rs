//! What a translation concluded about each object: everything in its status that does not
//! depend on the proxies.

use std::sync::Arc;

use crate::api::{Key, Meta, gateway::RouteKind, reference::ParentRef};
use crate::ir::{PartId, Socket, Stamp};

pub const TARGET_NOT_FOUND: &str = "TargetNotFound";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verdict {
    /// Which incarnation and generation of the object was judged.
    pub meta: Meta,
    pub body: Body,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Body {
    Class {
        conditions: Vec<Condition>,
        supported_features: &'static [&'static str],
    },
    Gateway {
        outcome: Outcome,
        listeners: Vec<ListenerVerdict>,
        attached_listener_sets: u32,
    },
    ListenerSet {
        outcome: Outcome,
        listeners: Vec<ListenerVerdict>,
    },
    Route {
        parents: Vec<ParentVerdict>,
    },
    /// A Gateway API policy, which has `status.ancestors` alone.
    Policy {
        ancestors: Vec<ParentVerdict>,
    },
    /// One of our own CRDs, which have `Ready`, `Reconciling` and `Stalled`.
    Own {
        /// What is wrong with the object itself, as a false `Accepted`.
        fault: Option<Condition>,
        /// The Gateways and classes that use it. Empty if nothing does.
        ancestors: Vec<ParentVerdict>,
        targets: Targets,
    },
}

/// Whether what a policy names is there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Targets {
    /// Or it names nothing, or protects nothing.
    Found,
    /// Only optional ones are absent.
    Awaited,
    /// It was meant to protect something that does not exist, which this message names.
    Missing(Arc<str>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ListenerVerdict {
    pub name: String,
    pub supported_kinds: Vec<RouteKind>,
    pub attached_routes: u32,
    pub outcome: Outcome,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParentVerdict {
    pub parent: ParentRef,
    pub outcome: Outcome,
}

/// One list of conditions in a status: the translator's own, and the makings of `Programmed`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    pub conditions: Vec<Condition>,
    pub serving: Serving,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Serving {
    /// It does not serve as written, whatever the proxies say.
    Invalid { reason: &'static str, message: Arc<str> },
    /// A GatewayClass has no proxies, so there is no `Programmed`: its Gateways have their own.
    Elsewhere,
    /// It serves on each proxy of `gateway` that has settled on a config with `stamp` in it,
    /// and has refused none of `parts`. Its clients come in through `sockets`.
    Through { gateway: Key, stamp: Stamp, parts: Vec<PartId>, sockets: Box<[Socket]> },
}

impl Outcome {
    /// Makes `Programmed` wait until the Gateway's Service forwards these too.
    pub fn reached_through(mut self, mut entrances: Vec<Socket>) -> Self {
        if let Serving::Through { sockets, .. } = &mut self.serving {
            entrances.sort_unstable();
            entrances.dedup();
            *sockets = entrances.into();
        }
        self
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Condition {
    pub r#type: &'static str,
    pub status: bool,
    pub reason: &'static str,
    pub message: std::borrow::Cow<'static, str>,
}
