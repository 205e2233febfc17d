//! Resources in Envoy's own JSON form, for people.

use anyhow::{Context, Result};
use prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage, ReflectMessage, SerializeOptions};
use serde_json::{Map, Value};
use std::sync::LazyLock;

use super::bootstrap::VERIFIER_LINES;
use super::encode::{Encoder, LIMITS, PROBE};
use super::{Options, canonical::DESCRIPTORS, resource::Type};
use crate::ir;

static POOL: LazyLock<DescriptorPool> =
    LazyLock::new(|| DescriptorPool::decode(DESCRIPTORS).unwrap_or_default());

const FILTER_SWITCH: &str = "envoy.config.route.v3.FilterConfig";
const REDACTED: &str = "[redacted]";

/// Scopes are left out: each HTTP port has 256 that only say which table a host bucket uses.
const SECTIONS: [(&str, Type); 7] = [
    ("listeners", Type::Listener),
    ("filter_chains", Type::FilterChain),
    ("routes", Type::Table),
    ("extensions", Type::Extension),
    ("clusters", Type::Cluster),
    ("endpoints", Type::Endpoints),
    ("secrets", Type::Secret),
];

/// One Gateway's resources, with keys redacted.
pub fn dump(proxy: &ir::Proxy, options: &Options) -> Result<Value> {
    let mut encoder = Encoder::new(options.clone());
    let config = encoder.update(proxy);
    let mut sections = Map::new();
    for (section, kind) in SECTIONS {
        let resources = (config.resources[kind].iter())
            .filter(|(name, resource)| &***name != PROBE && !resource.ir.is_empty_slot());
        let mut list = resources
            .map(|(name, resource)| to_json(kind, &resource.bytes.to_vec()).context(name.clone()))
            .collect::<Result<Vec<_>>>()?;
        let slots = &config.resources[Type::Extension];
        let is_empty = |name: &str| slots.get(name).is_some_and(|it| it.ir.is_empty_slot());
        for resource in &mut list {
            visit(resource, &|value| {
                drop_empty_slots(value, &is_empty);
                if let Some(lines) =
                    value.get_mut("value").and_then(|it| it.get_mut(VERIFIER_LINES))
                {
                    *lines = REDACTED.into();
                }
                if value["@type"].as_str().is_some_and(|url| url.ends_with(FILTER_SWITCH)) {
                    value["config"] = Map::new().into();
                }
            });
        }
        if !list.is_empty() {
            sections.insert(section.to_owned(), list.into());
        }
    }
    let mut dump = Value::Object(sections);
    dump.sort_all_objects();
    Ok(dump)
}

/// A listener can have over 150 slots, and those that are empty would bury the rest of it.
fn drop_empty_slots(value: &mut Value, is_empty: &impl Fn(&str) -> bool) {
    const LIMIT_SLOTS: &str = "/typed_config/xds_matcher/matcher_tree/exact_match_map/map";
    let names_empty = |name: &Value| name.as_str().is_some_and(is_empty);
    if let Some(Value::Array(filters)) = value.get_mut("http_filters") {
        filters.retain_mut(|filter| {
            if filter["name"] == LIMITS
                && let Some(Value::Object(slots)) = filter.pointer_mut(LIMIT_SLOTS)
            {
                slots.retain(|_, it| {
                    !names_empty(&it["action"]["typed_config"]["dynamic_config"]["name"])
                });
                return !slots.is_empty();
            }
            !names_empty(&filter["name"])
        });
    }
}

fn visit(value: &mut Value, change: &impl Fn(&mut Value)) {
    change(value);
    match value {
        Value::Array(items) => items.iter_mut().for_each(|it| visit(it, change)),
        Value::Object(fields) => fields.values_mut().for_each(|it| visit(it, change)),
        _ => {}
    }
}

fn to_json(kind: Type, bytes: &[u8]) -> Result<Value> {
    let mut message = unpack(kind.url(), bytes)?;
    redact(&mut message, false)?;
    let options = SerializeOptions::new().use_proto_field_name(true);
    let mut json = message.serialize_with_options(serde_json::value::Serializer, &options)?;
    json["@type"] = kind.url().into();
    Ok(json)
}

fn unpack(type_url: &str, bytes: &[u8]) -> Result<DynamicMessage> {
    let name = type_url.rsplit('/').next().unwrap_or_default();
    let descriptor = (POOL.get_message_by_name(name))
        .with_context(|| format!("{name} is missing from scripts/generate-descriptors"))?;
    Ok(DynamicMessage::decode(descriptor, bytes)?)
}

/// Blanks whatever Envoy's API marks as sensitive, inside packed messages too.
fn redact(message: &mut DynamicMessage, sensitive: bool) -> Result<()> {
    use prost_reflect::Value::{Bytes, String};
    match message.descriptor().full_name() {
        "google.protobuf.Any" => {
            let any: prost_types::Any = message.transcode_to()?;
            let mut inner = unpack(&any.type_url, &any.value)?;
            redact(&mut inner, sensitive)?;
            message.try_set_field_by_name("value", Bytes(inner.encode_to_vec().into()))?;
        }
        // Its empty `config`, which turns a filter on, has no type to unpack or print.
        FILTER_SWITCH => message.clear_field_by_name("config"),
        // We send bytes only where they are secret, as a script with a password file is.
        "envoy.config.core.v3.DataSource"
            if sensitive || message.has_field_by_name("inline_bytes") =>
        {
            message.try_set_field_by_name("inline_string", String(REDACTED.to_owned()))?;
        }
        _ => {
            let marker = POOL.get_extension_by_name("udpa.annotations.sensitive");
            let marker = marker.context("the descriptors lack the sensitive option")?;
            for (field, value) in message.fields_mut() {
                redact_value(value, sensitive || field.options().has_extension(&marker))?;
            }
        }
    }
    Ok(())
}

fn redact_value(value: &mut prost_reflect::Value, sensitive: bool) -> Result<()> {
    use prost_reflect::Value::*;
    match value {
        String(text) if sensitive => *text = REDACTED.to_owned(),
        Bytes(bytes) if sensitive => *bytes = REDACTED.into(),
        Message(message) => redact(message, sensitive)?,
        List(items) => items.iter_mut().try_for_each(|item| redact_value(item, sensitive))?,
        Map(items) => items.values_mut().try_for_each(|item| redact_value(item, sensitive))?,
        _ => {}
    }
    Ok(())
}
