//! The HTTP filters that policies ask for. A proxy holds each set once, and rules name it.

use std::{fmt, sync::Arc};

use super::{CookieRewrite, ErrorResponses, ExternalAuth, LocationRewrite};
use super::{HostKey, LocalRateLimit, LoginClient, Name, Protection, Shaping};
use super::{ir_types, serialize_as_display};

ir_types! {
    /// What a policy targets. A narrower level is greater, and its protection runs later.
    #[derive(Copy, PartialOrd, Ord)]
    pub enum Level {
        Gateway,
        ListenerSet,
        Listener,
        Route,
        Rule,
    }

    pub enum FilterSet {
        /// A listener's own filters. Each must allow the request, in order.
        BeforeRouting(Vec<ExternalAuth>),
        Errors(ErrorResponses),
        Shaping(Shaping),
        RateLimit {
            #[serde(flatten)]
            limit: LocalRateLimit,
            /// When its policy was made. The oldest limits get their counts kept apart.
            #[serde(skip)]
            created: jiff::Timestamp,
        },
        Protection(Protection),
        Rewriting { cookies: Arc<[CookieRewrite]>, locations: Arc<[LocationRewrite]> },
    }

    /// The protection that the policies of one level give a rule.
    pub struct ProtectionRef {
        pub level: Level,
        /// It names the policies and not their content, so a new password changes no rule.
        pub name: Name,
        /// In the order in which they run. Envoy loads their secrets only for a route table.
        #[serde(skip)]
        pub logins: Vec<Arc<LoginClient>>,
    }
}

/// When a set runs. A rule has at most one set in each phase.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Phase {
    /// A host names this set, and not a rule.
    BeforeRouting,
    /// A rule's first, so that it sees the errors of all the others.
    Errors,
    Shaping,
    RateLimit,
    Protection(Level),
    /// Last, so that it sees none of the cookies and redirects that protection adds.
    Rewriting,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FilterSetKey {
    pub name: Name,
    pub phase: Phase,
    /// The port, and the server name or `*`. `None` is every listener of the Gateway.
    pub listener: Option<HostKey>,
}

impl FilterSetKey {
    pub fn new(name: Name, phase: Phase, listener: &HostKey) -> Self {
        let is_everywhere = phase == Phase::Protection(Level::Gateway);
        Self { name, phase, listener: (!is_everywhere).then(|| listener.clone()) }
    }
}

impl ProtectionRef {
    /// The name of all the protection on a Gateway, which a rule gets unless it names other.
    pub const WHOLE_GATEWAY: &str = "gateway";
}

impl fmt::Display for Phase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::BeforeRouting => "before-routing",
            Self::Errors => "errors",
            Self::Rewriting => "rewriting",
            Self::Shaping => "shaping",
            Self::RateLimit => "limit",
            Self::Protection(Level::Gateway) => "gateway",
            Self::Protection(Level::ListenerSet) => "listener-set",
            Self::Protection(Level::Listener) => "listener",
            Self::Protection(Level::Route) => "route",
            Self::Protection(Level::Rule) => "rule",
        })
    }
}

impl fmt::Display for FilterSetKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.listener {
            Some(listener) => write!(f, "{} on {listener} as {}", self.name, self.phase),
            None => f.write_str(&self.name),
        }
    }
}
serialize_as_display!(FilterSetKey);
