//! Rate limits, counted by each proxy or by a service.

use envoy_types::pb::envoy::config::ratelimit::v3::RateLimitServiceConfig;
use extensions::common::ratelimit::v3::{LocalRateLimitDescriptor, rate_limit_descriptor::Entry};
use extensions::filters::http::{local_ratelimit::v3::LocalRateLimit, ratelimit::v3 as ratelimit};
use route::rate_limit::{Action, action, action::ActionSpecifier};

use crate::ir::{self, DescriptorEntry, RequestValue};
use crate::xds::encode::proto::{self, core, envoy_type::TokenBucket, extensions, route};

/// How many clients each worker's limiter remembers; the least recent are forgotten first.
const MAX_CLIENTS: u32 = 10_000;

const CLIENT_IP_KEY: &str = "remote_address";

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
    if let Some(value) = &limit.per {
        // An entry with no value gets a bucket for each value that it sees.
        let key = if *value == RequestValue::ClientIp { CLIENT_IP_KEY } else { "header" };
        let entries = vec![Entry { key: key.to_owned(), value: String::new() }];
        filter.descriptors =
            vec![LocalRateLimitDescriptor { entries, token_bucket, ..Default::default() }];
        filter.rate_limits = vec![descriptor([request_value(key, value)])];
        filter.max_dynamic_descriptors = proto::uint(MAX_CLIENTS);
        filter.always_consume_default_token_bucket = proto::boolean(false);
    }
    filter
}

pub fn global(limit: &ir::GlobalRateLimit) -> ratelimit::RateLimit {
    ratelimit::RateLimit {
        domain: limit.domain.to_string(),
        rate_limit_service: Some(RateLimitServiceConfig {
            grpc_service: Some(proto::grpc_service(&limit.cluster, None)),
            transport_api_version: core::ApiVersion::V3.into(),
        }),
        rate_limits: limit
            .descriptors
            .iter()
            .flat_map(|entries| variants(entries))
            .map(descriptor)
            .collect(),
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

/// Envoy drops a descriptor that lacks a header, which would let a request escape the limit.
/// So there is a variant for each set of missing headers, and exactly one applies.
fn variants(entries: &[DescriptorEntry]) -> Vec<Vec<ActionSpecifier>> {
    entries.iter().fold(vec![Vec::new()], |starts, entry| {
        let choices = match entry {
            DescriptorEntry::Constant { key, value } => {
                vec![ActionSpecifier::GenericKey(action::GenericKey {
                    descriptor_key: key.to_string(),
                    descriptor_value: value.to_string(),
                    ..Default::default()
                })]
            }
            DescriptorEntry::ClientIp => {
                vec![request_value(CLIENT_IP_KEY, &RequestValue::ClientIp)]
            }
            DescriptorEntry::Header { key, name } => {
                vec![
                    request_value(key, &RequestValue::Header(name.clone())),
                    missing_header(key, name),
                ]
            }
        };
        let extend = |start: &Vec<_>, choice: &ActionSpecifier| {
            [&start[..], std::slice::from_ref(choice)].concat()
        };
        starts
            .iter()
            .flat_map(|start| choices.iter().map(move |choice| extend(start, choice)))
            .collect()
    })
}

fn request_value(key: &str, value: &RequestValue) -> ActionSpecifier {
    match value {
        RequestValue::ClientIp => ActionSpecifier::RemoteAddress(Default::default()),
        RequestValue::Header(name) => ActionSpecifier::RequestHeaders(action::RequestHeaders {
            header_name: proto::header_name(name).to_owned(),
            descriptor_key: key.to_owned(),
            skip_if_absent: false,
        }),
    }
}

fn missing_header(key: &str, name: &str) -> ActionSpecifier {
    ActionSpecifier::HeaderValueMatch(action::HeaderValueMatch {
        descriptor_key: key.to_owned(),
        descriptor_value: "-".to_owned(),
        expect_match: proto::boolean(false),
        headers: vec![proto::header_matcher(name, proto::matching(".*"))],
        ..Default::default()
    })
}
