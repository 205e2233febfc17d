//! Encodes a message to the same bytes every time.
//!
//! The generated types keep maps in `HashMap`s, whose order is random, and Envoy drains a
//! listener whose bytes changed. Sorting map entries changes no length, so it is done in place.

use std::{collections::HashMap, ops::Range, sync::LazyLock};

use prost::encoding::{WireType, decode_key, decode_varint};
use prost::{Message, Name};

/// Every Envoy type that we send, made by `scripts/generate-descriptors`.
pub(super) const DESCRIPTORS: &[u8] = include_bytes!("descriptors.pb");

pub(super) fn encode<M: Message + Name>(message: &M) -> Vec<u8> {
    let mut bytes = message.encode_to_vec();
    if let Some(&shape) = SHAPES.by_name.get(M::full_name().as_str()) {
        sort_maps(&mut bytes, shape);
    }
    bytes
}

fn sort_maps(bytes: &mut [u8], shape: usize) {
    let shape = &SHAPES.all[shape];
    let mut packed_type = None;
    let mut entries: Vec<Field> = Vec::new();
    let mut at = 0;
    while let Some(field) = next_field(bytes, at) {
        at = field.body.end;
        if entries.last().is_some_and(|entry| entry.number != field.number) {
            sort_entries(bytes, &std::mem::take(&mut entries));
        }
        let nested = match (shape.is_any, field.number) {
            (true, 1) => {
                packed_type = shape_of_url(&bytes[field.body.clone()]);
                None
            }
            (true, _) => packed_type,
            (false, number) => shape.fields.iter().find(|(n, _)| *n == number).map(|(_, s)| *s),
        };
        if let Some(nested) = nested {
            sort_maps(&mut bytes[field.body.clone()], nested);
            if SHAPES.all[nested].is_map_entry {
                entries.push(field);
            }
        }
    }
    sort_entries(bytes, &entries);
}

fn shape_of_url(url: &[u8]) -> Option<usize> {
    SHAPES.by_name.get(str::from_utf8(url).ok()?.rsplit('/').next()?).copied()
}

/// Sorts a run of adjacent fields.
fn sort_entries(bytes: &mut [u8], entries: &[Field]) {
    if let [first, .., last] = entries {
        let mut sorted: Vec<_> = entries.iter().map(|e| &bytes[e.start..e.body.end]).collect();
        sorted.sort_unstable();
        let sorted = sorted.concat();
        bytes[first.start..last.body.end].copy_from_slice(&sorted);
    }
}

struct Field {
    number: u32,
    start: usize,
    body: Range<usize>,
}

fn next_field(bytes: &[u8], start: usize) -> Option<Field> {
    let mut rest = bytes.get(start..).filter(|rest| !rest.is_empty())?;
    let (number, wire_type) = decode_key(&mut rest).ok()?;
    let length = match wire_type {
        WireType::LengthDelimited => decode_varint(&mut rest).ok()? as usize,
        WireType::Varint => decode_varint(&mut rest).map(|_| 0).ok()?,
        WireType::SixtyFourBit => 8,
        WireType::ThirtyTwoBit => 4,
        WireType::StartGroup | WireType::EndGroup => return None,
    };
    let body = bytes.len() - rest.len();
    (length <= rest.len()).then(|| Field { number, start, body: body..body + length })
}

/// Where messages nest. A full descriptor pool would double an idle controller's memory.
struct Shapes {
    by_name: HashMap<String, usize>,
    all: Vec<Shape>,
}

struct Shape {
    is_any: bool,
    is_map_entry: bool,
    /// Field number and shape, for the fields that are messages.
    fields: Vec<(u32, usize)>,
}

static SHAPES: LazyLock<Shapes> = LazyLock::new(|| {
    let files = FileSet::decode(DESCRIPTORS).unwrap_or_default().files;
    let mut queue: Vec<_> = (files.iter())
        .flat_map(|file| file.messages.iter().map(|message| (file.package.clone(), message)))
        .collect();
    let mut messages = Vec::new();
    while let Some((scope, message)) = queue.pop() {
        let name = format!("{scope}.{}", message.name);
        queue.extend(message.nested.iter().map(|nested| (name.clone(), nested)));
        messages.push((name, message));
    }
    let by_name: HashMap<_, _> = messages.iter().map(|(name, _)| name.clone()).zip(0..).collect();
    let nested =
        |field: &FieldType| Some((field.number, *by_name.get(field.type_name.strip_prefix('.')?)?));
    let shape = |(name, message): &(String, &MessageType)| Shape {
        is_any: name == "google.protobuf.Any",
        is_map_entry: message.options.as_ref().is_some_and(|options| options.map_entry),
        fields: message.fields.iter().filter_map(nested).collect(),
    };
    Shapes { all: messages.iter().map(shape).collect(), by_name }
});

// The little that we read of `descriptor.proto`.

#[derive(Message)]
struct FileSet {
    #[prost(message, repeated, tag = 1)]
    files: Vec<File>,
}

#[derive(Message)]
struct File {
    #[prost(string, tag = 2)]
    package: String,
    #[prost(message, repeated, tag = 4)]
    messages: Vec<MessageType>,
}

#[derive(Message)]
struct MessageType {
    #[prost(string, tag = 1)]
    name: String,
    #[prost(message, repeated, tag = 2)]
    fields: Vec<FieldType>,
    #[prost(message, repeated, tag = 3)]
    nested: Vec<MessageType>,
    #[prost(message, optional, tag = 7)]
    options: Option<MessageOptions>,
}

#[derive(Message)]
struct FieldType {
    #[prost(uint32, tag = 3)]
    number: u32,
    #[prost(string, tag = 6)]
    type_name: String,
}

#[derive(Message)]
struct MessageOptions {
    #[prost(bool, tag = 7)]
    map_entry: bool,
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use envoy_types::pb::envoy::config::route::v3::{Route, VirtualHost};
    use envoy_types::{pb::google::protobuf::Any, util::pack_any};

    use super::*;

    fn with_map(value: impl Fn() -> Any) -> Route {
        let typed_per_filter_config = (0..6).map(|i| (format!("filter-{i}"), value())).collect();
        Route { typed_per_filter_config, ..Default::default() }
    }

    #[test]
    fn maps_inside_packed_messages_inside_maps_give_one_byte_string() {
        let host = || VirtualHost {
            routes: vec![with_map(|| pack_any(with_map(Any::default)))],
            ..Default::default()
        };
        let plain: HashSet<_> = (0..20).map(|_| host().encode_to_vec()).collect();
        assert!(plain.len() > 1);
        let canonical: HashSet<_> = (0..20).map(|_| encode(&host())).collect();
        assert_eq!(canonical.len(), 1);
    }

    #[test]
    fn sorting_keeps_the_meaning() {
        let route = with_map(Any::default);
        assert_eq!(Route::decode(&*encode(&route)).unwrap(), route);
    }
}
