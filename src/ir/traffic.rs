//! What a TrafficPolicy adds to a rule, other than protection.

use std::num::NonZeroU32;

use super::{HeaderName, Millis, Name, Regex, Text, content_hash, ir_types};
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
        pub fault: Option<InjectedFault>,
    }

    pub struct LocalRateLimit {
        /// `namespace/name`. It names the limit's filter set.
        pub policy: Name,
        pub scope: RateLimitScope,
        pub requests: NonZeroU32,
        pub burst: NonZeroU32,
        /// At least 50 ms.
        pub period: Millis,
        /// With none, all requests share one allowance.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub per: Option<RequestValue>,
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
    /// The part that needs filters in front of all others, and the name of that set.
    pub fn filter_set(&self) -> Option<(Name, Self)> {
        let Self { max_request_bytes, compression, local_rate_limit: _, fault: _ } = self.clone();
        let set = Self { max_request_bytes, compression, ..Self::default() };
        (!super::is_default(&set)).then(|| (format!("{:016x}", content_hash(&set)).into(), set))
    }
}
