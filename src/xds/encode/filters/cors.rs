//! Cross-origin resource sharing.

use crate::ir;
use crate::xds::encode::proto::{self, Any, extensions::filters::http::cors::v3 as cors, pack_any};

pub const NAME: &str = "cors";

pub fn idle() -> Any {
    pack_any(cors::Cors {})
}

pub fn for_route(policy: &ir::Cors) -> Any {
    let list = |items: &[ir::Text]| items.iter().map(|i| &**i).collect::<Vec<_>>().join(", ");
    pack_any(cors::CorsPolicy {
        allow_origin_string_match: policy.origins.iter().map(proto::value_matcher).collect(),
        allow_methods: list(&policy.methods),
        allow_headers: list(&policy.headers),
        expose_headers: list(&policy.expose_headers),
        max_age: policy.max_age_seconds.to_string(),
        allow_credentials: proto::boolean(policy.credentials),
        forward_not_matching_preflights: proto::boolean(false),
        ..Default::default()
    })
}
