//! Resources in Envoy's own JSON form, for people.

use anyhow::{Context, Result};
use prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage, ReflectMessage, SerializeOptions};
use serde_json::{Map, Value};
use std::sync::LazyLock;

use super::encode::{Encoder, PROBE};
use super::{Options, canonical::DESCRIPTORS, resource::Type};
use crate::ir;

static POOL: LazyLock<DescriptorPool> =
    LazyLock::new(|| DescriptorPool::decode(DESCRIPTORS).unwrap_or_default());

const REDACTED: &str = "[redacted]";

/// Scopes are left out: each HTTP port has 256 that only say which table a host bucket uses.
const SECTIONS: [(&str, Type); 6] = [
    ("listeners", Type::Listener),
    ("routes", Type::Table),
    ("extensions", Type::Relay),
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
        let resources = config.resources[kind].iter().filter(|(name, _)| &***name != PROBE);
        let list = resources
            .map(|(name, resource)| to_json(kind, &resource.bytes).context(name.clone()))
            .collect::<Result<Vec<_>>>()?;
        if !list.is_empty() {
            sections.insert(section.to_owned(), list.into());
        }
    }
    let mut dump = Value::Object(sections);
    dump.sort_all_objects();
    Ok(dump)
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
        "envoy.config.core.v3.DataSource" if sensitive => {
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
