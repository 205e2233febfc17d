//! A host's rules, in the order in which they are tried.

use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use imbl::OrdMap;

use super::Rule;

/// A host with more rules than this is large.
pub const MAX_LISTED_RULES: usize = 64;

/// A rule's place among a host's, which the others do not change. The least is tried first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Precedence(Arc<[u8]>);

impl Precedence {
    /// Sorts as `key` does. No key of a host may begin another.
    pub fn new(mut key: Vec<u8>) -> Self {
        key.push(u8::MAX);
        Self(key.into())
    }

    /// The places between the rule before this one and this one, in order.
    pub fn just_before(&self) -> impl Iterator<Item = Self> {
        let key = &self.0[..self.0.len() - 1];
        (0..u8::MAX).map(move |last| Self(key.iter().copied().chain([last]).collect()))
    }
}

pub type RankedRules = OrdMap<Precedence, Arc<Rule>>;

/// Reads as a slice. A large host's slice is made when it is first read, so whatever must cost no
/// more than a change reads [`Rules::of_large_host`] instead.
#[derive(Clone, Debug)]
pub struct Rules(Storage);

#[derive(Clone, Debug)]
enum Storage {
    Small(Box<[Arc<Rule>]>),
    Large(Arc<Large>),
}

#[derive(Debug)]
struct Large {
    ranked: RankedRules,
    listed: OnceLock<Box<[Arc<Rule>]>>,
}

impl Rules {
    /// Successive versions share what did not change.
    pub fn of_large_host(&self) -> Option<&RankedRules> {
        match &self.0 {
            Storage::Small(_) => None,
            Storage::Large(large) => Some(&large.ranked),
        }
    }

    /// Each rule that stays keeps its precedence.
    pub fn filter_map(&self, mut change: impl FnMut(&Arc<Rule>) -> Option<Arc<Rule>>) -> Self {
        let Some(ranked) = self.of_large_host() else {
            return self.iter().filter_map(change).collect();
        };
        let kept = ranked.iter().filter_map(|(place, rule)| Some((place.clone(), change(rule)?)));
        RankedRules::from_iter(kept).into()
    }
}

impl From<RankedRules> for Rules {
    fn from(ranked: RankedRules) -> Self {
        if ranked.len() <= MAX_LISTED_RULES {
            return Self(Storage::Small(ranked.values().cloned().collect()));
        }
        Self(Storage::Large(Arc::new(Large { ranked, listed: OnceLock::new() })))
    }
}

impl FromIterator<Arc<Rule>> for Rules {
    fn from_iter<I: IntoIterator<Item = Arc<Rule>>>(rules: I) -> Self {
        let places = (0_u32..).map(|index| Precedence::new(index.to_be_bytes().into()));
        RankedRules::from_iter(places.zip(rules)).into()
    }
}

impl Deref for Rules {
    type Target = [Arc<Rule>];

    fn deref(&self) -> &[Arc<Rule>] {
        match &self.0 {
            Storage::Small(rules) => rules,
            Storage::Large(it) => it.listed.get_or_init(|| it.ranked.values().cloned().collect()),
        }
    }
}

impl<'a> IntoIterator for &'a Rules {
    type Item = &'a Arc<Rule>;
    type IntoIter = std::slice::Iter<'a, Arc<Rule>>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl PartialEq for Rules {
    fn eq(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Storage::Small(ours), Storage::Small(theirs)) => ours == theirs,
            (Storage::Large(ours), Storage::Large(theirs)) => ours.ranked == theirs.ranked,
            _ => false,
        }
    }
}

impl Eq for Rules {}

impl Hash for Rules {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (**self).hash(state);
    }
}
