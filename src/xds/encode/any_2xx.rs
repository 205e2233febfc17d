//! ext_authz allows a request only if the service answers 200, and has no setting for other 2xx.

use extensions::filters::http::{lua::v3::Lua, upstream_codec::v3::UpstreamCodec};
use extensions::filters::network::http_connection_manager::v3::HttpFilter;

use super::filters::http_filter;
use super::proto::{self, extensions, pack_any};

const SCRIPT: &str = r#"
function envoy_on_response(handle)
  if handle:headers():get(":status"):sub(1, 1) == "2" then
    handle:headers():replace(":status", "200")
  end
end
"#;

/// The filters of a cluster whose every 2xx reads as 200. No route forwards to such a cluster.
pub fn upstream_filters() -> Vec<HttpFilter> {
    let script = Lua { default_source_code: proto::inline(SCRIPT), ..Default::default() };
    vec![http_filter("any-2xx", pack_any(script)), http_filter("codec", pack_any(UpstreamCodec {}))]
}
