//! One port's route tables, and the scopes that lead to them.
//!
//! ```text
//! host ─▶ bucket (always 256) ─▶ scope ─▶ table (1 to 256): its exact hosts, and every wildcard
//! ```
//! The number of tables follows the number of hosts. Each table also has an anchor: a scope that
//! no request selects, through which a proxy loads a new table before any bucket moves to it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use envoy_types::pb::envoy::config::route::v3::scoped_route_configuration::{Key, key};

use super::bucket::{self, BUCKETS};
use super::host::{EncodedHost, SLOTS_MARK, TABLE_HEADER};
use super::proto::{self, matcher::string_matcher::MatchPattern, route};
use super::{ResourceIr, filters, malformed};
use crate::ir::{HostKey, Hostname, MAX_BODY_BYTES, Name, Phase, Port, VirtualHost};
use crate::xds::canonical;
use crate::xds::resource::{Config, Resource, Type};
use crate::xds::rope::Rope;

/// The table, and the listener, in which a stream tries out elements of a refused resource.
pub const PROBE: &str = "probe";

/// Envoy adds it under some `clientIP` settings and not under others, so no backend may rely on it.
const CLIENT_ADDRESS_HEADER: &str = "x-envoy-external-address";

const TABLE_COUNTS: [usize; 5] = [1, 4, 16, 64, BUCKETS];
const MIN_HOSTS_PER_TABLE: usize = 8;
/// The most wildcard rules in all of a port's tables together, which is about 32 MiB.
const MAX_WILDCARD_COPIES: usize = 8192;

type Hosts = BTreeMap<Hostname, Arc<EncodedHost>>;

#[derive(Default)]
pub struct PortTables {
    buckets: BTreeMap<usize, Hosts>,
    exact_hosts: usize,
    wildcards: Hosts,
    wildcard_rules: usize,
    /// How many tables were last published.
    count: usize,
    changed_buckets: BTreeSet<usize>,
}

impl PortTables {
    pub fn set_host(&mut self, key: &HostKey, host: Option<&Arc<VirtualHost>>) {
        let hostname = &key.hostname;
        let hosts = if hostname.is_exact() {
            let bucket = bucket::of(hostname);
            self.changed_buckets.insert(bucket);
            self.buckets.entry(bucket).or_default()
        } else {
            self.changed_buckets.extend(0..BUCKETS);
            &mut self.wildcards
        };
        let old = hosts.remove(hostname);
        let new = host.map(|host| EncodedHost::new(key.clone(), host.clone(), old.as_deref()));
        let (total, weight): (_, fn(&EncodedHost) -> usize) = match hostname.is_exact() {
            true => (&mut self.exact_hosts, |_| 1),
            false => (&mut self.wildcard_rules, |host| host.weight().max(1)),
        };
        *total += new.as_ref().map_or(0, weight);
        *total -= old.as_deref().map_or(0, weight);
        hosts.extend(new.map(|new| (hostname.clone(), Arc::new(new))));
    }

    /// Every table repeats the wildcards, so there are never more copies than exact hosts.
    fn wanted_count(&self) -> usize {
        let most = self.exact_hosts.min(MAX_WILDCARD_COPIES)
            / self.wildcard_rules.max(MIN_HOSTS_PER_TABLE);
        match self.exact_hosts + self.wildcards.len() {
            0 => 0,
            _ => TABLE_COUNTS.into_iter().rfind(|count| *count <= most).unwrap_or(1),
        }
    }

    /// Writes what changed into `config`, and says whether the port still has hosts.
    pub fn publish(&mut self, port: Port, config: &mut Config) -> bool {
        let count = self.wanted_count();
        if count != self.count {
            replace_scopes(port, self.count, count, config);
            self.changed_buckets.extend(0..BUCKETS);
            self.count = count;
        }
        let changed = std::mem::take(&mut self.changed_buckets);
        if count == 0 {
            return false;
        }
        for index in BTreeSet::from_iter(changed.into_iter().map(|b| table_of(b, count))) {
            let buckets = self.buckets.iter().filter(|(b, _)| table_of(**b, count) == index);
            let hosts =
                buckets.flat_map(|(_, hosts)| hosts.values()).chain(self.wildcards.values());
            let name = table_name(port, index, count);
            let resource = table(&name, hosts.cloned().collect());
            config.set(Type::Table, name, Some(resource));
        }
        true
    }
}

