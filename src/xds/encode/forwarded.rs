//! Who may say how a request was forwarded: from which client, to which host, over which scheme.

use std::collections::BTreeSet;

use envoy_types::pb::envoy::config::common::mutation_rules::v3::{HeaderMutation, header_mutation};
use extensions::filters::network::http_connection_manager::v3::HttpFilter;
use extensions::http::early_header_mutation::header_mutation::v3 as early;
use header_mutation::Action;

use super::filters::{composite, headers, http_filter};
use super::proto::{self, Append, core, extensions, pack_any};
use crate::ir::{Cidr, ClientIp};

/// The headers that backends trust a proxy in front of them to have set.
const SAID_BY_HOPS: [&str; 21] = [
    "client-ip",
    "forwarded",
    "forwarded-for",
    "true-client-ip",
    "x-client-ip",
    "x-cluster-client-ip",
    "x-forwarded",
    "x-forwarded-host",
    "x-forwarded-port",
    "x-forwarded-prefix",
    "x-forwarded-protocol",
    "x-forwarded-scheme",
    "x-forwarded-server",
    "x-forwarded-ssl",
    "x-forwarded-uri",
    "x-original-forwarded-for",
    "x-original-host",
    "x-original-uri",
    "x-original-url",
    "x-real-ip",
    "x-rewrite-url",
];
/// More such headers, which Envoy handles itself.
const SET_BY_ENVOY: [&str; 3] = ["x-forwarded-client-cert", "x-forwarded-for", PROTO];

const PROTO: &str = "x-forwarded-proto";
const PEER: &str = "x-gatewright-peer";
/// Envoy limits a format to 16 KiB.
const NETWORKS_PER_FORMAT: usize = 128;

/// Removes the headers that no peer of this listener may send.
///
/// CGI servers turn `proxy` into `HTTP_PROXY`, and read `_` as `-`. A hop that overwrites a header
/// passes a client's other spelling of it on, so that is not believed even of a trusted hop.
pub fn remove_untrusted(client_ip: Option<&ClientIp>) -> Action {
    let mut patterns = vec!["proxy".to_owned()];
    patterns.extend(SET_BY_ENVOY.into_iter().flat_map(with_underscores));
    match client_ip {
        Some(ClientIp::TrustedHops(1..) | ClientIp::TrustedNetworks(_)) => {
            patterns.extend(SAID_BY_HOPS.into_iter().flat_map(with_underscores));
        }
        None | Some(ClientIp::TrustedHops(0) | ClientIp::Unknown) => {
            patterns.extend(SAID_BY_HOPS.map(|name| name.replace('-', "[-_]")));
        }
    }
    remove_matching(&patterns.join("|"))
}

/// Patterns for every spelling of a name that has an underscore, by where the first one is.
fn with_underscores(name: &str) -> impl Iterator<Item = String> {
    name.match_indices('-')
        .map(|(at, _)| format!("{}_{}", &name[..at], name[at + 1..].replace('-', "[-_]")))
}

/// With trusted CIDRs, removes a hop's headers unless [`mark_peer`] found that one sent them.
pub fn filter() -> HttpFilter {
    let unmark = || Action::Remove(PEER.to_owned());
    let trusted = ("trusted".to_owned(), composite::run(headers::change([unmark()])));
    let stranger =
        composite::run(headers::change([unmark(), remove_matching(&SAID_BY_HOPS.join("|"))]));
    let by_peer = composite::by_value(PEER, [trusted], Some(stranger));
    http_filter("forwarded", pack_any(composite::filter(by_peer)))
}

fn remove_matching(names: &str) -> Action {
    let key_matcher = Some(proto::matching(names));
    Action::RemoveOnMatch(header_mutation::RemoveOnMatch { key_matcher })
}

/// Marks a trusted peer's request, and sets any other's `x-forwarded-proto`.
///
/// With trusted CIDRs Envoy believes anyone's `x-forwarded-proto`. Its CEL cannot match an address
/// to a network, so the peer's address is masked to each length in use and compared as text.
pub fn mark_peer(trusted: &[Cidr], is_tls: bool) -> core::TypedExtensionConfig {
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
    let mutations = actions.into_iter().map(|action| HeaderMutation { action: Some(action) });
    proto::extension("forwarded-proto", early::HeaderMutation { mutations: mutations.collect() })
}

fn set(name: &str, format: String) -> Action {
    Action::Append(proto::formatted_header(name, format, Append::OverwriteIfExistsOrAdd))
}
