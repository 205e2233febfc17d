//! The HTTP connection manager, with the defaults of a proxy that faces the internet.

use envoy_types::pb::envoy::config::common::mutation_rules::v3::{HeaderMutation, header_mutation};
use extensions::filters::network::http_connection_manager::v3 as hcm;
use extensions::http::early_header_mutation::header_mutation::v3 as early;
use hcm::http_connection_manager::{self as manager, PathWithEscapedSlashesAction};
use hcm::scoped_routes::scope_key_builder::fragment_builder as fragment;
use hcm::scoped_routes::{ConfigSpecifier, ScopeKeyBuilder, scope_key_builder::FragmentBuilder};

use super::host::{TABLE_HEADER, TABLE_HEADER_SEPARATOR};
use super::proto::{self, Append, core, extensions};
use super::{bucket, filters};
use crate::ir::{Hostname, Port, Termination};

pub const STREAM_IDLE_SECONDS: i64 = 300;
const CONNECTION_IDLE_SECONDS: i64 = 3600;
const REQUEST_HEADERS_SECONDS: i64 = 60;

/// `tls` is the chain's server name and settings, on a TLS port.
pub fn manager(port: Port, tls: Option<(&Hostname, &Termination)>) -> hcm::HttpConnectionManager {
    let asks_for_certificate = tls.is_some_and(|(_, tls)| tls.client_validation.is_some());
    let mut manager = hcm::HttpConnectionManager {
        stat_prefix: format!("{}-{port}", if tls.is_some() { "https" } else { "http" }),
        route_specifier: Some(manager::RouteSpecifier::ScopedRoutes(scoped_routes())),
        early_header_mutation_extensions: vec![early_mutation(port, tls.map(|(name, _)| name))],
        http_filters: filters::for_listener(),
        upgrade_configs: vec![manager::UpgradeConfig {
            upgrade_type: "websocket".to_owned(),
            enabled: proto::boolean(false),
            ..Default::default()
        }],
        use_remote_address: proto::boolean(true),
        normalize_path: proto::boolean(true),
        merge_slashes: true,
        path_with_escaped_slashes_action: PathWithEscapedSlashesAction::UnescapeAndRedirect.into(),
        strip_trailing_host_dot: true,
        request_headers_timeout: proto::seconds(REQUEST_HEADERS_SECONDS),
        stream_idle_timeout: proto::seconds(STREAM_IDLE_SECONDS),
        common_http_protocol_options: Some(core::HttpProtocolOptions {
            idle_timeout: proto::seconds(CONNECTION_IDLE_SECONDS),
            ..Default::default()
        }),
        http2_protocol_options: Some(core::Http2ProtocolOptions {
            max_concurrent_streams: proto::uint(100),
            ..http2_windows()
        }),
        ..Default::default()
    };
    if asks_for_certificate {
        manager.forward_client_cert_details = manager::ForwardClientCertDetails::SanitizeSet.into();
        manager.set_current_client_cert_details = Some(manager::SetCurrentClientCertDetails {
            subject: proto::boolean(true),
            cert: true,
            dns: true,
            uri: true,
            ..Default::default()
        });
    }
    manager
}

/// The windows bound what a slow peer can make Envoy buffer.
pub fn http2_windows() -> core::Http2ProtocolOptions {
    core::Http2ProtocolOptions {
        initial_stream_window_size: proto::uint(64 << 10),
        initial_connection_window_size: proto::uint(1 << 20),
        ..Default::default()
    }
}

/// Runs before routing, so the table is chosen once, and by nothing that the client sent
/// but its host.
fn early_mutation(port: Port, chain: Option<&Hostname>) -> core::TypedExtensionConfig {
    let chain = chain.map_or("", |chain| chain);
    let table = format!("{port}/%CEL({})%{TABLE_HEADER_SEPARATOR}{chain}", bucket::expression());
    let actions = [
        header_mutation::Action::RemoveOnMatch(header_mutation::RemoveOnMatch {
            key_matcher: Some(proto::prefix("x-envoy-")),
        }),
        header_mutation::Action::Append(proto::formatted_header(
            TABLE_HEADER,
            table,
            Append::OverwriteIfExistsOrAdd,
        )),
    ];
    let mutations = actions.map(|action| HeaderMutation { action: Some(action) }).into();
    proto::extension("choose-table", early::HeaderMutation { mutations })
}

fn scoped_routes() -> hcm::ScopedRoutes {
    let key = fragment::HeaderValueExtractor {
        name: TABLE_HEADER.to_owned(),
        element_separator: TABLE_HEADER_SEPARATOR.to_owned(),
        extract_type: Some(fragment::header_value_extractor::ExtractType::Index(0)),
    };
    let fragment = FragmentBuilder { r#type: Some(fragment::Type::HeaderValueExtractor(key)) };
    hcm::ScopedRoutes {
        name: "tables".to_owned(),
        scope_key_builder: Some(ScopeKeyBuilder { fragments: vec![fragment] }),
        rds_config_source: proto::ads(),
        config_specifier: Some(ConfigSpecifier::ScopedRds(hcm::ScopedRds {
            scoped_rds_config_source: proto::ads(),
            ..Default::default()
        })),
    }
}
