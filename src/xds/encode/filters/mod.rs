//! HTTP filters, one module each.
//!
//! Every listener has the same few filters, all off, and a route turns on those it needs. One of
//! them runs a chain that the route itself carries. So no route's edit changes a listener, and a
//! route pays only for what it uses.

mod access;
mod api_key;
mod basic_auth;
mod compression;
mod cors;
mod csrf;
mod external_auth;
mod fault;
mod headers;
mod jwt;
mod login;
mod rate_limit;
mod session;
mod sign_in;

use std::collections::HashMap;

use envoy_types::pb::google::protobuf::UInt64Value;
use extensions::filters::http::body_size_limit::v3::BodySizeLimit;
use extensions::filters::http::filter_chain::v3 as filter_chain;
use extensions::filters::http::router::v3::Router;
use extensions::filters::network::http_connection_manager::v3::{HttpFilter, http_filter};

use super::proto::{self, Any, core, extensions, pack_any, route::HeaderMatcher};
use crate::ir::{self, Method};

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

/// CORS comes before the route's chain because a preflight carries no credentials.
pub fn for_listener(advertised_quic: Option<ir::Port>) -> Vec<HttpFilter> {
    let optional = [
        (cors::NAME, cors::idle()),
        (ROUTE_CHAIN, pack_any(filter_chain::FilterChainConfig::default())),
        (session::NAME, session::idle()),
    ];
    let off = |(name, config)| HttpFilter { disabled: true, ..http_filter(name, config) };
    let alt_svc = advertised_quic.map(|port| http_filter("alt-svc", headers::alt_svc(port)));
    alt_svc.into_iter().chain(optional.into_iter().map(off)).chain([router()]).collect()
}

/// The filters that a route carries, in the order in which a request meets them.
#[derive(Clone, Default)]
struct Chain {
    filters: Vec<core::TypedExtensionConfig>,
    /// What a request must carry to be given this chain rather than a later one.
    conditions: Vec<HeaderMatcher>,
}

impl Chain {
    fn add<M: prost::Message + prost::Name>(&mut self, config: M) {
        self.filters.push(proto::extension(format!("{}-{}", self.filters.len(), M::NAME), config));
    }

    fn authenticate(&mut self, method: &Method) {
        match method {
            Method::ApiKey { keys, header, client_header } => {
                self.add(api_key::filter(keys, header, client_header.as_ref()));
            }
            Method::Jwt(tokens) => self.add(jwt::bearer(tokens)),
            Method::Basic { users, user_header } => {
                self.add(basic_auth::filter(users, user_header.as_ref()));
            }
            Method::Login(settings) => login::add(self, settings),
            Method::External(check) => external_auth::add(self, check),
        }
    }

    /// One chain, or with `any_method` one for each method. Each enforces its method strictly and
    /// the last takes every request that is left, so no request goes unchecked.
    fn guarded(mut self, guard: &ir::Guard) -> Vec<Self> {
        guard.csrf.iter().for_each(|origins| self.add(csrf::filter(origins)));
        let mut chains = Vec::new();
        let mut required = &guard.methods[..];
        if guard.any_method
            && let [choices @ .., _] = required
        {
            for method in choices {
                let mut chain = self.clone();
                chain.conditions.extend(credential(method));
                chain.authenticate(method);
                chains.push(chain);
            }
            required = &required[choices.len()..];
        }
        required.iter().for_each(|method| self.authenticate(method));
        chains.push(self);
        for chain in &mut chains {
            guard.access.iter().for_each(|rules| chain.add(access::filter(rules)));
            guard.rate_limit.iter().for_each(|limit| chain.add(rate_limit::global(limit)));
        }
        chains
    }
}

/// How to tell that a request is meant for this method.
fn credential(method: &Method) -> Option<HeaderMatcher> {
    let scheme = |prefix| proto::header_matcher("authorization", proto::prefix(prefix));
    match method {
        Method::ApiKey { header, .. } => Some(proto::header_matcher(header, proto::matching(".+"))),
        Method::Jwt(_) => Some(scheme("Bearer ")),
        Method::Basic { .. } => Some(scheme("Basic ")),
        Method::Login(_) | Method::External(_) => None,
    }
}

fn chains(filters: &ir::Filters) -> Vec<Chain> {
    let shaping = filters.shaping.as_deref().cloned().unwrap_or_default();
    let mut first = Chain::default();
    shaping.compression.iter().flat_map(compression::filters).for_each(|filter| first.add(filter));
    shaping.local_rate_limit.iter().for_each(|limit| first.add(rate_limit::local(limit)));
    if let Some(value) = shaping.max_request_bytes {
        first.add(BodySizeLimit { max_request_bytes: Some(UInt64Value { value }) });
    }
    let protection = filters.protection.as_deref().cloned().unwrap_or_default();
    headers::remove(&mut first, protection.identity_headers.iter().map(|name| &**name));
    let mut chains = vec![first];
    for guard in &protection.guards {
        chains = chains.into_iter().flat_map(|chain| chain.guarded(guard)).collect();
    }
    for chain in &mut chains {
        filters.external_auth.iter().for_each(|check| external_auth::add(chain, check));
        shaping.fault.iter().for_each(|injected| chain.add(fault::filter(injected)));
    }
    chains
}

/// The rule's per-filter configs, each with the headers that select it; the first that applies wins.
pub fn for_rule(
    rule: &ir::Rule,
) -> impl Iterator<Item = (Vec<HeaderMatcher>, HashMap<String, Any>)> {
    let session = match &rule.action {
        ir::Action::Forward(forward) => forward.session.as_deref(),
        _ => None,
    };
    chains(&rule.filters).into_iter().map(move |Chain { filters, conditions }| {
        let chain = (!filters.is_empty()).then(|| {
            let filter_chain = Some(filter_chain::FilterChain { filters });
            pack_any(filter_chain::FilterChainConfigPerRoute { filter_chain })
        });
        let configs = [
            (cors::NAME, rule.filters.cors.as_ref().map(cors::for_route)),
            (ROUTE_CHAIN, chain),
            (session::NAME, session.map(session::for_route)),
        ];
        let named = |(name, config): (&str, Option<Any>)| Some((name.to_owned(), config?));
        (conditions, configs.into_iter().filter_map(named).collect())
    })
}
