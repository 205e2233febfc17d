//! HTTP filters, one module each.
//!
//! Every listener has the same filters, all off, and a route turns on those it needs. So no
//! route's edit changes a listener, and a route pays only for what it uses.

mod cors;
mod external_auth;
mod session;

use std::collections::HashMap;

use extensions::filters::http::filter_chain::v3 as filter_chain;
use extensions::filters::http::router::v3::Router;
use extensions::filters::network::http_connection_manager::v3::{HttpFilter, http_filter};

use super::proto::{Any, extensions, pack_any};
use crate::ir;

/// Runs a list of filters that the route itself carries, for those with no per-route config.
const ROUTE_CHAIN: &str = "route-filters";

pub fn http_filter(name: &str, config: Any) -> HttpFilter {
    HttpFilter {
        name: name.to_owned(),
        config_type: Some(http_filter::ConfigType::TypedConfig(config)),
        ..Default::default()
    }
}

pub fn router() -> HttpFilter {
    http_filter("router", pack_any(Router { suppress_envoy_headers: true, ..Default::default() }))
}

/// CORS comes first because a preflight carries no credentials.
pub fn for_listener() -> Vec<HttpFilter> {
    let optional = [
        (cors::NAME, cors::idle()),
        (ROUTE_CHAIN, pack_any(filter_chain::FilterChainConfig::default())),
        (session::NAME, session::idle()),
    ];
    let off = |(name, config)| HttpFilter { disabled: true, ..http_filter(name, config) };
    optional.into_iter().map(off).chain([router()]).collect()
}

pub fn for_rule(rule: &ir::Rule) -> HashMap<String, Any> {
    let session = match &rule.action {
        ir::Action::Forward(forward) => forward.session.as_deref(),
        _ => None,
    };
    let filters = external_auth::filters(&rule.filters.external_auth);
    let chain = (!filters.is_empty()).then(|| {
        let filter_chain = Some(filter_chain::FilterChain { filters });
        pack_any(filter_chain::FilterChainConfigPerRoute { filter_chain })
    });
    let configs = [
        (cors::NAME, rule.filters.cors.as_ref().map(cors::for_route)),
        (ROUTE_CHAIN, chain),
        (session::NAME, session.map(session::for_route)),
    ];
    configs.into_iter().filter_map(|(name, config)| Some((name.to_owned(), config?))).collect()
}
