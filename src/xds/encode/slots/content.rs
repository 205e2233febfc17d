//! What is in a slot.
//!
//! Each set is a row of steps. The slot is their columns: the first steps of all its sets in one
//! Composite filter, then all the second steps, and so on. A request's header picks its row.

use std::{collections::BTreeMap, sync::Arc};

use extensions::filters::http::filter_chain::v3 as filter_chain;
use imbl::OrdMap;

use super::layout::{self, LIMIT_PHASES, Phases};
use crate::ir::{FilterSet, Level, Name, Phase, ProtectionRef};
use crate::xds::encode::filters::before_routing::{self, NO_SET, ROUTE_SLOT_HEADER};
use crate::xds::encode::filters::composite::{self, HeaderStart, OnMatch};
use crate::xds::encode::filters::responses;
use crate::xds::encode::filters::script::Script;
use crate::xds::encode::filters::steps::{self, Step};
use crate::xds::encode::filters::{LIMIT_SLOT_HEADER, fault, headers, login, set_header};
use crate::xds::encode::proto::{self, core::TypedExtensionConfig, extensions};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slot {
    pub phases: Phases,
    pub sets: OrdMap<(Phase, Name), Arc<FilterSet>>,
    /// The rate limits that are not in the slot that their routes name, and where they are.
    pub moved_limits: BTreeMap<Name, usize>,
}

/// How many logins come before a column, and how many scripts since the last of them.
type Stretch = (usize, usize);

/// A column's place in its stretch.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Column {
    Plain(usize),
    Script(Script),
    Login(String),
}

