//! Keeps a large host's [`PathTree`] in step with its rules, at the cost of those that change.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::host::{Frame, logins, uses_slots, weight};
use super::path_tree::{Entry, Order, PathTree, Start};
use crate::ir::{self, GuardIndex, Precedence, ProtectionRef, RankedRules, Rule, Tally, cost};
use crate::ordmap::changes;
use crate::xds::rope::Rope;

/// Clones share structure.
#[derive(Clone, Debug, Default)]
pub struct LargeHost {
    rules: RankedRules,
    tree: PathTree,
    guard_index: GuardIndex,
    /// The tree's entries that are no rule's.
    others: Arc<BTreeMap<Order, Arc<Entry>>>,
    pub rules_using_slots: usize,
    pub logins: Tally<ProtectionRef>,
    pub weight: usize,
}

impl LargeHost {
    /// Returns the virtual host's `Matcher`.
    pub fn update(&mut self, rules: &RankedRules, frame: &Frame) -> Rope {
        let old = std::mem::replace(&mut self.rules, rules.clone());
        for change in changes(&old, rules) {
            if let Some(rule) = change.old {
                self.remove(change.key, rule);
            }
            if let Some(rule) = change.new {
                self.add(change.key, rule, frame);
            }
        }
        let own = |order, route| {
            let routes = std::slice::from_ref(route);
            Entry::new(Start::of_any_path(), order, cost::OWN_ROUTE, routes)
        };
        let first = frame.first.iter().zip(0..).map(|(it, n)| own(Order::BeforeRules(n), it));
        let last = frame.last.iter().zip(0..).map(|(it, n)| own(Order::Last(n), it));
        self.set_others(first.chain(self.guards()).chain(last));
        self.tree.encode()
    }

    fn add(&mut self, place: &Precedence, rule: &Arc<Rule>, frame: &Frame) {
        let (start, cost) = (Start::of_match(&rule.matcher.path), cost::rule(rule));
        self.tree.insert(Entry::new(start, order(place), cost, &frame.routes(rule)));
        self.guard_index.add(place, rule);
        self.rules_using_slots += usize::from(uses_slots(rule));
        logins(rule).for_each(|set| self.logins.add(set.clone()));
        self.weight += weight(rule);
    }

    fn remove(&mut self, place: &Precedence, rule: &Rule) {
        self.tree.remove(&Start::of_match(&rule.matcher.path), &order(place));
        self.guard_index.remove(place, rule);
        self.rules_using_slots -= usize::from(uses_slots(rule));
        logins(rule).for_each(|set| self.logins.remove(set));
        self.weight -= weight(rule);
    }

    fn guards(&self) -> Vec<Arc<Entry>> {
        let relevant = self.guard_index.relevant(&self.rules).into_iter();
        let (places, rules): (Vec<_>, Vec<_>) = relevant.map(|(at, it)| (at, it.clone())).unzip();
        let entry = |guard: ir::PathGuard| {
            // They all answer alike, so any order will do that a new guard does not disturb.
            let number = ir::content_hash(&(&guard.path, guard.conditions)) / 2;
            let order = match places.get(guard.position) {
                Some(&place) => Order::At(place.clone(), number),
                None => Order::AfterRules(number),
            };
            let routes = [super::parameters::route(&guard)];
            Entry::new(Start::of_guard(&guard.path), order, cost::guard(&guard), &routes)
        };
        ir::path_guards(&rules).into_iter().map(entry).collect()
    }

    fn set_others(&mut self, entries: impl Iterator<Item = Arc<Entry>>) {
        let new = Arc::new(BTreeMap::from_iter(entries.map(|it| (it.order().clone(), it))));
        let old = std::mem::replace(&mut self.others, new.clone());
        for (order, entry) in old.iter().filter(|(order, it)| new.get(order) != Some(it)) {
            self.tree.remove(entry.start(), order);
        }
        for (_, entry) in new.iter().filter(|(order, it)| old.get(order) != Some(it)) {
            self.tree.insert(entry.clone());
        }
    }
}

fn order(place: &Precedence) -> Order {
    Order::At(place.clone(), u64::MAX)
}
