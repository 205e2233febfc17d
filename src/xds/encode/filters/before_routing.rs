//! A listener's own filters, which run before a request's route is chosen.
//!
//! ```text
//! entry route ─▶ shaping slot: the listener's filters ─▶ route again ─▶ the other slots ─▶ router
//! ```
//! Envoy routes before it runs any filter, and that first route fixes which filters the request
//! meets. So a host with such filters starts with an *entry route*, which takes every request and
//! turns on all that any of its routes needs. Each route then names its *plan*, the part of that
//! which is for it. A request gets 503 if its entry route did not know that plan, as the table
//! can change while the listener's filters wait.

use std::collections::{BTreeMap, BTreeSet};

use envoy_types::pb::envoy::config::common::mutation_rules::v3::header_mutation;
use extensions::filters::http::fault::v3::HttpFault;
use extensions::filters::http::filter_chain::v3::{FilterChain, FilterChainConfigPerRoute};
use extensions::filters::http::set_filter_state::v3 as filter_state;
use route::route_action::{ClusterNotFoundResponseCode, ClusterSpecifier, UpgradeConfig};
use route::{Route, route::Action};

use super::composite::{self, HeaderStart};
use super::wiring::{NAME_SETS, ROUTE_FILTERS, on, route_filters};
use super::{cors, fault, headers, logging, set_header};
use crate::ir::{DEFAULT_UPGRADES, HostKey, Phase, content_hash};
use crate::xds::canonical;
use crate::xds::encode::cluster::NO_CLUSTER;
use crate::xds::encode::proto::{self, Any, Append, core, extensions, pack_any, route};
use crate::xds::encode::route::respond;
use crate::xds::encode::slots::layout::{self, Layout};

/// Names the listener's filters that a request has passed.
const PASSED_HEADER: &str = "x-gatewright-passed";
const PLAN_HEADER: &str = "x-gatewright-plan";
/// Names the slot that holds the request's route-level set. The others that are on let it by.
pub const ROUTE_SLOT_HEADER: &str = "x-gatewright-route-slot";
/// In place of the Gateway's set, for a route that has none.
pub const NO_SET: &str = "none";

const NAME_PLAN: &str = "name-plan";

/// What follows the listeners' filters in their slot. The listener's own `name-sets` and `cors`
/// have by then seen only the entry route.
pub fn route_again() -> Vec<core::TypedExtensionConfig> {
    let header = set_header(Phase::BeforeRouting);
    let passed = format!("%REQ({header})%");
    let passed = proto::formatted_header(PASSED_HEADER, passed, Append::OverwriteIfExistsOrAdd);
    let forget_route = filter_state::Config { clear_route_cache: true, ..Default::default() };
    let filters = [
        ("passed", headers::change([header_mutation::Action::Append(passed)])),
        ("route-again", pack_any(forget_route)),
        (NAME_SETS, headers::idle()),
        (NAME_PLAN, headers::idle()),
        (cors::NAME, cors::idle()),
    ];
    let if_entered = |(name, filter): (&str, Any)| {
        let case = (HeaderStart(header.clone(), ""), composite::run(filter));
        proto::extension(name, composite::filter(composite::by_first_header([case], None)))
    };
    filters.map(if_entered).into()
}

/// What a route would have had the listener do, had it been the request's first.
struct Plan {
    /// The listener's filters that it turns on.
    switches: BTreeSet<String>,
    /// The filters that it carries itself.
    steps: FilterChain,
    upgrades: BTreeSet<String>,
}

/// A host's routes, behind their entry route. `set` names the listener's filters.
pub fn with_entry(routes: Vec<Route>, set: &str, listener: &HostKey) -> Vec<Route> {
    // A request with no route would name no plan.
    let not_found = Route {
        r#match: Some(any_path(Vec::new())),
        action: Some(respond(404)),
        ..Default::default()
    };
    let mut plans = Plans::default();
    let mut routes = Vec::from_iter(routes.into_iter().chain([not_found]).map(|it| plans.add(it)));
    routes.insert(0, plans.entry(set, Layout::of(listener)));
    routes
}

fn any_path(headers: Vec<route::HeaderMatcher>) -> route::RouteMatch {
    let path_specifier = Some(route::route_match::PathSpecifier::Prefix("/".to_owned()));
    route::RouteMatch { path_specifier, headers, ..Default::default() }
}

/// Those of one host, by name.
#[derive(Default)]
struct Plans(BTreeMap<String, Plan>);

impl Plans {
    /// Gives the route back as one that names its plan.
    fn add(&mut self, mut route: Route) -> Route {
        let plan = Plan::take_from(&mut route);
        let content = (&plan.switches, canonical::encode(&plan.steps));
        let name = format!("{:016x}", content_hash(&content));
        let mut names = vec![(PLAN_HEADER.to_owned(), name.clone())];
        if !plan.switches.contains(layout::GATEWAY) {
            names.push((set_header(layout::GATEWAY_PHASES[0]), NO_SET.to_owned()));
        }
        let route_slot = plan.switches.iter().find(|slot| layout::is_route_slot(slot));
        names.extend(route_slot.map(|slot| (ROUTE_SLOT_HEADER.to_owned(), slot.clone())));
        let naming = headers::for_route(&names, None);
        route.typed_per_filter_config.insert(NAME_PLAN.to_owned(), naming);
        let own_headers = [PASSED_HEADER, PLAN_HEADER, ROUTE_SLOT_HEADER].map(String::from);
        route.request_headers_to_remove.extend(own_headers);
        route.request_headers_to_remove.push(set_header(Phase::BeforeRouting));
        self.0.insert(name, plan);
        route
    }

