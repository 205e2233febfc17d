//! What the holders of one Gateway's credential can make a replica hold, all together.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tonic::Status;

/// A DaemonSet on Kubernetes' largest cluster, 5,000 nodes, has 10,000 pods while it surges.
const MAX_PROXIES: usize = 12_000;
/// A reconnecting delta client lists every resource that it holds.
pub const MAX_REQUEST_BYTES: usize = 64 << 20;
const MAX_UNKNOWN_NAME_KIB: usize = 256 << 10;
const MAX_STREAM_STATE_KIB: usize = 4 << 20;

pub struct Limits {
    pub connections: Limit,
    pub streams: Limit,
    /// Bytes of the large requests that are being read. A request waits until there is room.
    pub request_bytes: Arc<Semaphore>,
    /// Names that proxies ask for or hold, and that are not in the config.
    pub unknown_name_kib: Limit,
    /// Each stream's record of what its proxy holds, and its buffers.
    pub stream_state_kib: Limit,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            connections: Limit::new(MAX_PROXIES, "connections"),
            streams: Limit::new(MAX_PROXIES, "streams"),
            request_bytes: Arc::new(Semaphore::new(MAX_REQUEST_BYTES)),
            unknown_name_kib: Limit::new(MAX_UNKNOWN_NAME_KIB, "KiB of unknown resource names"),
            stream_state_kib: Limit::new(MAX_STREAM_STATE_KIB, "KiB of stream state"),
        }
    }
}

#[derive(Clone)]
pub struct Limit {
    free: Arc<Semaphore>,
    most: usize,
    unit: &'static str,
}

/// One connection's or stream's part of a [`Limit`], until it is dropped.
pub struct Share {
    limit: Limit,
    held: OwnedSemaphorePermit,
}

#[derive(Debug, thiserror::Error)]
#[error("this Gateway's proxies have reached a replica's limit of {most} {unit}")]
pub struct Exceeded {
    most: usize,
    unit: &'static str,
}

impl From<Exceeded> for Status {
    fn from(error: Exceeded) -> Self {
        Self::resource_exhausted(error.to_string())
    }
}

impl Limit {
    pub fn new(most: usize, unit: &'static str) -> Self {
        Self { free: Arc::new(Semaphore::new(most)), most, unit }
    }

    pub fn take(&self, amount: usize) -> Result<Share, Exceeded> {
        Ok(Share { held: self.permits(amount)?, limit: self.clone() })
    }

    fn permits(&self, amount: usize) -> Result<OwnedSemaphorePermit, Exceeded> {
        let take = |amount| self.free.clone().try_acquire_many_owned(amount).ok();
        amount.try_into().ok().and_then(take).ok_or(Exceeded { most: self.most, unit: self.unit })
    }
}

impl Share {
    pub fn resize(&mut self, amount: usize) -> Result<(), Exceeded> {
        let held = self.held.num_permits();
        if amount > held {
            self.held.merge(self.limit.permits(amount - held)?);
        } else {
            drop(self.held.split(held - amount));
        }
        Ok(())
    }
}
