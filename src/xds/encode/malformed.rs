//! Answers 400 to what a backend might read as another host or path than the one that was routed.

use extensions::filters::network::http_connection_manager::v3::HttpFilter;

use super::filters::{fault, http_filter};
use super::proto::{self, Any, extensions, matcher::string_matcher::MatchPattern, pack_any, route};
use crate::ir::{DOT_DOT_WITH_PARAMETERS, WELL_FORMED_HOST};

const HOST_CHECK: &str = "malformed-host";

/// Envoy joins two Host headers with a comma, so the first check refuses those too.
pub fn filters() -> [HttpFilter; 2] {
    let bad_host = route::HeaderMatcher {
        invert_match: true,
        ..proto::header_matcher(":authority", proto::matching(WELL_FORMED_HOST))
    };
    // Envoy resolves `..;` itself, but not once it has made one by decoding `%2e`.
    let dot_dot = MatchPattern::Contains(DOT_DOT_WITH_PARAMETERS.to_owned());
    let before_query = format!("[^?]*{}.*", crate::ir::Regex::escape(DOT_DOT_WITH_PARAMETERS));
    // The plain search comes first, and spares nearly every request the regex.
    let bad_path = [proto::string_matcher(dot_dot), proto::matching(&before_query)];
    [
        refuse(HOST_CHECK, vec![bad_host]),
        refuse("malformed-path", bad_path.map(|test| proto::header_matcher(":path", test)).into()),
    ]
}

/// For a table's per-filter configs. Only a well-formed host [finds a table](super::table_key), so
/// its request is spared the filter.
pub fn skip_host_check() -> (String, Any) {
    (HOST_CHECK.to_owned(), pack_any(route::FilterConfig { disabled: true, ..Default::default() }))
}

/// The fault filter is the only stable one that refuses by a header's value with a chosen status.
fn refuse(name: &str, headers: Vec<route::HeaderMatcher>) -> HttpFilter {
    let mut refusal = fault::abort(400);
    refusal.headers = headers;
    http_filter(name, pack_any(refusal))
}
