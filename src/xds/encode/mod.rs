//! IR → Envoy resources. Only what changed is encoded again.

mod access_log;
mod auth_service;
mod balancing;
mod bucket;
mod chains;
mod cluster;
mod cross_origin;
mod filters;
mod forwarded;
mod host;
mod http;
mod large_host;
mod listener;
mod malformed;
mod observe;
mod parameters;
mod path_tree;
mod proto;
mod redirect;
mod resource_ir;
mod route;
mod shares;
mod slots;
mod table_key;
mod tables;
mod tls;
mod tracing;
mod variables;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use imbl::OrdMap;

pub use filters::LIMITS;
pub use listener::READINESS;
pub use resource_ir::{Element, ResourceIr};
pub use tables::PROBE;

use super::resource::{Config, Resource, Type};
use super::{Options, canonical};
use crate::ir::{self, Name, Port};
use crate::message::changes;

/// Turns successive configs of one Gateway into resources.
pub struct Encoder {
    options: Options,
    proxy: ir::Proxy,
    ports: BTreeMap<Port, tables::PortTables>,
    slots: slots::Slots,
    config: Config,
}

impl Encoder {
    pub fn new(options: Options) -> Self {
        let mut config = Config::default();
        tables::add_probe(&mut config);
        if options.in_pod {
            config.set(Type::Listener, READINESS.into(), Some(listener::readiness(&options)));
        }
        let slots = slots::Slots::new();
        Self { options, proxy: ir::Proxy::default(), ports: BTreeMap::new(), slots, config }
    }

    pub fn update(&mut self, proxy: &ir::Proxy) -> &Config {
        let old = std::mem::replace(&mut self.proxy, proxy.clone());
        let ir::Proxy {
            listeners,
            hosts,
            filter_sets: _,
            relays,
            clusters,
            endpoints,
            secrets,
            stamps,
        } = proxy;
        self.slots.update(&old, proxy, &self.options, &mut self.config);
        self.config.stamps = stamps.clone();
        self.encode_changes(Type::Cluster, &old.clusters, clusters, ResourceIr::Cluster);
        self.encode_changes(Type::Endpoints, &old.endpoints, endpoints, ResourceIr::Endpoints);
        self.encode_changes(Type::Secret, &old.secrets, secrets, ResourceIr::Secret);
        self.encode_changes(Type::Extension, &old.relays, relays, ResourceIr::Relay);
        let mut changed_ports = BTreeSet::new();
        for change in changes(&old.listeners, listeners) {
            changed_ports.insert(change.key.port);
            chains::update(*change.key, change.old, change.new, &self.options, &mut self.config);
            let name: Name = change.key.to_string().into();
            let ir = change.new.map(|listener| ResourceIr::Listener(*change.key, listener.clone()));
            let resource = ir.map(|ir| ir.encode(&name, &self.options));
            self.config.set(Type::Listener, name, resource);
        }
        for change in changes(&old.hosts, hosts) {
            let tables = self.ports.entry(change.key.port).or_default();
            tables.set_host(change.key, change.new);
            changed_ports.insert(change.key.port);
        }
        for port in changed_ports {
            let filter = table_key::known_hosts(proxy, port);
            let resource =
                filter.map(|it| Resource::new(canonical::encode(&it), ResourceIr::Opaque));
            self.config.set(Type::Extension, table_key::known_hosts_name(port), resource);
        }
        self.ports.retain(|port, tables| tables.publish(*port, &mut self.config));
        &self.config
    }

    fn encode_changes<T: PartialEq>(
        &mut self,
        kind: Type,
        old: &OrdMap<Name, Arc<T>>,
        new: &OrdMap<Name, Arc<T>>,
        wrap: fn(Arc<T>) -> ResourceIr,
    ) {
        for change in changes(old, new) {
            let resource = change.new.map(|ir| wrap(ir.clone()).encode(change.key, &self.options));
            self.config.set(kind, change.key.clone(), resource);
        }
    }
}
