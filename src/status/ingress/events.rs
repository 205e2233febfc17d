//! Which findings are yet to be announced, and when. An Event is all that the owner of an Ingress
//! hears, so none is dropped for lack of time: it waits for its turn.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use tokio::time::Instant;

use crate::api::ObjectId;
use crate::gatewayapi::verdict::Finding;
use crate::ir::content_hash;

/// The time between two Ingresses' turns.
const TURN: Duration = Duration::from_millis(200);
/// How many turns may be taken at once after a quiet spell.
const BURST: u32 = 25;
const MOST_IN_A_TURN: usize = 8;
/// The API server keeps an Event for an hour.
const REPEAT: Duration = Duration::from_secs(50 * 60);

#[derive(Default)]
pub struct Announcer {
    ingresses: HashMap<ObjectId, Announced>,
    /// When all the turns that were given out will have been taken.
    free_at: Option<Instant>,
}

struct Announced {
    /// Hashes of the findings, each with the UID of the Ingress.
    findings: BTreeSet<u64>,
    since: Instant,
    turn: Option<Instant>,
}

impl Announcer {
    /// The findings to announce now, and when to ask again.
    pub fn due(
        &mut self,
        id: &ObjectId,
        uid: &str,
        mut findings: Vec<Finding>,
    ) -> (Vec<Finding>, Option<Instant>) {
        let now = Instant::now();
        if findings.is_empty() {
            self.forget(id);
            return (findings, None);
        }
        let fresh = || Announced { findings: BTreeSet::new(), since: now, turn: None };
        let announced = self.ingresses.entry(id.clone()).or_insert_with(fresh);
        if now >= announced.since + REPEAT {
            *announced = fresh();
        }
        let hash = |finding: &Finding| content_hash(&(uid, finding));
        announced.findings =
            &announced.findings & &findings.iter().map(hash).collect::<BTreeSet<_>>();
        findings.retain(|finding| !announced.findings.contains(&hash(finding)));
        if findings.is_empty() {
            return (findings, Some(announced.since + REPEAT));
        }
        let turn = *announced.turn.get_or_insert_with(|| {
            let free_at = self.free_at.map_or(now, |at| at.max(now)) + TURN;
            self.free_at = Some(free_at);
            now + (free_at - now).saturating_sub(TURN * BURST)
        });
        if now < turn {
            return (Vec::new(), Some(turn));
        }
        announced.turn = None;
        let again = if findings.len() > MOST_IN_A_TURN { now } else { announced.since + REPEAT };
        findings.truncate(MOST_IN_A_TURN);
        announced.findings.extend(findings.iter().map(hash));
        (findings, Some(again))
    }

    pub fn forget(&mut self, id: &ObjectId) {
        self.ingresses.remove(id);
    }
}

#[cfg(test)]
mod tests {
    use tokio::time::advance;

    use super::*;
    use crate::api::{Key, Kind};

    fn ingress(number: u32) -> ObjectId {
        ObjectId { kind: Kind::Ingress, key: Key::new("shop", format!("n{number}")) }
    }

    fn findings(count: usize) -> Vec<Finding> {
        (0..count).map(|field| Finding::error("Invalid", field, "is wrong")).collect()
    }

    #[tokio::test(start_paused = true)]
    async fn a_finding_is_announced_once_and_again_before_its_event_expires() {
        let mut announcer = Announcer::default();
        let mut count = |known| announcer.due(&ingress(0), "uid", findings(known)).0.len();
        assert_eq!([1, 1, 2, 1, 2, 11, 11, 11].map(&mut count), [1, 0, 1, 0, 1, 8, 1, 0]);
        advance(REPEAT).await;
        assert_eq!([2, 2].map(&mut count), [2, 0]);
    }

    #[tokio::test(start_paused = true)]
    async fn beyond_a_burst_each_ingress_waits_for_its_turn() {
        let mut announcer = Announcer::default();
        let mut ask = |number| announcer.due(&ingress(number), "uid", findings(1));
        let first = Vec::from_iter((0..100).map(&mut ask));
        assert_eq!(first.iter().filter(|(due, _)| !due.is_empty()).count(), BURST as usize);
        for (number, (_, turn)) in (0..).zip(first).skip(BURST as usize) {
            assert_eq!(ask(number), (Vec::new(), turn));
            assert_eq!(turn, Some(Instant::now() + TURN));
            advance(TURN).await;
            assert_eq!(ask(number).0.len(), 1);
        }
    }
}
