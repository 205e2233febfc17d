//! Virtual hosts. Joined protobuf messages merge, so tables are assembled from cached bytes.

use std::{collections::BTreeSet, ops::Range, sync::Arc};

use foldhash::HashMap;
use prost::encoding::{WireType, encode_key, encode_varint};

use super::proto::{self, matcher::string_matcher::MatchPattern, route};
use crate::ir::{Hostname, Name, VirtualHost};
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
        let known: HashMap<_, _> = (previous.iter())
            .flat_map(|old| {
                let bytes = old.rules.iter().map(|range| &old.bytes[range.clone()]);
                old.ir.rules.iter().map(Arc::as_ptr).zip(bytes)
            })
            .collect();
        let mut bytes = canonical::encode(&route::VirtualHost {
            name: hostname.to_string(),
            domains: vec![hostname.to_string()],
            routes: ir.chain.iter().map(misdirected).collect(),
            retry_policy: Some(super::route::harmless_retries()),
            ..Default::default()
        });
        let mut rules = Vec::with_capacity(ir.rules.len());
        for rule in &ir.rules {
            let start = bytes.len();
            match known.get(&Arc::as_ptr(rule)) {
                Some(known) => bytes.extend_from_slice(known),
                None => super::route::routes(rule, &hostname)
                    .for_each(|route| append(ROUTES_FIELD, &canonical::encode(&route), &mut bytes)),
            }
            rules.push(start..bytes.len());
        }
        let guards =
            ir.rules.iter().flat_map(|rule| &rule.filters.protection).flat_map(|p| &p.guards);
        let secrets = (guards.flat_map(|guard| guard.logins()))
            .flat_map(|login| [login.client_secret.clone(), login.cookie_secret.clone()])
            .collect();
        Self { hostname, ir, secrets, bytes: bytes.into(), rules: rules.into() }
    }

    pub fn append_to_table(&self, table: &mut Vec<u8>) {
        append(VIRTUAL_HOSTS_FIELD, &self.bytes, table);
    }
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
