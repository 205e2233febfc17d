//! Reads the requests of one call, within its Gateway's limit on bytes.
//!
//! tonic's own reader cannot wait for room before it reads a message, and keeps a buffer as large
//! as the largest one for as long as the call lasts.

use std::sync::Arc;

use bytes::{Buf, Bytes};
use futures::stream::{BoxStream, StreamExt, try_unfold};
use http_body_util::BodyExt;
use hyper::body::Incoming;
use prost::encoding::{DecodeContext, decode_key, skip_field};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tonic::Status;

use super::limits::MAX_REQUEST_BYTES;
use super::stream::WireRequest;

/// A request this small, such as an acknowledgement, never waits for room.
const SMALL_BYTES: usize = 16 << 10;
/// Decoding more than this takes long enough to hold up the other tasks on its thread.
const SLOW_BYTES: usize = 1 << 20;
/// An empty name is two bytes on the wire, and 24 or more once decoded.
const MAX_NAMES: usize = 1 << 20;
/// For all but names. Envoy's node, which lists its extensions, is by far the most of that.
const MAX_OTHER_BYTES: usize = 512 << 10;

pub type Messages = BoxStream<'static, Result<Message, Status>>;

/// A request that has not been decoded.
pub struct Message {
    bytes: Vec<u8>,
    _room: Option<OwnedSemaphorePermit>,
}

pub fn messages(body: Incoming, room: Arc<Semaphore>) -> Messages {
    let reader = Reader { body, unread: Bytes::new(), room };
    try_unfold(reader, async |mut reader| Ok(reader.message().await?.map(|it| (it, reader))))
        .boxed()
}

struct Reader {
    body: Incoming,
    unread: Bytes,
    room: Arc<Semaphore>,
}

impl Reader {
    async fn message(&mut self) -> Result<Option<Message>, Status> {
        let Some(prefix) = self.read(5).await? else { return Ok(None) };
        let mut prefix = &prefix[..];
        let (is_compressed, length) = (prefix.get_u8() != 0, prefix.get_u32());
        if is_compressed {
            return Err(Status::unimplemented("requests must not be compressed"));
        }
        if length as usize > MAX_REQUEST_BYTES {
            return Err(too_large(format_args!("{} MiB", MAX_REQUEST_BYTES >> 20)));
        }
        let mut room = None;
        if length as usize > SMALL_BYTES {
            room = self.room.clone().acquire_many_owned(length).await.ok();
        }
        Ok(self.read(length as usize).await?.map(|bytes| Message { bytes, _room: room }))
    }

    /// `None` if the call ends first.
    async fn read(&mut self, length: usize) -> Result<Option<Vec<u8>>, Status> {
        let mut bytes = Vec::with_capacity(length);
        while bytes.len() < length {
            if self.unread.is_empty() {
                let Some(frame) = self.body.frame().await else { return Ok(None) };
                let frame = frame.map_err(|error| Status::from_error(error.into()))?;
                self.unread = frame.into_data().unwrap_or_default();
            }
            let count = self.unread.len().min(length - bytes.len());
            bytes.extend_from_slice(&self.unread.split_to(count));
        }
        Ok(Some(bytes))
    }
}

impl Message {
    /// Decodes the request and hands it to `handle`. Its room is free only after that.
    pub fn open<R: WireRequest, T>(self, handle: impl FnOnce(R) -> T) -> Result<T, Status> {
        let work = || {
            check_decoded_size(&self.bytes, R::NAME_FIELDS)?;
            <R as prost::Message>::decode(&self.bytes[..]).map(handle).map_err(malformed)
        };
        if self.bytes.len() > SLOW_BYTES { tokio::task::block_in_place(work) } else { work() }
    }
}

/// Refuses a request that would be far larger decoded than it is on the wire.
fn check_decoded_size(mut bytes: &[u8], name_fields: &[u32]) -> Result<(), Status> {
    let (mut names, mut other_bytes) = (0, 0);
    while !bytes.is_empty() {
        let before = bytes.len();
        let (field, wire_type) = decode_key(&mut bytes).map_err(malformed)?;
        skip_field(wire_type, field, &mut bytes, DecodeContext::default()).map_err(malformed)?;
        if name_fields.contains(&field) {
            names += 1;
        } else {
            other_bytes += before - bytes.len();
        }
        if names > MAX_NAMES {
            return Err(too_large(format_args!("{MAX_NAMES} resource names")));
        }
        if other_bytes > MAX_OTHER_BYTES {
            return Err(too_large(format_args!("{} KiB besides names", MAX_OTHER_BYTES >> 10)));
        }
    }
    Ok(())
}

fn too_large(limit: std::fmt::Arguments) -> Status {
    Status::resource_exhausted(format!("a request may hold at most {limit}"))
}

fn malformed(error: prost::DecodeError) -> Status {
    Status::invalid_argument(error.to_string())
}
