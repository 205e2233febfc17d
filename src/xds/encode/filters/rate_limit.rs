//! Rate limits, counted by each proxy or by a service.

use envoy_types::pb::envoy::config::common::mutation_rules::v3::header_mutation;
use envoy_types::pb::envoy::config::ratelimit::v3::RateLimitServiceConfig;
use extensions::common::ratelimit::v3::{LocalRateLimitDescriptor, rate_limit_descriptor::Entry};
use extensions::filters::http::{local_ratelimit::v3::LocalRateLimit, ratelimit::v3 as ratelimit};
use route::rate_limit::{Action, action, action::ActionSpecifier};

use super::headers;
use crate::ir::{self, DescriptorEntry, HeaderName, RateLimitScope, RequestValue};
use crate::xds::encode::proto::{self, Any, Append, core, envoy_type::TokenBucket};
use crate::xds::encode::proto::{extensions, route};

/// The header that picks which of a limit's counters a route's requests count against.
pub const COUNT_HEADER: &str = "x-gatewright-count";

/// How many clients' counts a limit remembers; the least recent are forgotten first.
const MAX_CLIENTS: u32 = 50_000;
/// More matches than a Gateway can have, so that no count is forgotten.
const MAX_MATCHES: u32 = 1 << 24;

const CLIENT_IP_KEY: &str = "remote_address";

/// A match keeps its count wherever it moves in its route. The namespace is spelt out so that no
/// tenant can forge a hash that spends another's.
pub fn count_header(
    limit: &ir::LocalRateLimit,
    rule: &ir::Rule,
    host: &ir::Hostname,
) -> Option<(String, String)> {
    let route = &rule.origin.route;
    let hash = ir::content_hash(&(route, &rule.matcher, host));
    let count = format!("{}/{hash:016x}", route.key.namespace.escape_default());
    (limit.scope == RateLimitScope::Match).then(|| (COUNT_HEADER.to_owned(), count))
}

pub fn local(limit: &ir::LocalRateLimit) -> LocalRateLimit {
    let token_bucket = Some(TokenBucket {
        max_tokens: limit.burst.get(),
        tokens_per_fill: proto::uint(limit.requests.get()),
        fill_interval: Some(proto::duration(limit.period)),
    });
    let mut filter = LocalRateLimit {
        stat_prefix: "route".to_owned(),
        token_bucket,
        filter_enabled: proto::always(),
        filter_enforced: proto::always(),
        rate_limited_as_resource_exhausted: true,
        ..Default::default()
    };
    let mut keys = Vec::new();
    if limit.scope == RateLimitScope::Match {
        keys.push(("match", header("match", COUNT_HEADER)));
    }
    match &limit.per {
        Some(RequestValue::ClientIp) => keys.push((CLIENT_IP_KEY, client_ip())),
        Some(RequestValue::Header(name)) => keys.push(("header", header("header", name))),
        None => {}
    }
    if keys.is_empty() {
        return filter;
    }
    // An entry with no value gets a bucket for each value that it sees. The shorter descriptor
    // is for the requests that lack the header.
    for length in 1..=keys.len() {
        let entry = |(key, _): &(&str, _)| Entry { key: (*key).to_owned(), value: String::new() };
        let entries = keys[..length].iter().map(entry).collect();
        filter.descriptors.push(LocalRateLimitDescriptor {
            entries,
            token_bucket,
            ..Default::default()
        });
    }
    filter.rate_limits = vec![descriptor(keys.into_iter().map(|(_, action)| action))];
    filter.max_dynamic_descriptors =
        proto::uint(if limit.per.is_some() { MAX_CLIENTS } else { MAX_MATCHES });
    filter.always_consume_default_token_bucket = proto::boolean(false);
    filter
}

/// Envoy drops a descriptor that lacks a header, which would let a request escape the limit. So
/// the descriptors read copies of the headers, in which `-` stands for a missing one.
pub fn global(limit: &ir::GlobalRateLimit) -> Vec<Any> {
    use header_mutation::Action::{Append as Add, Remove};
    let mut read = Vec::new();
    for entry in limit.descriptors.iter().flatten() {
        if let DescriptorEntry::Header { name, .. } = entry
            && !read.contains(&name)
        {
            read.push(name);
        }
    }
    let ask = proto::pack_any(ask_service(limit));
    if read.is_empty() {
        return vec![ask];
    }
    let copy = |name: &&HeaderName| {
        // A header's name cannot hold the parenthesis that would end this format.
        let value = format!("%REQ({})%", proto::header_name(name));
        let original = proto::formatted_header(&copy_of(name), value, Append::AddIfAbsent);
        [Add(original), Add(proto::header(&copy_of(name), "-", Append::AddIfAbsent))]
    };
    let remove = read.iter().map(|name| Remove(copy_of(name)));
    vec![headers::change(read.iter().flat_map(copy)), ask, headers::change(remove)]
}

fn copy_of(name: &HeaderName) -> String {
    format!("{}copy-{name}", ir::INTERNAL_HEADER_PREFIX)
}

fn ask_service(limit: &ir::GlobalRateLimit) -> ratelimit::RateLimit {
    ratelimit::RateLimit {
        domain: limit.domain.to_string(),
        rate_limit_service: Some(RateLimitServiceConfig {
            grpc_service: Some(proto::grpc_service(&limit.cluster, None)),
            transport_api_version: core::ApiVersion::V3.into(),
        }),
        rate_limits: limit.descriptors.iter().map(|it| descriptor(it.iter().map(entry))).collect(),
        timeout: Some(proto::duration(limit.timeout)),
        failure_mode_deny: !limit.fail_open,
        status_on_error: proto::unavailable(),
        rate_limited_as_resource_exhausted: true,
        disable_x_envoy_ratelimited_header: true,
        enable_x_ratelimit_headers:
            ratelimit::rate_limit::XRateLimitHeadersRfcVersion::DraftVersion03.into(),
        ..Default::default()
    }
}

fn descriptor(entries: impl IntoIterator<Item = ActionSpecifier>) -> route::RateLimit {
    let actions =
        entries.into_iter().map(|entry| Action { action_specifier: Some(entry) }).collect();
    route::RateLimit { actions, ..Default::default() }
}

fn entry(entry: &DescriptorEntry) -> ActionSpecifier {
    match entry {
        DescriptorEntry::Constant { key, value } => {
            ActionSpecifier::GenericKey(action::GenericKey {
                descriptor_key: key.to_string(),
                descriptor_value: value.to_string(),
                ..Default::default()
            })
        }
        DescriptorEntry::ClientIp => client_ip(),
        DescriptorEntry::Header { key, name } => header(key, &copy_of(name)),
    }
}

fn client_ip() -> ActionSpecifier {
    ActionSpecifier::RemoteAddress(Default::default())
}

/// A request that lacks the header gets a descriptor without this entry.
fn header(key: &str, name: &str) -> ActionSpecifier {
    ActionSpecifier::RequestHeaders(action::RequestHeaders {
        header_name: proto::header_name(name).to_owned(),
        descriptor_key: key.to_owned(),
        skip_if_absent: true,
    })
}
