//! The scripts that replace errors and rewrite responses.
//!
//! Envoy's own filter for custom responses reaches a page only by routing the request again, and no
//! filter edits cookies. A script costs each worker an interpreter, so a slot runs one for all its
//! sets, and gives it their settings as data and never as code.

use envoy_types::pb::google::protobuf::{ListValue, Struct, Value, value::Kind};
use extensions::filters::http::lua::v3::Lua;
use serde_json::{Map, Value as Json, json};

use super::composite::{self, HeaderStart};
use super::{headers, set_header};
use crate::ir::{self, ErrorContent, FilterSet, Name, Phase};
use crate::xds::encode::proto::{self, Any, Append, core::TypedExtensionConfig, extensions};

/// Tells `errors.lua` what made a response. The script removes it.
const CAUSE_HEADER: &str = "x-gatewright-cause";

/// The filters for a slot's sets of one phase. A missing set changes no response.
pub fn filters<'a>(
    phase: Phase,
    sets: impl Iterator<Item = (&'a Name, &'a FilterSet)>,
) -> Vec<TypedExtensionConfig> {
    let context = Map::from_iter(sets.map(|(name, set)| (name.to_string(), settings(set))));
    let filters = match phase {
        _ if context.is_empty() => Vec::new(),
        Phase::Errors => {
            let details = "%RESPONSE_CODE_DETAILS%".to_owned();
            let cause =
                proto::formatted_header(CAUSE_HEADER, details, Append::OverwriteIfExistsOrAdd);
            // A response meets the later filter first.
            vec![
                script(include_str!("scripts/errors.lua"), context),
                headers::add_to_response(cause),
            ]
        }
        _ => vec![script(include_str!("scripts/rewriting.lua"), context)],
    };
    let if_named = |(index, filter): (usize, Any)| {
        let is_named = (HeaderStart(set_header(phase), ""), composite::run(filter));
        let matcher = composite::by_first_header([is_named], None);
        proto::extension(format!("{phase}-{index}"), composite::filter(matcher))
    };
    filters.into_iter().enumerate().map(if_named).collect()
}

fn script(source: &str, context: Map<String, Json>) -> Any {
    proto::pack_any(Lua {
        default_source_code: proto::inline(source),
        filter_context: Some(table(context)),
        clear_route_cache: proto::boolean(false),
        ..Default::default()
    })
}

fn settings(set: &FilterSet) -> Json {
    match set {
        FilterSet::Errors(errors) => json!({
            "sparesRefusals": errors.spares_refusals,
            "replacements": Vec::from_iter(errors.replacements.items.iter().map(replacement)),
        }),
        FilterSet::Rewriting { cookies, locations } => json!({
            "cookies": Vec::from_iter(cookies.iter().map(cookie)),
            "locations": locations,
        }),
        FilterSet::BeforeRouting(_)
        | FilterSet::Shaping(_)
        | FilterSet::RateLimit { .. }
        | FilterSet::Protection(_) => Json::Null,
    }
}

fn replacement(ir::Replacement { codes, source, status, content }: &ir::Replacement) -> Json {
    let mut settings = match content {
        ErrorContent::Body { text, content_type } => {
            json!({ "body": text, "contentType": content_type })
        }
        ErrorContent::Redirect(url) => json!({ "location": url }),
        ErrorContent::Page { cluster, path, headers, sets_status } => {
            let headers = headers.iter().map(|(name, value)| (name.to_string(), json!(value)));
            let headers = Map::from_iter(headers);
            let page = json!({ "cluster": cluster, "path": path, "headers": headers });
            json!({ "page": page, "setsStatus": sets_status.then_some(true) })
        }
    };
    settings["codes"] = members(codes);
    settings["source"] = json!(source);
    settings["status"] = json!(status.map(|status| status.to_string()));
    settings
}

fn cookie(rule: &ir::CookieRewrite) -> Json {
    json!({
        "names": (!rule.names.is_empty()).then(|| members(&rule.names)),
        "domain": rule.domain.as_ref().map(|(from, to)| json!({ "from": from, "to": to })),
        "path": rule.path.as_ref().map(|(from, to)| json!({ "from": from, "to": to })),
        "sameSite": rule.same_site,
        "secure": rule.secure,
        "httpOnly": rule.http_only,
    })
}

/// A set, as Lua writes one.
fn members(items: &[impl ToString]) -> Json {
    items.iter().map(|item| (item.to_string(), true)).collect()
}

/// Leaves out the nulls, which the scripts then read as nil.
fn table(fields: Map<String, Json>) -> Struct {
    let fields = fields.into_iter().filter_map(|(name, json)| Some((name, value(json)?)));
    Struct { fields: fields.collect() }
}

fn value(json: Json) -> Option<Value> {
    let kind = match json {
        Json::Null => return None,
        Json::Bool(flag) => Kind::BoolValue(flag),
        Json::Number(number) => Kind::NumberValue(number.as_f64()?),
        Json::String(text) => Kind::StringValue(text),
        Json::Array(items) => {
            Kind::ListValue(ListValue { values: items.into_iter().filter_map(value).collect() })
        }
        Json::Object(fields) => Kind::StructValue(table(fields)),
    };
    Some(Value { kind: Some(kind) })
}
