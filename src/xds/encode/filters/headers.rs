//! Header changes that must happen at a given point among the filters.

use std::collections::BTreeSet;

use envoy_types::pb::envoy::config::common::mutation_rules::v3::{
    self as rules, header_mutation::Action,
};
use extensions::filters::http::header_mutation::v3::{HeaderMutation, Mutations};

use super::Chain;
use crate::ir::Port;
use crate::xds::encode::proto::{self, Any, Append, extensions, pack_any};

fn filter(mutations: Mutations) -> HeaderMutation {
    HeaderMutation { mutations: Some(mutations), ..Default::default() }
}

/// Removes request headers, also when spelt with underscores, which many servers read alike.
pub fn remove<'a>(chain: &mut Chain, names: impl Iterator<Item = &'a str>) {
    let spelt_either_way = |name: &str| {
        let words = Vec::from_iter(name.split(['-', '_']).map(crate::ir::Regex::escape));
        words.join("[-_]")
    };
    let remove = |pattern: &String| rules::HeaderMutation {
        action: Some(Action::RemoveOnMatch(rules::header_mutation::RemoveOnMatch {
            key_matcher: Some(proto::matching(pattern)),
        })),
    };
    let patterns: BTreeSet<_> = names.map(spelt_either_way).collect();
    if !patterns.is_empty() {
        let request_mutations = patterns.iter().map(remove).collect();
        chain.add(filter(Mutations { request_mutations, ..Default::default() }));
    }
}

pub fn alt_svc(port: Port) -> Any {
    let header = proto::header("alt-svc", &format!("h3=\":{port}\"; ma=3600"), Append::AddIfAbsent);
    let response_mutations = vec![rules::HeaderMutation { action: Some(Action::Append(header)) }];
    pack_any(filter(Mutations { response_mutations, ..Default::default() }))
}
