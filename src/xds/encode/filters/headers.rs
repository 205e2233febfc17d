//! Header changes that must happen at a given point among the filters.

use std::collections::BTreeSet;

use envoy_types::pb::envoy::config::common::mutation_rules::v3::{
    self as rules, header_mutation::Action,
};
use extensions::filters::http::header_mutation::v3::{
    HeaderMutation, HeaderMutationPerRoute, Mutations,
};

use crate::ir::Port;
use crate::xds::encode::proto::{self, Any, Append, extensions, pack_any};

fn filter(mutations: Mutations) -> Any {
    pack_any(HeaderMutation { mutations: Some(mutations), ..Default::default() })
}

fn of_request(actions: impl IntoIterator<Item = Action>) -> Mutations {
    let mutation = |action| rules::HeaderMutation { action: Some(action) };
    Mutations {
        request_mutations: actions.into_iter().map(mutation).collect(),
        ..Default::default()
    }
}

fn overwrite(name: &str, text: &str) -> Action {
    Action::Append(proto::header(name, text, Append::OverwriteIfExistsOrAdd))
}

pub fn change(actions: impl IntoIterator<Item = Action>) -> Any {
    filter(of_request(actions))
}

pub fn set(name: &str, text: &str) -> Any {
    change([overwrite(name, text)])
}

pub fn idle() -> Any {
    pack_any(HeaderMutation::default())
}

pub fn set_for_route(headers: &[(String, String)]) -> Any {
    let mutations = of_request(headers.iter().map(|(name, text)| overwrite(name, text)));
    pack_any(HeaderMutationPerRoute { mutations: Some(mutations) })
}

/// Removes request headers, also when spelt with underscores, which many servers read alike.
pub fn remove<'a>(names: impl Iterator<Item = &'a str>) -> Option<Any> {
    let spelt_either_way = |name: &str| {
        let words = Vec::from_iter(name.split(['-', '_']).map(crate::ir::Regex::escape));
        words.join("[-_]")
    };
    let remove = |pattern: &String| {
        let key_matcher = Some(proto::matching(pattern));
        Action::RemoveOnMatch(rules::header_mutation::RemoveOnMatch { key_matcher })
    };
    let patterns: BTreeSet<_> = names.map(spelt_either_way).collect();
    (!patterns.is_empty()).then(|| change(patterns.iter().map(remove)))
}

pub fn alt_svc(port: Port) -> Any {
    let header = proto::header("alt-svc", &format!("h3=\":{port}\"; ma=3600"), Append::AddIfAbsent);
    let response_mutations = vec![rules::HeaderMutation { action: Some(Action::Append(header)) }];
    filter(Mutations { response_mutations, ..Default::default() })
}
