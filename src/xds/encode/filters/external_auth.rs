//! External authorisation. A service that fails or cannot be reached denies the request.

use envoy_types::pb::envoy::config::common::mutation_rules::v3 as mutation_rules;
use extensions::filters::http::ext_authz::v3::{self as ext_authz, ext_authz::Services};

use super::{headers, sign_in};
use crate::ir::{self, AuthProtocol, HeaderName, INTERNAL_HEADER_PREFIX, Millis};
use crate::xds::encode::proto::{self, Any, core, extensions, matcher::ListStringMatcher};

const TIMEOUT: Millis = Millis::from_seconds(10);

/// These describe the service's own response, and would corrupt the request if copied to it.
const NEVER_COPIED: &str =
    "content-(?:length|type|encoding)|transfer-encoding|connection|keep-alive|date|server|:.*";

/// `label` is unique among the checks that one request passes through.
pub fn filters(check: &ir::ExternalAuth, label: &str) -> Vec<Any> {
    let mut filters = Vec::from_iter(headers::remove(check.forgeable_headers().map(|it| &**it)));
    let ask = proto::pack_any(filter(check));
    match &check.sign_in_url {
        Some(url) => filters.extend(sign_in::around(ask, url, label)),
        None => filters.push(ask),
    }
    filters
}

fn filter(check: &ir::ExternalAuth) -> ext_authz::ExtAuthz {
    let body = (check.max_body_bytes > 0).then_some(ext_authz::BufferSettings {
        max_request_bytes: check.max_body_bytes,
        allow_partial_message: false,
        pack_as_bytes: true,
    });
    let copy_rules = mutation_rules::HeaderMutationRules {
        disallow_expression: Some(proto::regex(&format!(
            "{NEVER_COPIED}|{INTERNAL_HEADER_PREFIX}.*"
        ))),
        ..Default::default()
    };
    ext_authz::ExtAuthz {
        services: Some(service(check)),
        transport_api_version: core::ApiVersion::V3.into(),
        allowed_headers: names(&check.request_headers),
        disallowed_headers: Some(ListStringMatcher {
            patterns: vec![proto::prefix(INTERNAL_HEADER_PREFIX)],
        }),
        decoder_header_mutation_rules: Some(copy_rules),
        with_request_body: body,
        status_on_error: proto::unavailable(),
        ..Default::default()
    }
}

fn service(check: &ir::ExternalAuth) -> Services {
    let timeout = check.timeout.unwrap_or(TIMEOUT);
    let AuthProtocol::Http { path_prefix, path, response_headers } = &check.protocol else {
        return Services::GrpcService(proto::grpc_service(&check.cluster, Some(timeout)));
    };
    let uri = format!("http://{}", proto::authority(&check.cluster));
    let cookies = ListStringMatcher { patterns: vec![proto::exact("set-cookie")] };
    Services::HttpService(ext_authz::HttpService {
        server_uri: proto::http_uri(uri, &check.cluster, timeout),
        path_prefix: path_prefix.as_deref().unwrap_or("").trim_end_matches('/').to_owned(),
        path_override: path.as_deref().unwrap_or_default().to_owned(),
        authorization_response: Some(ext_authz::AuthorizationResponse {
            allowed_upstream_headers: match response_headers {
                Some(headers) => names(headers),
                None => Some(ListStringMatcher { patterns: vec![proto::matching(".+")] }),
            },
            // A service that keeps sessions renews them this way.
            allowed_client_headers_on_success: Some(cookies),
            ..Default::default()
        }),
        ..Default::default()
    })
}

fn names(headers: &[HeaderName]) -> Option<ListStringMatcher> {
    let patterns: Vec<_> = headers.iter().map(|name| proto::exact(name)).collect();
    (!patterns.is_empty()).then_some(ListStringMatcher { patterns })
}
