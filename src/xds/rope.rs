//! Bytes in shared pieces, so that a change to a large resource copies and hashes only its own.

use std::sync::Arc;

use prost::encoding::{WireType, encode_key, encode_varint};

use crate::ir::content_hash;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rope {
    hash: u64,
    len: usize,
    content: Content,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Content {
    Piece(Arc<[u8]>),
    Joined(Arc<[Rope]>),
}

impl Rope {
    /// Of the bytes, and of how they were joined.
    pub fn hash(&self) -> u64 {
        self.hash
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn to_vec(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.len);
        self.for_each_piece(&mut |piece| bytes.extend_from_slice(piece));
        bytes
    }

    pub fn for_each_piece(&self, visit: &mut impl FnMut(&[u8])) {
        match &self.content {
            Content::Piece(bytes) => visit(bytes),
            Content::Joined(ropes) => ropes.iter().for_each(|rope| rope.for_each_piece(visit)),
        }
    }

    /// This protobuf message as a field of another.
    pub fn into_field(self, number: u32) -> Self {
        let mut start = Vec::new();
        start_field(number, self.len, &mut start);
        Self::from_iter([start.into(), self])
    }
}

/// Appends an encoded protobuf message to another, as one of its fields.
pub fn append_field(number: u32, message: &[u8], parent: &mut Vec<u8>) {
    start_field(number, message.len(), parent);
    parent.extend_from_slice(message);
}

fn start_field(number: u32, len: usize, parent: &mut Vec<u8>) {
    encode_key(number, WireType::LengthDelimited, parent);
    encode_varint(len as u64, parent);
}

impl From<Vec<u8>> for Rope {
    fn from(bytes: Vec<u8>) -> Self {
        let hash = xxhash_rust::xxh3::xxh3_64(&bytes);
        Self { hash, len: bytes.len(), content: Content::Piece(bytes.into()) }
    }
}

impl FromIterator<Rope> for Rope {
    fn from_iter<I: IntoIterator<Item = Rope>>(ropes: I) -> Self {
        let ropes: Arc<[Rope]> = ropes.into_iter().filter(|rope| rope.len > 0).collect();
        Self {
            hash: content_hash(&Vec::from_iter(ropes.iter().map(Rope::hash))),
            len: ropes.iter().map(Rope::len).sum(),
            content: Content::Joined(ropes),
        }
    }
}
