//! A token bucket, for work that must not run away: repairs, Events and warnings.

use std::time::Duration;

use tokio::time::Instant;

/// Allows `BURST` at once, and then one every `SECONDS`.
#[derive(Default)]
pub struct TokenBucket<const BURST: u32, const SECONDS: u64> {
    full_at: Option<Instant>,
}

impl<const BURST: u32, const SECONDS: u64> TokenBucket<BURST, SECONDS> {
    const PERIOD: Duration = Duration::from_secs(SECONDS);

    pub fn spend(&mut self) {
        let now = Instant::now();
        self.full_at = Some(self.full_at.map_or(now, |at| at.max(now)) + Self::PERIOD);
    }

    /// Spends one if there is one.
    pub fn try_spend(&mut self) -> bool {
        let allowed = self.wait_for(1).is_none();
        if allowed {
            self.spend();
        }
        allowed
    }

    /// How long until the bucket holds this many; `None` if it does.
    pub fn wait_for(&self, count: u32) -> Option<Duration> {
        let owed = self.full_at?.saturating_duration_since(Instant::now());
        owed.checked_sub(Self::PERIOD * (BURST - count)).filter(|wait| !wait.is_zero())
    }
}

#[cfg(test)]
#[tokio::test(start_paused = true)]
async fn it_allows_a_burst_and_then_one_each_period() {
    let (mut bucket, minute) = (TokenBucket::<5, 60>::default(), Duration::from_secs(60));
    assert_eq!((0..9).filter(|_| bucket.try_spend()).count(), 5);
    assert_eq!(bucket.wait_for(1), Some(minute));
    tokio::time::advance(minute).await;
    assert_eq!([bucket.wait_for(1), bucket.wait_for(2)], [None, Some(minute)]);
}
