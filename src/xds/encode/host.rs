//! Virtual hosts. Joined protobuf messages merge, so tables are assembled from cached bytes.

use std::{borrow::Cow, collections::BTreeSet, ops::Range, sync::Arc};

use foldhash::HashMap;
use prost::encoding::{WireType, encode_key, encode_varint};

use super::proto::{self, matcher::string_matcher::MatchPattern, route};
use crate::ir::{Hostname, Name, Rule, VirtualHost};
use crate::xds::canonical;

/// Set on every request before routing, to `PORT/BUCKET;CHAIN`, and removed before forwarding.
pub const TABLE_HEADER: &str = "x-gatewright-table";
pub const TABLE_HEADER_SEPARATOR: &str = ";";

const VIRTUAL_HOSTS_FIELD: u32 = 2;
const ROUTES_FIELD: u32 = 3;

#[derive(Debug, PartialEq, Eq)]
pub struct EncodedHost {
    pub hostname: Hostname,
    pub ir: Arc<VirtualHost>,
    /// Those that its rules' filters load.
    pub secrets: BTreeSet<Name>,
    bytes: Box<[u8]>,
    /// Where each rule is in `bytes`.
    rules: Box<[Range<usize>]>,
}

impl EncodedHost {
    /// Takes from `previous`, the same host's last encoding, the rules that it shares.
    pub fn new(hostname: Hostname, ir: Arc<VirtualHost>, previous: Option<&Self>) -> Self {
        let known = previous.map(Self::encoded_rules).unwrap_or_default();
        let mut bytes = canonical::encode(&route::VirtualHost {
            name: hostname.to_string(),
            domains: vec![hostname.to_string()],
            routes: ir.chain.iter().map(misdirected).collect(),
            retry_policy: Some(super::route::harmless_retries()),
            ..Default::default()
        });
        let encoded: Vec<Cow<[u8]>> = (ir.rules.iter())
            .map(|rule| match known.get(&Arc::as_ptr(rule)) {
                Some(known) => Cow::Borrowed(*known),
                None => Cow::Owned(encode_rule(rule, &hostname)),
            })
            .collect();
        bytes.reserve_exact(encoded.iter().map(|rule| rule.len()).sum());
        let mut rules = Vec::with_capacity(encoded.len());
        for rule in encoded {
            let start = bytes.len();
            bytes.extend_from_slice(&rule);
            rules.push(start..bytes.len());
        }
        let guards =
            ir.rules.iter().flat_map(|rule| &rule.filters.protection).flat_map(|p| &p.guards);
        let secrets = (guards.flat_map(|guard| guard.logins()))
            .flat_map(|login| [login.client_secret.clone(), login.cookie_secret.clone()])
            .collect();
        Self { hostname, ir, secrets, bytes: bytes.into(), rules: rules.into() }
    }

    fn encoded_rules(&self) -> HashMap<*const Rule, &[u8]> {
        let bytes = self.rules.iter().map(|range| &self.bytes[range.clone()]);
        self.ir.rules.iter().map(Arc::as_ptr).zip(bytes).collect()
    }

    pub fn append_to_table(&self, table: &mut Vec<u8>) {
        append(VIRTUAL_HOSTS_FIELD, &self.bytes, table);
    }
}

fn encode_rule(rule: &Rule, hostname: &Hostname) -> Vec<u8> {
    let mut bytes = Vec::new();
    for route in super::route::routes(rule, hostname) {
        append(ROUTES_FIELD, &canonical::encode(&route), &mut bytes);
    }
    bytes
}

fn append(field: u32, message: &[u8], parent: &mut Vec<u8>) {
    encode_key(field, WireType::LengthDelimited, parent);
    encode_varint(message.len() as u64, parent);
    parent.extend_from_slice(message);
}

/// Answers 421 on a connection that was made for another listener, so that the client redials.
fn misdirected(chain: &Hostname) -> route::Route {
    let own_chain = MatchPattern::Suffix(format!("{TABLE_HEADER_SEPARATOR}{chain}"));
    let other_chain = route::HeaderMatcher {
        invert_match: true,
        ..proto::header_matcher(TABLE_HEADER, proto::string_matcher(own_chain))
    };
    route::Route {
        name: "misdirected".to_owned(),
        r#match: Some(route::RouteMatch {
            path_specifier: Some(route::route_match::PathSpecifier::Prefix("/".to_owned())),
            headers: vec![other_chain],
            ..Default::default()
        }),
        action: Some(super::route::respond(421)),
        ..Default::default()
    }
}
