//! Spans, and which requests get one.

use envoy_types::pb::cel::expr::{self as cel, Expr, constant::ConstantKind, expr::ExprKind};
use envoy_types::pb::envoy::config::trace::v3 as trace;
use envoy_types::pb::envoy::r#type::tracing::v3::{CustomTag, custom_tag};
use envoy_types::pb::xds::r#type::v3::CelExpression;
use extensions::filters::network::http_connection_manager::v3::http_connection_manager::Tracing;
use extensions::tracers::opentelemetry::samplers::v3::CelSamplerConfig;

use super::access_log;
use super::proto::{self, core, envoy_type, extensions, pack_any};
use crate::ir::{self, ParentSampling, SamplingRate};

pub fn settings(tracing: &ir::Tracing) -> Tracing {
    let literal = |text: &str| text.replace('%', "%%");
    let header = |(name, value): (&ir::MutableHeader, &ir::Text)| core::HeaderValue {
        key: name.to_string(),
        value: value.to_string(),
        ..Default::default()
    };
    let tag = |(name, value): (&ir::Text, &ir::LogTemplate)| CustomTag {
        tag: name.to_string(),
        r#type: Some(custom_tag::Type::Value(access_log::format(value))),
    };
    let exporter = pack_any(trace::OpenTelemetryConfig {
        grpc_service: Some(core::GrpcService {
            initial_metadata: tracing.headers.iter().map(header).collect(),
            ..proto::grpc_service(&tracing.cluster, None)
        }),
        service_name: tracing.service_name.to_string(),
        sampler: sampler(tracing),
        ..Default::default()
    });
    // Envoy applies this rate on top of a sampler's decision.
    let rate = if tracing.parents.is_some() { SamplingRate::ALL } else { tracing.percent };
    Tracing {
        random_sampling: Some(envoy_type::Percent { value: rate.percent() }),
        // Otherwise any client could have its requests traced, with `x-client-trace-id`.
        client_sampling: Some(envoy_type::Percent { value: 0.0 }),
        provider: Some(trace::tracing::Http {
            name: "otlp".to_owned(),
            config_type: Some(trace::tracing::http::ConfigType::TypedConfig(exporter)),
        }),
        operation: tracing.span_name.as_deref().map(literal).unwrap_or_default(),
        custom_tags: tracing.attributes.iter().map(tag).collect(),
        ..Default::default()
    }
}

/// Of Envoy's samplers, only CEL can follow some of the sampled parents and not all.
fn sampler(tracing: &ir::Tracing) -> Option<core::TypedExtensionConfig> {
    let mut expression = match tracing.parents? {
        ParentSampling::Ignored => by_chance(tracing.percent),
        ParentSampling::Followed(rate) => {
            let has_parent = call("@in", [text("traceparent"), request("headers")]);
            let parent = call("_[_]", [request("headers"), text("traceparent")]);
            // The lowest bit of its flags.
            let is_sampled = call("matches", [parent, text("[13579bdf]$")]);
            let followed = call("_&&_", [is_sampled, by_chance(rate)]);
            call("_?_:_", [has_parent, followed, by_chance(tracing.percent)])
        }
    };
    number(&mut expression, &mut 0);
    let cel_expr_parsed = Some(cel::ParsedExpr { expr: Some(expression), source_info: None });
    let expression = Some(CelExpression { cel_expr_parsed, ..Default::default() });
    Some(proto::extension("sampler", CelSamplerConfig { expression }))
}

/// A request's ID starts with eight random hexadecimal digits.
fn by_chance(rate: SamplingRate) -> Expr {
    let bound = match rate {
        SamplingRate::ALL => return constant(ConstantKind::BoolValue(true)),
        _ => (rate.percent() / 100.0 * f64::from(u32::MAX)) as u32,
    };
    call("_<_", [request("id"), text(&format!("{bound:08x}"))])
}

// The sampler takes a syntax tree, and not CEL's text.

fn node(kind: ExprKind) -> Expr {
    Expr { id: 0, expr_kind: Some(kind) }
}

fn constant(value: ConstantKind) -> Expr {
    node(ExprKind::ConstExpr(cel::Constant { constant_kind: Some(value) }))
}

fn text(text: &str) -> Expr {
    constant(ConstantKind::StringValue(text.to_owned()))
}

fn request(field: &str) -> Expr {
    let request = node(ExprKind::IdentExpr(cel::expr::Ident { name: "request".to_owned() }));
    let (operand, field) = (Some(Box::new(request)), field.to_owned());
    node(ExprKind::SelectExpr(Box::new(cel::expr::Select { operand, field, test_only: false })))
}

fn call<const N: usize>(function: &str, args: [Expr; N]) -> Expr {
    let call = cel::expr::Call { target: None, function: function.to_owned(), args: args.into() };
    node(ExprKind::CallExpr(Box::new(call)))
}

/// Gives each node an ID of its own.
fn number(expression: &mut Expr, last: &mut i64) {
    *last += 1;
    expression.id = *last;
    let children = match &mut expression.expr_kind {
        Some(ExprKind::CallExpr(call)) => Vec::from_iter(&mut call.args),
        Some(ExprKind::SelectExpr(select)) => Vec::from_iter(select.operand.as_deref_mut()),
        _ => Vec::new(),
    };
    for child in children {
        number(child, last);
    }
}
