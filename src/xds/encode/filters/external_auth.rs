//! External authorisation. A service that fails or cannot be reached denies the request.

use envoy_types::pb::envoy::config::common::mutation_rules::v3 as mutation_rules;
use envoy_types::pb::envoy::r#type::v3::{HttpStatus, StatusCode};
use extensions::filters::http::ext_authz::v3::{self as ext_authz, ext_authz::Services};
use extensions::filters::http::header_mutation::v3 as header_mutation;

use crate::ir::{self, AuthProtocol, HeaderName, INTERNAL_HEADER_PREFIX};
use crate::xds::encode::proto::{self, core, extensions, matcher::ListStringMatcher};

const TIMEOUT_SECONDS: i64 = 10;

/// These describe the service's own response, and would corrupt the request if copied to it.
const NEVER_COPIED: &str =
    "content-(?:length|type|encoding)|transfer-encoding|connection|keep-alive|date|server|:.*";

pub fn filters(checks: &[ir::ExternalAuth]) -> Vec<core::TypedExtensionConfig> {
    let mut filters = Vec::new();
    for (index, check) in checks.iter().enumerate() {
        let forgeries = forgery_remover(check);
        filters.extend(forgeries.map(|f| proto::extension(format!("external-auth-{index}-in"), f)));
        filters.push(proto::extension(format!("external-auth-{index}"), filter(check)));
    }
    filters
}

/// Removes the headers that only the service should set, in case it sets none.
fn forgery_remover(check: &ir::ExternalAuth) -> Option<header_mutation::HeaderMutation> {
    let AuthProtocol::Http { response_headers, .. } = &check.protocol else { return None };
    let is_input =
        |name: &HeaderName| &**name == "authorization" || check.request_headers.contains(name);
    let remove = |name: &HeaderName| mutation_rules::HeaderMutation {
        action: Some(mutation_rules::header_mutation::Action::Remove(name.to_string())),
    };
    let forgeable = response_headers.iter().filter(|name| !is_input(name) && &***name != "host");
    let request_mutations: Vec<_> = forgeable.map(remove).collect();
    (!request_mutations.is_empty()).then(|| header_mutation::HeaderMutation {
        mutations: Some(header_mutation::Mutations { request_mutations, ..Default::default() }),
        ..Default::default()
    })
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
        status_on_error: Some(HttpStatus { code: StatusCode::ServiceUnavailable.into() }),
        ..Default::default()
    }
}

fn service(check: &ir::ExternalAuth) -> Services {
    // A cluster's name has slashes, which an authority may not.
    let authority = check.cluster.replace('/', ".");
    match &check.protocol {
        AuthProtocol::Grpc => {
            let cluster = core::grpc_service::EnvoyGrpc {
                cluster_name: check.cluster.to_string(),
                authority,
                ..Default::default()
            };
            Services::GrpcService(core::GrpcService {
                target_specifier: Some(core::grpc_service::TargetSpecifier::EnvoyGrpc(cluster)),
                timeout: proto::seconds(TIMEOUT_SECONDS),
                ..Default::default()
            })
        }
        AuthProtocol::Http { path_prefix, response_headers } => {
            let cluster = core::http_uri::HttpUpstreamType::Cluster(check.cluster.to_string());
            let every_header = ListStringMatcher { patterns: vec![proto::matching(".+")] };
            Services::HttpService(ext_authz::HttpService {
                server_uri: Some(core::HttpUri {
                    uri: format!("http://{authority}"),
                    http_upstream_type: Some(cluster),
                    timeout: proto::seconds(TIMEOUT_SECONDS),
                }),
                path_prefix: path_prefix.as_deref().unwrap_or("").trim_end_matches('/').to_owned(),
                authorization_response: Some(ext_authz::AuthorizationResponse {
                    allowed_upstream_headers: names(response_headers).or(Some(every_header)),
                    ..Default::default()
                }),
                ..Default::default()
            })
        }
    }
}

fn names(headers: &[HeaderName]) -> Option<ListStringMatcher> {
    let patterns: Vec<_> = headers.iter().map(|name| proto::exact(name)).collect();
    (!patterns.is_empty()).then_some(ListStringMatcher { patterns })
}