/// Multiplying by an odd number shuffles the buckets, so that every bit of one counts.
fn table_of(bucket: usize, count: usize) -> usize {
    bucket * 157 % BUCKETS * count / BUCKETS
}

/// A new count gives new names, so that the old tables serve unchanged until the buckets move.
fn table_name(port: Port, index: usize, count: usize) -> Name {
    match count {
        1 => format!("http-{port}").into(),
        _ => format!("http-{port}-{}-of-{count}", index + 1).into(),
    }
}

fn replace_scopes(port: Port, old_count: usize, count: usize, config: &mut Config) {
    for name in (0..old_count).map(|index| table_name(port, index, old_count)) {
        config.set(Type::Scope, name.clone(), None);
        config.set(Type::Table, name, None);
    }
    let names: Vec<_> = (0..count).map(|index| table_name(port, index, count)).collect();
    for name in &names {
        config.set(Type::Scope, name.clone(), Some(scope(name, name)));
    }
    for bucket in 0..BUCKETS {
        let key: Name = format!("{port}/{bucket}").into();
        let resource = names.get(table_of(bucket, count)).map(|table| scope(&key, table));
        config.set(Type::Scope, key, resource);
    }
}

pub fn add_probe(config: &mut Config) {
    let name: Name = PROBE.into();
    config.set(Type::Scope, name.clone(), Some(scope(&name, &name)));
    config.set(Type::Table, name, Some(table(PROBE, Vec::new())));
}

pub fn scope(key: &str, table: &Name) -> Arc<Resource> {
    let fragment = key::Fragment { r#type: Some(key::fragment::Type::StringKey(key.to_owned())) };
    let scope = route::ScopedRouteConfiguration {
        name: key.to_owned(),
        route_configuration_name: table.to_string(),
        key: Some(Key { fragments: vec![fragment] }),
        ..Default::default()
    };
    Resource::new(canonical::encode(&scope), ResourceIr::Scope { table: table.clone() })
}

pub fn table(name: &str, hosts: Vec<Arc<EncodedHost>>) -> Arc<Resource> {
    let mut table = route::RouteConfiguration {
        name: name.to_owned(),
        ignore_port_in_host_matching: true,
        max_direct_response_body_size_bytes: proto::uint(MAX_BODY_BYTES),
        most_specific_header_mutations_wins: true,
        // It hides the backend's, and a route may change it or remove it.
        response_headers_to_add: vec![proto::header(
            "server",
            "envoy",
            proto::Append::OverwriteIfExistsOrAdd,
        )],
        request_headers_to_remove: [TABLE_HEADER, CLIENT_ADDRESS_HEADER].map(String::from).into(),
        ..Default::default()
    };
    if let Some(host) = hosts.iter().find(|host| host.uses_slots) {
        // Over TLS each host checks the server name itself. A cleartext listener has none.
        let mark = match host.ir.chain {
            Some(_) => MatchPattern::Contains(SLOTS_MARK.to_owned()),
            None => MatchPattern::Suffix(SLOTS_MARK.to_owned()),
        };
        let logins = (hosts.iter().flat_map(|host| &host.logins))
            .filter(|set| filters::login::is_kept_by_table(Phase::Protection(set.level)));
        let logins: BTreeMap<_, _> = logins.map(|set| (&set.name, set)).collect();
        table.typed_per_filter_config =
            filters::for_table(proto::string_matcher(mark), logins.into_values());
        table.request_headers_to_remove.extend(filters::headers_of_sets());
    }
    table.typed_per_filter_config.extend([malformed::skip_host_check()]);
    let settings = Rope::from(canonical::encode(&table));
    let bytes = Rope::from_iter([settings].into_iter().chain(hosts.iter().map(|it| it.as_table())));
    Resource::new(bytes, ResourceIr::Table(hosts))
}
