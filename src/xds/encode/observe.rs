//! Per-route counters.

use envoy_types::pb::google::protobuf::UInt64Value;
use extensions::access_loggers::stats::v3 as stats;

use super::proto::{self, Any, envoy_type, extensions, pack_any};

/// Bounds the memory that backends can cost a proxy by answering with every status code.
const MAX_ROUTE_COUNTERS: u32 = 200_000;

/// A route's `stat_prefix` would be rebuilt with its table, and miss what Envoy answers itself.
/// These exist only for the rules that get requests, and outlive any one listener.
pub fn route_counters() -> Any {
    use stats::config::{Counter, Stat, Tag};
    let stat = |name: &str, tags: &[(&str, &str)]| {
        let tag = |&(name, format): &(&str, &str)| Tag {
            name: name.to_owned(),
            value_format: format.to_owned(),
            rules: None,
        };
        Some(Stat { name: name.to_owned(), tags: tags.iter().map(tag).collect() })
    };
    let route = ("route", "%ROUTE_NAME%");
    let requests = Counter {
        stat: stat("downstream_rq", &[route, ("code", "%RESPONSE_CODE%")]),
        value_fixed: Some(UInt64Value { value: 1 }),
        ..Default::default()
    };
    let time = Counter {
        stat: stat("downstream_rq_time_ms", &[route]),
        value_format: "%DURATION%".to_owned(),
        ..Default::default()
    };
    let scope = envoy_type::Scope {
        prefix: "route".to_owned(),
        sharing_name: "route".to_owned(),
        enable_eviction: true,
        max_counters: proto::uint(MAX_ROUTE_COUNTERS),
        ..Default::default()
    };
    let counters = vec![requests, time];
    pack_any(stats::Config { stats_scope: Some(scope), counters, ..Default::default() })
}
