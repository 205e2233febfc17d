//! One type for all five route kinds: each kind uses a subset of HTTPRoute's fields.

use serde::{Deserialize, Serialize};

use super::filter::Filter;
use super::gateway::DefaultScope;
use super::reference::{ParentRef, service_kind};
use super::{open_enum, resource_structs};

open_enum!(PathMatchType { PathPrefix, Exact, RegularExpression });
open_enum!(MatchType { Exact, RegularExpression });
open_enum!(SessionType { Cookie, Header });
open_enum!(CookieLifetime { Session, Permanent });

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(untagged, expecting = "an HTTP method, or for a GRPCRoute {type, service, method}")]
pub enum MethodMatch {
    Http(String),
    Grpc(GrpcMethod),
}

resource_structs! {
    #[serde(default)]
    pub struct Route {
        pub parent_refs: Vec<ParentRef>,
        pub use_default_gateways: DefaultScope,
        pub hostnames: Vec<String>,
        /// When absent, an HTTPRoute has one empty rule and the other kinds have none.
        pub rules: Option<Vec<Rule>>,
    }

    #[serde(default)]
    pub struct Rule {
        pub name: Option<String>,
        pub matches: Vec<Match>,
        pub filters: Vec<Filter>,
        pub backend_refs: Vec<BackendRef>,
        // Boxed, as few rules have them.
        pub timeouts: Option<Box<Timeouts>>,
        pub retry: Option<Box<Retry>>,
        pub session_persistence: Option<Box<SessionPersistence>>,
    }

    #[serde(default)]
    pub struct Match {
        pub path: Option<PathMatch>,
        pub headers: Vec<ValueMatch>,
        pub query_params: Vec<ValueMatch>,
        pub method: Option<MethodMatch>,
        /// Set in a route that did not decode, if this catches more than was written.
        #[serde(skip)]
        pub is_partial: bool,
    }

    pub struct PathMatch {
        #[serde(default)]
        pub r#type: PathMatchType,
        #[serde(default = "root_path")]
        pub value: String,
    }

    pub struct ValueMatch {
        #[serde(default)]
        pub r#type: MatchType,
        pub name: String,
        pub value: String,
    }

    #[serde(default)]
    pub struct GrpcMethod {
        pub r#type: MatchType,
        pub service: Option<String>,
        pub method: Option<String>,
    }

    pub struct BackendRef {
        #[serde(default)]
        pub group: String,
        #[serde(default = "service_kind")]
        pub kind: String,
        pub namespace: Option<String>,
        pub name: String,
        pub port: Option<i32>,
        #[serde(default = "unit_weight")]
        pub weight: i32,
        #[serde(default)]
        pub filters: Vec<Filter>,
    }

    pub struct Timeouts {
        pub request: Option<String>,
        pub backend_request: Option<String>,
    }

    #[serde(default)]
    pub struct Retry {
        pub codes: Vec<i32>,
        pub attempts: Option<i64>,
        pub backoff: Option<String>,
    }

    #[serde(default)]
    pub struct SessionPersistence {
        pub absolute_timeout: Option<String>,
        pub r#type: SessionType,
        pub cookie: Option<Box<SessionCookie>>,
        pub header: Option<Box<SessionHeader>>,
        /// Gateway API v1.6's name of the cookie or the header.
        pub session_name: Option<String>,
        /// Gateway API v1.6's `cookie`.
        pub cookie_config: Option<CookieConfig>,
    }

    #[serde(default)]
    pub struct SessionCookie {
        pub name: Option<String>,
        pub path: Option<String>,
        pub lifetime_type: CookieLifetime,
    }

    pub struct SessionHeader {
        pub name: String,
    }

    #[serde(default)]
    pub struct CookieConfig {
        pub lifetime_type: CookieLifetime,
    }
}

impl Route {
    pub fn has_rule(&self, name: &str) -> bool {
        self.rules.iter().flatten().any(|rule| rule.name.as_deref() == Some(name))
    }
}

fn root_path() -> String {
    "/".to_owned()
}

fn unit_weight() -> i32 {
    1
}