    /// A request that is still on it at the router has not passed the filters, and gets 500.
    fn entry(&self, set: &str, layout: Layout) -> Route {
        let plans = || self.0.values();
        let switches = plans().flat_map(|plan| plan.switches.iter().cloned());
        let switches = switches.chain([layout.shaping_slot().to_string()]);
        let naming = [(set_header(Phase::BeforeRouting), set.to_owned())];
        let settings = [
            (NAME_SETS.to_owned(), headers::for_route(&naming, None)),
            (ROUTE_FILTERS.to_owned(), route_filters(self.columns())),
        ];
        let upgrades = BTreeSet::from_iter(plans().flat_map(|plan| &plan.upgrades));
        let upgrade = |protocol: &String| UpgradeConfig {
            upgrade_type: protocol.clone(),
            enabled: proto::boolean(true),
            ..Default::default()
        };
        let not_passed = route::HeaderMatcher {
            invert_match: true,
            treat_missing_header_as_empty: true,
            ..proto::header_matcher(PASSED_HEADER, proto::exact(set))
        };
        Route {
            name: "listener-filters".to_owned(),
            r#match: Some(any_path(vec![not_passed])),
            // Only a route that forwards can allow an upgrade.
            action: Some(Action::Route(route::RouteAction {
                cluster_specifier: Some(ClusterSpecifier::Cluster(NO_CLUSTER.to_owned())),
                cluster_not_found_response_code: ClusterNotFoundResponseCode::InternalServerError
                    .into(),
                upgrade_configs: upgrades.into_iter().map(upgrade).collect(),
                ..Default::default()
            })),
            typed_per_filter_config: switches.map(|name| (name, on())).chain(settings).collect(),
            ..Default::default()
        }
    }

    /// The check that a request's plan is known, then the first step of each plan, and so on.
    fn columns(&self) -> Vec<(String, Any)> {
        let known = self.0.keys().map(|name| (name.clone(), composite::skip()));
        let entered = (
            HeaderStart(PASSED_HEADER.to_owned(), ""),
            composite::run(pack_any(fault::abort(503))),
        );
        let unknown = composite::nested(composite::by_first_header([entered], None));
        let mut columns = vec![composite::by_value(PLAN_HEADER, known, Some(unknown))];
        let most = self.0.values().map(|plan| plan.steps.filters.len()).max();
        for index in 0..most.unwrap_or(0) {
            let steps = self.0.iter().filter_map(|(name, plan)| {
                let filter = plan.steps.filters.get(index)?.typed_config.clone()?;
                Some((name.clone(), composite::run(filter)))
            });
            columns.push(composite::by_value(PLAN_HEADER, steps, None));
        }
        let named =
            |(index, matcher)| (format!("plan-{index}"), pack_any(composite::filter(matcher)));
        columns.into_iter().enumerate().map(named).collect()
    }
}

impl Plan {
    /// Leaves the route the settings that its filters read as they run.
    fn take_from(route: &mut Route) -> Self {
        let upgrades = allowed_upgrades(route);
        let configs = &mut route.typed_per_filter_config;
        let mut steps = FilterChain::default();
        let mut add = |name: &str, config| {
            let typed_config = Some(config);
            steps.filters.push(core::TypedExtensionConfig { name: name.to_owned(), typed_config });
        };
        // They act whenever they are on, so they cannot be on for every route.
        for (name, filter) in logging::filters() {
            if configs.remove(name).is_some() {
                add(name, filter);
            }
        }
        add("upgrades", pack_any(refuse_other_upgrades(&upgrades)));
        if let Some(own) = configs.remove(ROUTE_FILTERS) {
            let own = <FilterChainConfigPerRoute as prost::Message>::decode(&*own.value);
            let own = own.expect("it was packed as this type").filter_chain;
            steps.filters.extend(own.unwrap_or_default().filters);
        }
        let runs_again = |name: &&String| [NAME_SETS, cors::NAME].contains(&name.as_str());
        let switches = configs.keys().filter(|name| !runs_again(name)).cloned().collect();
        Self { switches, steps, upgrades }
    }
}

fn allowed_upgrades(route: &Route) -> BTreeSet<String> {
    let mut allowed = BTreeSet::from(DEFAULT_UPGRADES.map(String::from));
    let Some(Action::Route(action)) = &route.action else { return allowed };
    for UpgradeConfig { upgrade_type, enabled, .. } in &action.upgrade_configs {
        match enabled.as_ref().is_none_or(|enabled| enabled.value) {
            true => allowed.insert(upgrade_type.clone()),
            false => allowed.remove(upgrade_type),
        };
    }
    allowed
}

fn refuse_other_upgrades(allowed: &BTreeSet<String>) -> HttpFault {
    let is_not = |protocol: &String| {
        let protocol =
            proto::matcher::StringMatcher { ignore_case: true, ..proto::exact(protocol) };
        route::HeaderMatcher { invert_match: true, ..proto::header_matcher("upgrade", protocol) }
    };
    let is_upgrade = proto::header_matcher("upgrade", proto::matching(".+"));
    let headers = std::iter::once(is_upgrade).chain(allowed.iter().map(is_not)).collect();
    HttpFault { headers, ..fault::abort(403) }
}
