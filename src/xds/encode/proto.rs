//! Short names for Envoy's packages, and the small messages that every encoder needs.

use std::net::SocketAddr;

pub use envoy_types::pb::envoy::config::{core::v3 as core, route::v3 as route};
pub use envoy_types::pb::envoy::{extensions, r#type::matcher::v3 as matcher};
pub use envoy_types::pb::google::protobuf::{Any, BoolValue, Duration, UInt32Value};
pub use envoy_types::util::pack_any;
use matcher::string_matcher::MatchPattern;

use crate::ir::{Millis, ValueMatch};

pub fn boolean(value: bool) -> Option<BoolValue> {
    Some(BoolValue { value })
}

pub fn uint(value: u32) -> Option<UInt32Value> {
    Some(UInt32Value { value })
}

pub fn seconds(seconds: i64) -> Option<Duration> {
    Some(Duration { seconds, nanos: 0 })
}

pub fn duration(millis: Millis) -> Duration {
    let millis = millis.get();
    Duration { seconds: (millis / 1000) as i64, nanos: (millis % 1000) as i32 * 1_000_000 }
}

/// From the ADS stream, however long it takes: with a timeout Envoy would go on without it.
pub fn ads() -> Option<core::ConfigSource> {
    Some(core::ConfigSource {
        config_source_specifier: Some(core::config_source::ConfigSourceSpecifier::Ads(
            Default::default(),
        )),
        resource_api_version: core::ApiVersion::V3.into(),
        initial_fetch_timeout: seconds(0),
        ..Default::default()
    })
}

pub fn extension<M>(name: impl Into<String>, config: M) -> core::TypedExtensionConfig
where
    M: prost::Message + prost::Name,
{
    core::TypedExtensionConfig { name: name.into(), typed_config: Some(pack_any(config)) }
}

pub fn socket_address(address: SocketAddr) -> core::SocketAddress {
    let port = core::socket_address::PortSpecifier::PortValue(address.port().into());
    core::SocketAddress {
        address: address.ip().to_string(),
        port_specifier: Some(port),
        ..Default::default()
    }
}

pub fn address(socket: core::SocketAddress) -> Option<core::Address> {
    Some(core::Address { address: Some(core::address::Address::SocketAddress(socket)) })
}

pub fn data_source(specifier: core::data_source::Specifier) -> Option<core::DataSource> {
    Some(core::DataSource { specifier: Some(specifier), ..Default::default() })
}

pub fn regex(pattern: &str) -> matcher::RegexMatcher {
    // Envoy refuses an empty pattern.
    let pattern = if pattern.is_empty() { "(?:)" } else { pattern };
    matcher::RegexMatcher { regex: pattern.to_owned(), ..Default::default() }
}

pub fn string_matcher(pattern: MatchPattern) -> matcher::StringMatcher {
    matcher::StringMatcher { match_pattern: Some(pattern), ..Default::default() }
}

pub fn exact(text: &str) -> matcher::StringMatcher {
    string_matcher(MatchPattern::Exact(text.to_owned()))
}

pub fn prefix(text: &str) -> matcher::StringMatcher {
    string_matcher(MatchPattern::Prefix(text.to_owned()))
}

pub fn matching(pattern: &str) -> matcher::StringMatcher {
    string_matcher(MatchPattern::SafeRegex(regex(pattern)))
}

pub fn value_matcher(value: &ValueMatch) -> matcher::StringMatcher {
    match value {
        ValueMatch::Exact(text) => exact(text),
        ValueMatch::Regex(pattern) => matching(pattern),
    }
}

pub fn header_matcher(name: &str, value: matcher::StringMatcher) -> route::HeaderMatcher {
    route::HeaderMatcher {
        name: if name == "host" { ":authority" } else { name }.to_owned(),
        header_match_specifier: Some(route::header_matcher::HeaderMatchSpecifier::StringMatch(
            value,
        )),
        ..Default::default()
    }
}

pub use core::header_value_option::HeaderAppendAction as Append;

/// A header whose value is one of Envoy's format strings. Never pass it a tenant's text.
pub fn formatted_header(name: &str, format: String, action: Append) -> core::HeaderValueOption {
    core::HeaderValueOption {
        keep_empty_value: format.is_empty(),
        header: Some(core::HeaderValue { key: name.into(), value: format, ..Default::default() }),
        append_action: action.into(),
        ..Default::default()
    }
}

/// A header whose value is literal text.
pub fn header(name: &str, text: &str, action: Append) -> core::HeaderValueOption {
    formatted_header(name, text.replace('%', "%%"), action)
}
