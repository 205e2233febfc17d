//! The filters of an HTTP authorisation service's cluster, which do what ext_authz has no setting
//! for. No route forwards to such a cluster.

use extensions::filters::http::upstream_codec::v3::UpstreamCodec;
use extensions::filters::network::http_connection_manager::v3::HttpFilter;

use super::filters::{http_filter, script};
use super::proto::{extensions, pack_any};

/// The method to ask with, since ext_authz cannot set a pseudo-header.
pub const METHOD_HEADER: &str = "x-gatewright-auth-method";
/// The same for the host.
pub const HOST_HEADER: &str = "x-gatewright-auth-host";
/// Makes every 2xx read as 200, the only status with which ext_authz allows a request.
pub const ANY_2XX_HEADER: &str = "x-gatewright-any-2xx";

const SCRIPT: &str = r#"
function envoy_on_request(handle)
  local headers = handle:headers()
  for carrier, name in pairs({ [METHOD_HEADER] = ":method", [HOST_HEADER] = ":authority" }) do
    local value = headers:get(carrier)
    if value then
      headers:remove(carrier)
      headers:replace(name, value)
    end
  end
  if headers:get(ANY_2XX_HEADER) then
    headers:remove(ANY_2XX_HEADER)
    handle:streamInfo():dynamicMetadata():set("gatewright.auth-service", "any_2xx", true)
  end
end

function envoy_on_response(handle)
  local headers = handle:headers()
  -- These were meant for this hop alone.
  for name in (headers:get("connection") or ""):gmatch("[^,:%s]+") do
    headers:remove(name)
  end
  local any_2xx = handle:streamInfo():dynamicMetadata():get("gatewright.auth-service")
  if any_2xx and headers:get(":status"):sub(1, 1) == "2" then
    headers:replace(":status", "200")
  end
end
"#;

pub fn upstream_filters() -> Vec<HttpFilter> {
    let constants = format!(
        "local METHOD_HEADER, HOST_HEADER, ANY_2XX_HEADER = {METHOD_HEADER:?}, {HOST_HEADER:?}, {ANY_2XX_HEADER:?}"
    );
    let script = script::lua(&(constants + SCRIPT));
    vec![http_filter("auth-service", script), http_filter("codec", pack_any(UpstreamCodec {}))]
}
