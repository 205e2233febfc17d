//! Access logs, per-route counters and traces.

use envoy_types::pb::envoy::config::accesslog::v3::{AccessLog, access_log};
use envoy_types::pb::envoy::config::trace::v3 as trace;
use envoy_types::pb::google::protobuf::UInt64Value;
use envoy_types::pb::opentelemetry::proto::common::v1 as otel;
use extensions::access_loggers::open_telemetry::v3::OpenTelemetryAccessLogConfig;
use extensions::access_loggers::stats::v3 as stats;
use extensions::access_loggers::stream::v3::{StdoutAccessLog, stdout_access_log};
use extensions::filters::network::http_connection_manager::v3::http_connection_manager::Tracing;

use super::proto::{self, Any, core, envoy_type, extensions, pack_any};
use crate::ir::{self, ListenerOptions};

/// The path has no query, where tokens and login codes travel.
const FIELDS: [(&str, &str); 16] = [
    ("time", "%START_TIME%"),
    ("client", "%DOWNSTREAM_REMOTE_ADDRESS_WITHOUT_PORT%"),
    ("method", "%REQ(:method)%"),
    ("host", "%REQ(:authority)%"),
    ("path", "%PATH(NQ:PATH)%"),
    ("protocol", "%PROTOCOL%"),
    ("status", "%RESPONSE_CODE%"),
    ("details", "%RESPONSE_CODE_DETAILS%"),
    ("duration_ms", "%DURATION%"),
    ("bytes_received", "%BYTES_RECEIVED%"),
    ("bytes_sent", "%BYTES_SENT%"),
    ("route", "%ROUTE_NAME%"),
    ("backend", "%UPSTREAM_CLUSTER%"),
    ("endpoint", "%UPSTREAM_HOST%"),
    ("request_id", "%REQ(x-request-id)%"),
    ("user_agent", "%REQ(user-agent)%"),
];

/// Bounds the memory that backends can cost a proxy by answering with every status code.
const MAX_ROUTE_COUNTERS: u32 = 200_000;

pub fn access_logs(options: &ListenerOptions) -> Vec<AccessLog> {
    let stdout = options.log_to_stdout.unwrap_or(true).then(|| ("stdout", stdout()));
    let otlp = options.log_cluster.as_ref().map(|cluster| ("otlp", otlp(cluster)));
    let log = |(name, config): (&str, Any)| AccessLog {
        name: name.to_owned(),
        config_type: Some(access_log::ConfigType::TypedConfig(config)),
        filter: None,
    };
    stdout.into_iter().chain(otlp).chain([("routes", route_counters())]).map(log).collect()
}

/// A route's `stat_prefix` would be rebuilt with its table, and miss what Envoy answers itself.
/// These exist only for the rules that get requests, and outlive any one listener.
fn route_counters() -> Any {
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

fn stdout() -> Any {
    let json = core::substitution_format_string::Format::JsonFormat(proto::fields(FIELDS));
    let format = core::SubstitutionFormatString { format: Some(json), ..Default::default() };
    let access_log_format = Some(stdout_access_log::AccessLogFormat::LogFormat(format));
    pack_any(StdoutAccessLog { access_log_format })
}

fn otlp(cluster: &str) -> Any {
    let attribute = |(name, format): (&str, &str)| otel::KeyValue {
        key: name.to_owned(),
        value: Some(otel::AnyValue {
            value: Some(otel::any_value::Value::StringValue(format.into())),
        }),
        ..Default::default()
    };
    pack_any(OpenTelemetryAccessLogConfig {
        grpc_service: Some(proto::grpc_service(cluster, None)),
        log_name: "gatewright".to_owned(),
        attributes: Some(otel::KeyValueList { values: FIELDS.map(attribute).into() }),
        ..Default::default()
    })
}

pub fn tracing(tracing: &ir::Tracing) -> Tracing {
    let exporter = pack_any(trace::OpenTelemetryConfig {
        grpc_service: Some(proto::grpc_service(&tracing.cluster, None)),
        service_name: tracing.service_name.to_string(),
        ..Default::default()
    });
    Tracing {
        random_sampling: Some(envoy_type::Percent { value: tracing.percent.into() }),
        // Otherwise any client could have its requests traced, with `x-client-trace-id`.
        client_sampling: Some(envoy_type::Percent { value: 0.0 }),
        provider: Some(trace::tracing::Http {
            name: "otlp".to_owned(),
            config_type: Some(trace::tracing::http::ConfigType::TypedConfig(exporter)),
        }),
        ..Default::default()
    }
}
