//! How long to wait before trying again.

use std::time::Duration;

const FIRST: Duration = Duration::from_millis(200);
const LONGEST: Duration = Duration::from_secs(10);

/// Delays that double up to a limit, each lengthened at random so that replicas drift apart.
#[derive(Clone, Copy, Debug, Default)]
pub struct Backoff {
    last: Duration,
}

impl Backoff {
    pub fn next_delay(&mut self) -> Duration {
        self.last = (self.last * 2).clamp(FIRST, LONGEST);
        self.last.mul_f64(1.0 + fastrand::f64() / 4.0)
    }

    pub fn reset(&mut self) {
        *self = Self::default();
    }
}
