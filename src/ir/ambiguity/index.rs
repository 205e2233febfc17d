//! Finds the few rules of a large host that its guards depend on.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound::{Excluded, Unbounded};
use std::sync::Arc;

use imbl::OrdMap;

use super::{checks, is_protected, parents, refuses, taken_prefix};
use crate::ir::{Precedence, RankedRules, Rule, Tally, content_hash};

/// Clones share structure.
#[derive(Clone, Debug, Default)]
pub struct GuardIndex {
    /// A hash of each rule's protection.
    protections: Tally<u64>,
    protected: RankedRules,
    /// The rules that might forward an ambiguous path, by the prefix that they match.
    takers: OrdMap<(Arc<str>, Option<Precedence>), Arc<Rule>>,
}

impl GuardIndex {
    pub fn add(&mut self, place: &Precedence, rule: &Arc<Rule>) {
        self.protections.add(protection(rule));
        if is_protected(rule) {
            self.protected.insert(place.clone(), rule.clone());
        }
        if let Some(prefix) = taken_prefix(rule) {
            self.takers.insert((prefix.into(), Some(place.clone())), rule.clone());
        }
    }

    pub fn remove(&mut self, place: &Precedence, rule: &Rule) {
        self.protections.remove(&protection(rule));
        self.protected.remove(place);
        if let Some(prefix) = taken_prefix(rule) {
            self.takers.remove(&(Arc::<str>::from(prefix), Some(place.clone())));
        }
    }

    /// Those of `all` that give the same [guards](super::path_guards) as the whole, each before the
    /// same rule: the protected ones, the rule after each, and whatever might stand in for them.
    pub fn relevant<'a>(&'a self, all: &'a RankedRules) -> BTreeMap<&'a Precedence, &'a Arc<Rule>> {
        let (mut relevant, mut prefixes) = (BTreeMap::new(), BTreeSet::new());
        if self.protections.distinct().len() <= 1 {
            return relevant;
        }
        for (place, rule) in &self.protected {
            let Some(parents) = parents(&rule.matcher.path) else { return all.iter().collect() };
            prefixes.extend(parents);
            relevant.insert(place, rule);
            relevant.extend(all.range((Excluded(place.clone()), Unbounded)).next());
        }
        for prefix in prefixes {
            let later = self.takers.range((Arc::<str>::from(prefix), None::<Precedence>)..);
            let takers = later.take_while(|((taken, _), _)| **taken == *prefix);
            relevant.extend(takers.filter_map(|((_, place), rule)| Some((place.as_ref()?, rule))));
        }
        relevant
    }
}

fn protection(rule: &Rule) -> u64 {
    content_hash(&(refuses(rule), Vec::from_iter(checks(rule))))
}
