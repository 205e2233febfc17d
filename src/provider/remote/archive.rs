//! The last good answers, in the form in which they outlive a process.

use std::collections::BTreeMap;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use serde::{Deserialize, Serialize};
use serde_json::{json, value::RawValue};

use crate::api::remote::{Answer, Query, Reach};

/// What a store calls the archive. Another format gets another name, so versions can share a store.
pub const FORMAT: &str = "answers.v1";
/// A Secret holds 1 MiB.
const MAX_BYTES: usize = 768 << 10;
/// An answer outlasts its use by this much, so that an object can be replaced during an outage.
const UNUSED_LIFETIME: UnixMillis = 3_600_000;

pub type UnixMillis = u64;

pub fn now() -> UnixMillis {
    jiff::Timestamp::now().as_millisecond().unsigned_abs()
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Found {
    pub answer: Answer,
    pub at: UnixMillis,
}

impl Found {
    /// A time far ahead counts as long ago, or one wrong clock could pin an answer for good.
    pub fn most_recent<'a>(
        one: Option<&'a Self>,
        other: Option<&'a Self>,
        now: UnixMillis,
    ) -> Option<&'a Self> {
        one.into_iter().chain(other).min_by_key(|found| found.at.abs_diff(now))
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    /// For whoever reads the store.
    subject: String,
    found: Found,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    unused_since: Option<UnixMillis>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Archive(BTreeMap<String, Entry>);

impl Archive {
    /// Each entry is read by itself, so that one provider's document cannot spoil the others.
    pub fn decode(bytes: &[u8]) -> Self {
        let entries: BTreeMap<String, &RawValue> = serde_json::from_slice(bytes)
            .inspect_err(
                |error| tracing::warn!(%error, "the stored answers to lookups are damaged"),
            )
            .unwrap_or_default();
        let read = |(key, raw): (_, &RawValue)| Some((key, serde_json::from_str(raw.get()).ok()?));
        Self(entries.into_iter().filter_map(read).collect())
    }

    pub fn encode(&self) -> serde_json::Result<Vec<u8>> {
        serde_json::to_vec(&self.0)
    }

    pub fn get(&self, query: &Query, reach: Reach) -> Option<&Found> {
        self.0.get(&key(query, reach)).map(|entry| &entry.found)
    }

    /// What to store, given every query in use and our own answer to it. An answer that was only
    /// confirmed changes nothing.
    pub fn revised<'a>(
        &self,
        in_use: impl Iterator<Item = (&'a Query, Option<&'a Found>)>,
        reach: Reach,
        now: UnixMillis,
    ) -> Self {
        let mut entries = self.0.clone();
        for entry in entries.values_mut() {
            entry.unused_since = entry.unused_since.or(Some(now));
        }
        for (query, own) in in_use {
            let key = key(query, reach);
            let stored = self.0.get(&key).map(|entry| &entry.found);
            let news = own.filter(|own| stored.is_none_or(|stored| stored.answer != own.answer));
            if let Some(found) = Found::most_recent(news, stored, now).cloned() {
                let subject = query.subject().to_owned();
                entries.insert(key, Entry { subject, found, unused_since: None });
            }
        }
        entries
            .retain(|_, entry| entry.unused_since.unwrap_or(now).abs_diff(now) < UNUSED_LIFETIME);
        self.fitting(entries)
    }

    /// Those in use come first. Among them neither a newcomer nor a larger one displaces another.
    fn fitting(&self, entries: BTreeMap<String, Entry>) -> Self {
        let size = |pair: &(String, Entry)| json!(pair).to_string().len();
        let mut sized = Vec::from_iter(entries.into_iter().map(|pair| (size(&pair), pair)));
        sized.sort_by_key(|(size, (key, entry))| {
            (entry.unused_since.is_some(), !self.0.contains_key(key), *size)
        });
        let (mut kept, mut room) = (BTreeMap::new(), MAX_BYTES);
        for (size, (key, entry)) in sized {
            if size <= room {
                room -= size;
                kept.insert(key, entry);
            } else if entry.unused_since.is_none() {
                let subject = entry.subject;
                tracing::warn!(?subject, size, "there is no room to store the answer to a lookup");
            }
        }
        Self(kept)
    }
}

