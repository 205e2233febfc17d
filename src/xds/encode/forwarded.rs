//! Who may say how a request was forwarded: from which client, to which host, over which scheme.

use std::collections::BTreeSet;

use envoy_types::pb::envoy::config::common::mutation_rules::v3::{HeaderMutation, header_mutation};
use extensions::filters::network::http_connection_manager::v3::{
    HttpConnectionManager, HttpFilter,
};
use extensions::http::early_header_mutation::header_mutation::v3 as early;
use extensions::http::original_ip_detection::xff::v3 as xff;
use header_mutation::Action;

use super::filters::{composite, headers, http_filter};
use super::proto::{self, Append, core, extensions, pack_any};
use crate::ir::{Cidr, ClientIp, INTERNAL_HEADER_PREFIX};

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
const SET_BY_ENVOY: [&str; 3] = ["x-forwarded-client-cert", FOR, PROTO];

const FOR: &str = "x-forwarded-for";
const PROTO: &str = "x-forwarded-proto";
const PEER: &str = "x-gatewright-peer";
/// Envoy limits a format to 16 KiB.
const NETWORKS_PER_FORMAT: usize = 128;

/// How many of the last addresses lose their ports where the number of hops is not known.
const USUAL_HOPS: u32 = 4;

/// Makes the manager take the client's address from where the listener's policy says.
pub fn find_client(
    manager: &mut HttpConnectionManager,
    client_ip: Option<&ClientIp>,
    is_tls: bool,
) {
    let (header, hops) = source(client_ip);
    let entries = match hops {
        Some(ClientIp::TrustedNetworks(networks)) => {
            let cidrs = networks.iter().map(proto::cidr).collect();
            let detection = xff::XffConfig {
                xff_trusted_cidrs: Some(xff::XffTrustedCidrs { cidrs }),
                skip_xff_append: proto::boolean(false),
                ..Default::default()
            };
            manager.original_ip_detection_extensions = vec![proto::extension("xff", detection)];
            manager.early_header_mutation_extensions.push(mark_peer(networks, is_tls));
            manager.http_filters.insert(0, filter(header));
            USUAL_HOPS
        }
        _ => {
            manager.use_remote_address = proto::boolean(true);
            if let Some(ClientIp::TrustedHops(hops)) = hops {
                manager.xff_num_trusted_hops = *hops;
            }
            manager.xff_num_trusted_hops
        }
    };
    if entries > 0 {
        // It comes first, as the header may be one of those that are removed.
        manager.early_header_mutation_extensions.insert(0, read_addresses(header, entries));
    }
}

/// The header that has the client's address, if it is not `x-forwarded-for`, and who may set it.
fn source(client_ip: Option<&ClientIp>) -> (Option<&str>, Option<&ClientIp>) {
    match client_ip {
        Some(ClientIp::InHeader(name, hops)) => (Some(&**name), Some(&**hops)),
        hops => (None, hops),
    }
}

/// Leaves the addresses in `x-forwarded-for`, which Envoy reads, and takes the ports off the last
/// `entries` of them, as it cannot read `192.0.2.1:5555`.
fn read_addresses(header: Option<&str>, entries: u32) -> core::TypedExtensionConfig {
    // `\C` is any byte: a client chooses the first entries, and need not write UTF-8.
    const LAST_PORT: &str =
        r"^(?:(\C*,)? *(?:([0-9.]+):[0-9]+|\[([0-9A-Fa-f:.]+)\](?::[0-9]+)?) *(,\C*)?|(\C*))$";
    let name = header.unwrap_or(FOR);
    let list = format!("request.headers['{name}']");
    // Captures are slow on long text. No regex in CEL can count much further than this one.
    let tail = format!(r"re.extract(re.extract({list},r'\C{{90}}$',r'\0'),r',\C*',r'\0')");
    let short = format!("size(bytes({list}))>512?{tail}:{list}");
    let bare = (0..entries)
        .fold(short, |text, _| format!(r"re.extract({text},r'{LAST_PORT}',r'\1\2\3\4\5')"));
    // An empty value leaves the header as it is.
    let format = format!(
        r"%CEL('{name}' in request.headers?({list}.matches(r'\.[0-9]+:|\]')?{bare}:{list}):'')%"
    );
    let forget = header.map(|_| Action::Remove(FOR.to_owned()));
    early_mutation("forwarded-for", forget.into_iter().chain([set(FOR, format)]))
}

/// Removes the headers that no peer of this listener may send, Envoy's and our own among them.
/// Each pass over the headers costs every request, so there is one.
///
/// CGI servers turn `proxy` into `HTTP_PROXY`, and read `_` as `-`. A hop that overwrites a header
/// passes a client's other spelling of it on, so that is not believed even of a trusted hop.
pub fn remove_untrusted(client_ip: Option<&ClientIp>) -> Action {
    let mut patterns = vec![format!("proxy|x-envoy-.*|{INTERNAL_HEADER_PREFIX}.*")];
    patterns.extend(SET_BY_ENVOY.into_iter().flat_map(with_underscores));
    match source(client_ip) {
        (header, Some(ClientIp::TrustedHops(1..) | ClientIp::TrustedNetworks(_))) => {
            for name in SAID_BY_HOPS.into_iter().chain(header) {
                patterns.extend(with_underscores(name));
            }
        }
        _ => patterns.extend(SAID_BY_HOPS.map(|name| name.replace('-', "[-_]"))),
    }
    remove_matching(&patterns.join("|"))
}

/// Patterns for every spelling of a name that has an underscore, by where the first one is.
fn with_underscores(name: &str) -> impl Iterator<Item = String> {
    name.match_indices('-')
        .map(|(at, _)| format!("{}_{}", &name[..at], name[at + 1..].replace('-', "[-_]")))
}

/// With trusted CIDRs, removes a hop's headers unless [`mark_peer`] found that one sent them.
fn filter(header: Option<&str>) -> HttpFilter {
    let unmark = || Action::Remove(PEER.to_owned());
    let trusted = ("trusted".to_owned(), composite::run(headers::change([unmark()])));
    let said = Vec::from_iter(SAID_BY_HOPS.into_iter().chain(header)).join("|");
    let stranger = composite::run(headers::change([unmark(), remove_matching(&said)]));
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
fn mark_peer(trusted: &[Cidr], is_tls: bool) -> core::TypedExtensionConfig {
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
    early_mutation("forwarded-proto", actions)
}

/// Changes to a request's headers that come before its client and its route are found.
pub fn early_mutation(
    name: &str,
    actions: impl IntoIterator<Item = Action>,
) -> core::TypedExtensionConfig {
    let mutations = actions.into_iter().map(|action| HeaderMutation { action: Some(action) });
    proto::extension(name, early::HeaderMutation { mutations: mutations.collect() })
}

fn set(name: &str, format: String) -> Action {
    Action::Append(proto::formatted_header(name, format, Append::OverwriteIfExistsOrAdd))
}
