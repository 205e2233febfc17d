//! Who may say that a request came over HTTPS.

use std::collections::BTreeSet;

use envoy_types::pb::envoy::config::common::mutation_rules::v3::{HeaderMutation, header_mutation};
use extensions::http::early_header_mutation::header_mutation::v3 as early;
use header_mutation::Action;

use super::proto::{self, Append, core, extensions};
use crate::ir::Cidr;

const PROTO: &str = "x-forwarded-proto";
const PEER: &str = "x-gatewright-peer";
/// Envoy limits a format to 16 KiB.
const NETWORKS_PER_FORMAT: usize = 128;

/// With trusted CIDRs Envoy believes anyone's `x-forwarded-proto`. Its CEL cannot match an address
/// to a network, so the peer's address is masked to each length in use and compared as text.
pub fn proto_only_from(trusted: &[Cidr], is_tls: bool) -> core::TypedExtensionConfig {
    let lengths = BTreeSet::from_iter(trusted.iter().map(|network| network.0.prefix_len()));
    let masked = |length| format!("%DOWNSTREAM_REMOTE_ADDRESS_WITHOUT_PORT({length})%,");
    let mut actions =
        vec![set(PEER, format!(",{}", String::from_iter(lengths.into_iter().map(masked))))];
    let [peer, claim] = [PEER, PROTO].map(|name| format!("request.headers['{name}']"));
    for networks in trusted.chunks(NETWORKS_PER_FORMAT) {
        let tests =
            Vec::from_iter(networks.iter().map(|cidr| format!("{peer}.contains(',{cidr},')")));
        actions.push(set(PEER, format!("%CEL({}?'trusted':{peer})%", tests.join("||"))));
    }
    let own = if is_tls { "https" } else { "http" };
    let is_believed = format!("{peer}=='trusted'&&'{PROTO}' in request.headers");
    actions.push(set(PROTO, format!("%CEL({is_believed}?{claim}:'{own}')%")));
    actions.push(Action::Remove(PEER.to_owned()));
    let mutations = actions.into_iter().map(|action| HeaderMutation { action: Some(action) });
    proto::extension("forwarded-proto", early::HeaderMutation { mutations: mutations.collect() })
}

fn set(name: &str, format: String) -> Action {
    Action::Append(proto::formatted_header(name, format, Append::OverwriteIfExistsOrAdd))
}
