//! Access logs and traces.

use envoy_types::pb::envoy::config::accesslog::v3::{AccessLog, access_log};
use envoy_types::pb::envoy::config::trace::v3 as trace;
use envoy_types::pb::opentelemetry::proto::common::v1 as otel;
use extensions::access_loggers::open_telemetry::v3::OpenTelemetryAccessLogConfig;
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
    ("path", "%PATH(NQ:ORIG_OR_PATH)%"),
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

pub fn access_logs(options: &ListenerOptions) -> Vec<AccessLog> {
    let stdout = options.log_to_stdout.unwrap_or(true).then(|| ("stdout", stdout()));
    let otlp = options.log_cluster.as_ref().map(|cluster| ("otlp", otlp(cluster)));
    let log = |(name, config): (&str, Any)| AccessLog {
        name: name.to_owned(),
        config_type: Some(access_log::ConfigType::TypedConfig(config)),
        filter: None,
    };
    stdout.into_iter().chain(otlp).map(log).collect()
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