impl Slot {
    pub fn empty(phases: Phases) -> Self {
        Self { phases, sets: OrdMap::new(), moved_limits: BTreeMap::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.sets.is_empty() && self.moved_limits.is_empty()
    }

    /// With the sets of `old` too, if this lacks any: routes may still name them.
    pub fn keeping(&self, old: &Self) -> Option<Self> {
        // A second change would lose a limit's counts again, and a missing limit refuses nobody.
        if self.phases == LIMIT_PHASES {
            return None;
        }
        let mut kept = self.clone();
        kept.sets
            .extend(old.sets.clone().into_iter().filter(|(key, _)| !self.sets.contains_key(key)));
        (kept.sets.len() > self.sets.len()).then_some(kept)
    }

    pub fn encode(&self, name: &str) -> TypedExtensionConfig {
        if self.phases == LIMIT_PHASES {
            let limits = self.columns(Phase::RateLimit).into_values().flatten();
            let matcher = composite::by_value(&set_header(Phase::RateLimit), limits, None);
            return proto::extension(name, composite::filter(matcher));
        }
        let mut filters = Vec::new();
        if self.is_empty() {
            filters.push(proto::extension("empty", fault::abort(500)));
        } else {
            let mut phases = Vec::from_iter(self.phases.iter().copied());
            // The probe has no phases of its own.
            if phases.is_empty() {
                phases.extend(self.sets.keys().map(|(phase, _)| *phase));
                phases.dedup();
            }
            filters.extend(phases.into_iter().flat_map(|phase| self.filters(name, phase)));
            filters.extend(self.limit_directory());
        }
        let default_filter_chain = Some(filter_chain::FilterChain { filters });
        proto::extension(name, filter_chain::FilterChainConfig { default_filter_chain })
    }

    fn columns(&self, phase: Phase) -> BTreeMap<(Stretch, Column), BTreeMap<String, OnMatch>> {
        let mut columns = BTreeMap::<_, BTreeMap<_, _>>::new();
        for ((_, name), set) in self.sets.iter().filter(|((own, _), _)| *own == phase) {
            let (mut logins, mut scripts, mut position) = (0, 0, 0);
            for step in steps::of(phase, set) {
                match step {
                    Step::Plain(action) => {
                        let column = ((logins, scripts), Column::Plain(position));
                        columns.entry(column).or_default().insert(name.to_string(), action);
                        position += 1;
                    }
                    Step::Script(script) => {
                        columns.entry(((logins, scripts), Column::Script(script))).or_default();
                        (scripts, position) = (scripts + 1, 0);
                    }
                    // Its name stands for one filter, however many scripts each set has run.
                    Step::Login(action) => {
                        let step = login::step_name(phase, name, logins);
                        let column = ((logins, usize::MAX), Column::Login(step));
                        columns.entry(column).or_default().insert(name.to_string(), action);
                        (logins, scripts, position) = (logins + 1, 0, 0);
                    }
                }
            }
        }
        columns
    }

    fn filters(&self, slot: &str, phase: Phase) -> Vec<TypedExtensionConfig> {
        // Without them a request stays on its entry route, which answers 500.
        if phase == Phase::BeforeRouting && !self.sets.keys().any(|(own, _)| *own == phase) {
            return Vec::new();
        }
        if matches!(phase, Phase::Errors | Phase::Rewriting) {
            let own = self.sets.iter().filter(|((own, _), _)| *own == phase);
            return responses::filters(phase, own.map(|((_, name), set)| (name, &**set)));
        }
        let header = set_header(phase);
        let mut filters = vec![self.refuse_unknown(slot, phase)];
        for (((logins, scripts), column), mut cases) in self.columns(phase) {
            let name = match column {
                Column::Plain(position) => format!("{phase}-{logins}-{scripts}-{position}"),
                Column::Script(script) => {
                    let name = format!("{phase}-{logins}-{scripts}-{}", script.name());
                    filters.push(proto::extension(&name, composite::filter(script.matcher(&name))));
                    continue;
                }
                Column::Login(name) => name,
            };
            let unnamed = cases.remove(ProtectionRef::WHOLE_GATEWAY).map(|step| {
                let is_named = (HeaderStart(header.clone(), ""), composite::skip());
                composite::nested(composite::by_first_header([is_named], Some(step)))
            });
            let matcher = composite::by_value(&header, cases, unnamed);
            filters.push(proto::extension(name, composite::filter(matcher)));
        }
        if phase == Phase::BeforeRouting {
            filters.extend(before_routing::route_again());
        }
        filters
    }

    /// Answers 500 if the request's set is not here, which would otherwise let it pass unchecked.
    fn refuse_unknown(&self, slot: &str, phase: Phase) -> TypedExtensionConfig {
        let header = set_header(phase);
        let refuse = || composite::run(proto::pack_any(fault::abort(500)));
        let names = self.sets.keys().filter(|(own, _)| *own == phase).map(|(_, name)| name);
        let names = names.map(|name| &**name);
        let names = names.chain((phase == Phase::Protection(Level::Gateway)).then_some(NO_SET));
        let known = names.map(|name| (name.to_owned(), composite::skip()));
        // A request that comes to the Gateway's slot with no name needs the whole Gateway's set.
        let lacks_unnamed = phase == Phase::Protection(Level::Gateway)
            && !self.sets.contains_key(&(phase, ProtectionRef::WHOLE_GATEWAY.into()));
        let is_named = (HeaderStart(header.clone(), ""), refuse());
        let mut unknown = composite::by_first_header([is_named], lacks_unnamed.then(refuse));
        if layout::is_route_slot(slot) {
            let is_elsewhere = (HeaderStart(ROUTE_SLOT_HEADER.to_owned(), ""), composite::skip());
            let others =
                composite::by_first_header([is_elsewhere], Some(composite::nested(unknown)));
            let is_here = (slot.to_owned(), refuse());
            unknown =
                composite::by_value(ROUTE_SLOT_HEADER, [is_here], Some(composite::nested(others)));
        }
        let matcher = composite::by_value(&header, known, Some(composite::nested(unknown)));
        proto::extension(format!("{phase}-known"), composite::filter(matcher))
    }

    fn limit_directory(&self) -> Option<TypedExtensionConfig> {
        let redirect = |(name, index): (&Name, &usize)| {
            (name.to_string(), composite::run(headers::set(LIMIT_SLOT_HEADER, &index.to_string())))
        };
        let cases = self.moved_limits.iter().map(redirect);
        let matcher = composite::by_value(&set_header(Phase::RateLimit), cases, None);
        (!self.moved_limits.is_empty())
            .then(|| proto::extension("moved-limits", composite::filter(matcher)))
    }
}
