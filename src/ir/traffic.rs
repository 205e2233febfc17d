//! What a TrafficPolicy adds to a rule, other than protection.

mod responses;

use std::{num::NonZeroU32, sync::Arc};

pub use self::responses::*;
use super::{
    Cidr, FilterSet, HeaderName, Millis, Name, Phase, Regex, Text, content_hash, ir_types,
};
pub use crate::api::policy::traffic::{Compressor, RateLimitScope};

ir_types! {
    #[derive(Default)]
    pub struct Shaping {
        #[serde(skip_serializing_if = "Option::is_none")]
        pub local_rate_limit: Option<LocalRateLimit>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub max_request_bytes: Option<u64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub compression: Option<Compression>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub grpc_web: Option<bool>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub fault: Option<InjectedFault>,
        /// In bytes a second, and at least 1,024.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub max_response_rate: Option<u64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub errors: Option<ErrorResponses>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub cookies: Option<PolicyList<CookieRewrite>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub locations: Option<PolicyList<LocationRewrite>>,
    }

    pub struct LocalRateLimit {
        /// `namespace/name`. It names the limit's filter set.
        pub policy: Name,
        pub scope: RateLimitScope,
        /// The one that the field itself states. With none, `limits` is not empty.
        #[serde(flatten)]
        pub overall: Option<Limit>,
        #[serde(skip_serializing_if = "<[_]>::is_empty")]
        pub limits: Arc<[Limit]>,
        /// No limit counts a request that meets one of these.
        #[serde(skip_serializing_if = "<[_]>::is_empty")]
        pub exemptions: Arc<[RequestCondition]>,
        /// In place of 429. Envoy has a name for it.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub status: Option<u16>,
    }

    pub struct Limit {
        pub requests: NonZeroU32,
        pub burst: NonZeroU32,
        /// At least 50 ms.
        pub period: Millis,
        /// With none, all requests share one allowance.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub per: Option<RequestValue>,
        /// It counts the requests that meet all of these,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub when: Vec<RequestCondition>,
        /// and none of these.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub exemptions: Vec<RequestCondition>,
    }

    pub enum RequestCondition {
        /// Never empty.
        ClientIn(Vec<Cidr>),
        /// Never empty.
        Method(Vec<Text>),
        /// It has one of the values, none of which is empty. With no values, it is present.
        Header(HeaderName, Vec<Text>),
    }

    /// Something that tells requests apart.
    pub enum RequestValue {
        ClientIp,
        Header(HeaderName),
    }

    pub struct Compression {
        pub algorithms: Vec<Compressor>,
        pub min_bytes: u32,
    }

    pub struct InjectedFault {
        /// Longer than 0, and a percentage.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub delay: Option<(Millis, u32)>,
        /// A status from 200 to 599, and a percentage.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub abort: Option<(u16, u32)>,
    }

    pub struct RegexRewrite {
        pub pattern: Regex,
        /// Each backslash is followed by the number of one of the pattern's captures.
        pub substitution: Text,
    }
}

impl Shaping {
    /// The filter sets that it needs, each with its phase and its name. A rate limit has one more.
    pub fn filter_sets(&self) -> Vec<(Phase, Name, FilterSet)> {
        let Self { max_request_bytes, compression, grpc_web, errors, cookies, locations, .. } =
            self.clone();
        let mut sets = Vec::new();
        if let Some(errors) = errors.filter(|it| !it.replacements.items.is_empty()) {
            sets.push((Phase::Errors, errors.set_name(), FilterSet::Errors(errors)));
        }
        let set = Self {
            max_request_bytes,
            compression,
            grpc_web: grpc_web.filter(|on| *on),
            ..Self::default()
        };
        if !super::is_default(&set) {
            let name = format!("{:016x}", content_hash(&set));
            sets.push((Phase::Shaping, name.into(), FilterSet::Shaping(set)));
        }
        let (first, cookies) = cookies.map(|it| (it.policy, it.items)).unwrap_or_default();
        let (second, locations) = locations.map(|it| (it.policy, it.items)).unwrap_or_default();
        if !cookies.is_empty() || !locations.is_empty() {
            let name = format!("{first}+{second}");
            sets.push((Phase::Rewriting, name.into(), FilterSet::Rewriting { cookies, locations }));
        }
        sets
    }
}