/// A document counts only for the CA that verified it, and for the reach that allowed its fetching.
/// Tenants choose the rest, hence a hash that resists collisions.
fn key(query: &Query, reach: Reach) -> String {
    let identity = match query {
        Query::Addresses(name) => json!([name]),
        Query::Document { url, ca_bundle, required_field } => {
            json!([url, ca_bundle, required_field, reach.local_providers])
        }
    };
    let digest = ring::digest::digest(&ring::digest::SHA256, identity.to_string().as_bytes());
    BASE64_URL_SAFE_NO_PAD.encode(digest)
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    const REACH: Reach = Reach::FROM_FILES;

    fn query(url: &str) -> Query {
        Query::Document { url: url.into(), ca_bundle: None, required_field: "keys" }
    }

    fn found(document: impl Into<Value>, at: UnixMillis) -> Found {
        Found { answer: Answer::Document(document.into().into()), at }
    }

    /// The archive as the next reader finds it.
    fn revise(archive: &Archive, in_use: &[(&str, Option<Found>)], now: UnixMillis) -> Archive {
        let in_use = Vec::from_iter(in_use.iter().map(|(url, own)| (query(url), own.as_ref())));
        let revised = archive.revised(in_use.iter().map(|(query, own)| (query, *own)), REACH, now);
        let bytes = revised.encode().unwrap();
        assert!(bytes.len() <= MAX_BYTES);
        Archive::decode(&bytes)
    }

    fn holding_a() -> Archive {
        revise(&Archive::default(), &[("a", Some(found("first", 10)))], 10)
    }

    fn subjects(archive: &Archive) -> String {
        let mut subjects = Vec::from_iter(archive.0.values().map(|entry| &*entry.subject));
        subjects.sort();
        subjects.concat()
    }

    #[test]
    fn only_a_later_and_different_answer_changes_an_entry() {
        let archive = holding_a();
        for own in [None, Some(found("first", 20)), Some(found("earlier", 5))] {
            assert_eq!(revise(&archive, &[("a", own)], 20), archive);
        }
        let rotated = revise(&archive, &[("a", Some(found("second", 20)))], 20);
        assert_eq!(rotated.get(&query("a"), REACH), Some(&found("second", 20)));
    }

    #[test]
    fn an_answer_dated_far_ahead_is_still_replaced() {
        let archive = revise(&Archive::default(), &[("a", Some(found("first", 9000)))], 9000);
        let archive = revise(&archive, &[("a", Some(found("second", 20)))], 20);
        assert_eq!(archive.get(&query("a"), REACH), Some(&found("second", 20)));
    }

    #[test]
    fn an_answer_is_dropped_an_hour_after_its_last_use() {
        let unused = revise(&holding_a(), &[], 20);
        assert_eq!(revise(&unused, &[], 19 + UNUSED_LIFETIME), unused);
        assert_eq!(revise(&unused, &[], 20 + UNUSED_LIFETIME), Archive::default());
        assert_eq!(revise(&unused, &[("a", None)], 20 + UNUSED_LIFETIME), holding_a());
    }

    #[test]
    fn a_document_is_not_recalled_for_another_ca_or_once_local_addresses_are_forbidden() {
        let archive = holding_a();
        let other_ca = Query::Document {
            url: "a".into(),
            ca_bundle: Some("x".into()),
            required_field: "keys",
        };
        assert_eq!(archive.get(&other_ca, REACH), None);
        assert_eq!(archive.get(&query("a"), Reach { local_providers: false, ..REACH }), None);
    }

    #[test]
    fn a_newcomer_displaces_only_what_is_unused() {
        let share = |percent| Some(found("x".repeat(MAX_BYTES * percent / 100), 10));
        let full = revise(&Archive::default(), &[("a", share(45)), ("b", share(45))], 10);
        let crowded = [("a", None), ("b", None), ("c", share(20)), ("d", share(5))];
        assert_eq!(subjects(&revise(&full, &crowded, 20)), "abd");
        assert_eq!(subjects(&revise(&full, &crowded[1..], 20)), "bcd");
    }

    #[test]
    fn a_document_too_deep_to_read_back_spoils_no_other() {
        let deep = (0..126).fold(json!(0), |inner, _| json!([inner]));
        let archive = revise(&holding_a(), &[("a", None), ("b", Some(found(deep, 20)))], 20);
        assert_eq!(archive, holding_a());
    }

    #[test]
    fn what_the_first_format_stored_still_opens() {
        let stored = r#"{"el0dTbBjmshMa_Ov6eyaMO8XyOpNjnB1LdhZ_Sc636k":
            {"subject":"a.test","found":{"answer":{"addresses":["192.0.2.1"]},"at":7}}}"#;
        let answer = Answer::Addresses(["192.0.2.1".parse().unwrap()].into());
        let archive = Archive::decode(stored.as_bytes());
        let recalled = archive.get(&Query::Addresses("a.test".into()), REACH);
        assert_eq!(recalled, Some(&Found { answer, at: 7 }));
    }
}
