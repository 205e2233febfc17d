//! The IR behind a resource: what it depends on, and how to rebuild it without what Envoy refuses.

use std::{collections::HashSet, sync::Arc};

use super::chains::{self, DiscoveredChain};
use super::slots::{Slot, layout};
use super::{PROBE, cluster, host::EncodedHost, listener, table_key, tables, tls};
use crate::ir::{self, Chain, HostKey, Hostname, Name, Part, PartId, Port, Socket, content_hash};
use crate::xds::resource::{Resource, Type};
use crate::xds::{Options, canonical};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ResourceIr {
    Cluster(Arc<ir::Cluster>),
    Endpoints(Arc<ir::Endpoints>),
    Secret(Arc<ir::Secret>),
    Relay(Arc<ir::Relay>),
    Slot(Slot),
    Table(Vec<Arc<EncodedHost>>),
    Scope {
        table: Name,
    },
    Listener(Socket, Arc<ir::Listener>),
    /// `None` closes each connection.
    FilterChain(Option<Arc<DiscoveredChain>>),
    /// The cluster that asks for a discovered chain's secrets.
    SecretLoader(Arc<DiscoveredChain>),
    /// Made from no IR.
    Opaque,
}

/// A rule, a filter set or a filter chain: something that can be taken out of its resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Element {
    /// A hash of its content.
    pub fingerprint: u64,
    pub part: PartId,
}

impl ResourceIr {
    pub fn no_endpoints() -> Self {
        Self::Endpoints(Arc::new(ir::Endpoints::Pool(Default::default())))
    }

    pub fn encode(self, name: &str, options: &Options) -> Arc<Resource> {
        let bytes = match self {
            Self::Table(hosts) => return tables::table(name, hosts),
            Self::Scope { ref table } => return tables::scope(name, table),
            Self::Cluster(ref ir) => canonical::encode(&cluster::cluster(name, ir, options)),
            Self::Endpoints(ref ir) => canonical::encode(&cluster::assignment(name, ir, options)),
            Self::Secret(ref ir) => canonical::encode(&tls::secret(name, ir)),
            Self::Relay(ref ir) => canonical::encode(&listener::relay(name, ir)),
            // The probe is a slot for protection, whichever kind it stands in for.
            Self::Slot(ref slot) if name == PROBE => {
                canonical::encode(&Slot { phases: &[], ..slot.clone() }.encode(name))
            }
            Self::Slot(ref slot) => canonical::encode(&slot.encode(name)),
            Self::Listener(socket, ref ir) => {
                canonical::encode(&listener::listener(name, socket, ir, options))
            }
            Self::FilterChain(ref ir) => {
                canonical::encode(&listener::discovered_chain(name, ir.as_deref()))
            }
            Self::SecretLoader(ref ir) => canonical::encode(&chains::secret_loader(name, ir)),
            Self::Opaque => Vec::new(),
        };
        Resource::new(bytes, self)
    }

    /// What Envoy asks for on receiving this resource. The resource warms until all of it arrives.
    pub fn dependencies(&self, name: &Name) -> Vec<(Type, Name)> {
        let mut dependencies = Vec::new();
        match self {
            Self::Cluster(cluster) => {
                dependencies.push((Type::Endpoints, name.clone()));
                dependencies.extend(cluster.secrets().map(secret));
            }
            Self::Table(hosts) => {
                let logins = hosts.iter().flat_map(|host| &host.logins).flat_map(|set| &set.logins);
                dependencies.extend(
                    logins.flat_map(|it| [&it.client_secret, &it.cookie_secret]).map(secret),
                );
            }
            Self::Scope { table } => dependencies.push((Type::Table, table.clone())),
            Self::Listener(Socket { port, .. }, listener) => {
                match &**listener {
                    ir::Listener::Http(_) => {
                        dependencies.extend(own_slots(*port, &Hostname::any()));
                        dependencies.push((Type::Extension, table_key::known_hosts_name(*port)));
                    }
                    ir::Listener::Tcp { relay, .. } => {
                        dependencies.push((Type::Extension, relay.clone()));
                    }
                    _ => {}
                }
                for (hostname, chain) in chains::inline(listener) {
                    dependencies.extend(chain_dependencies(*port, hostname, chain));
                }
                for (hostname, _) in chains::discovered(listener) {
                    dependencies
                        .push((Type::FilterChain, chains::discovered_name(*port, hostname)));
                }
            }
            Self::FilterChain(Some(ir)) => {
                dependencies = own_slots(ir.socket.port, &ir.hostname);
            }
            Self::SecretLoader(ir) => dependencies.extend(secrets(&ir.tls)),
            _ => {}
        }
        if self.speaks_http() {
            dependencies.extend(Self::shared_by_managers());
        }
        dependencies
    }

    /// What a proxy's first HTTP connection manager asks for, and all later ones share.
    pub fn shared_by_managers() -> [(Type, Name); 3] {
        // Scopes come all together, so the one that always exists stands for them.
        [(Type::Extension, layout::GATEWAY), (Type::Extension, PROBE), (Type::Scope, PROBE)]
            .map(|(kind, name)| (kind, name.into()))
    }

    /// This slot plus the filter sets that only `old` has. `None` if there are none.
    pub fn keeping(&self, old: &Self) -> Option<Self> {
        let (Self::Slot(slot), Self::Slot(old)) = (self, old) else { return None };
        slot.keeping(old).map(Self::Slot)
    }

    pub fn is_empty_slot(&self) -> bool {
        matches!(self, Self::Slot(slot) if slot.is_empty())
    }

    pub fn is_filled_slot(&self) -> bool {
        matches!(self, Self::Slot(slot) if !slot.is_empty())
    }

    pub fn uses_slots(&self) -> bool {
        matches!(self, Self::Table(hosts) if hosts.iter().any(|host| host.uses_slots))
    }

    pub fn depends_on_zone(&self) -> bool {
        matches!(self, Self::Endpoints(endpoints) if matches!(**endpoints, ir::Endpoints::ByZone(_)))
    }

    /// Whether an HTTP connection manager is in the resource itself.
    pub fn speaks_http(&self) -> bool {
        match self {
            Self::Listener(_, listener) => {
                matches!(**listener, ir::Listener::Http(_))
                    || chains::inline(listener).any(|(_, chain)| matches!(chain, Chain::Https(_)))
            }
            Self::FilterChain(chain) => chain.is_some(),
            _ => false,
        }
    }

    /// The parts of the IR whose owners get a condition if Envoy refuses the whole resource.
    pub fn parts(&self, name: &Name) -> Vec<PartId> {
        match self {
            Self::Cluster(_) | Self::Endpoints(_) => vec![Part::Cluster(name).id()],
            Self::Secret(_) => vec![Part::Secret(name).id()],
            Self::Relay(_) => vec![Part::Relay(name).id()],
            Self::Listener(socket, _) => vec![Part::Listener(*socket).id()],
            Self::Table(_) | Self::Slot(_) => self.elements().iter().map(|it| it.part).collect(),
            Self::FilterChain(Some(ir)) | Self::SecretLoader(ir) => {
                vec![Part::Chain(ir.socket, &ir.hostname).id()]
            }
            Self::FilterChain(None) | Self::Scope { .. } | Self::Opaque => Vec::new(),
        }
    }

    /// What fails closed in place of a resource that Envoy refuses as a whole.
    pub fn closed(&self) -> Option<Self> {
        match self {
            Self::Endpoints(_) => Some(Self::no_endpoints()),
            Self::Relay(_) => Some(Self::Relay(Arc::new(ir::Relay { backends: Vec::new() }))),
            Self::FilterChain(_) => Some(Self::FilterChain(None)),
            Self::Slot(slot) => Some(Self::Slot(Slot::empty(slot.phases))),
            _ => None,
        }
    }

    pub fn elements(&self) -> Vec<Element> {
        let mut seen = HashSet::new();
        let elements: Vec<_> = match self {
            Self::Table(hosts) => (hosts.iter().flat_map(|host| &host.ir.rules))
                .map(|rule| Element {
                    fingerprint: content_hash(rule),
                    part: Part::Route(&rule.origin.route).id(),
                })
                .collect(),
            Self::Slot(slot) => (slot.sets.iter())
                .map(|entry @ ((_, name), _)| Element {
                    fingerprint: content_hash(&entry),
                    part: Part::FilterSet(name).id(),
                })
                .collect(),
            Self::Listener(socket, listener) => chains::inline(listener)
                .map(|(name, chain)| Element {
                    fingerprint: content_hash(&(socket, name, chain)),
                    part: Part::Chain(*socket, name).id(),
                })
                .collect(),
            _ => Vec::new(),
        };
        elements.into_iter().filter(|element| seen.insert(element.fingerprint)).collect()
    }

    /// With each refused element failing closed: a rule answers 500, as do those of a missing set,
    /// and a chain hangs up. If Envoy refuses that too, the fault is in the element's match,
    /// and it is left out.
    pub fn without(&self, mut is_refused: impl FnMut(u64) -> bool) -> Self {
        self.map_elements(&mut is_refused, true)
    }

    /// With these elements alone.
    pub fn only(&self, elements: &[Element]) -> Self {
        let kept: HashSet<_> = elements.iter().map(|element| element.fingerprint).collect();
        self.map_elements(&mut |fingerprint| !kept.contains(&fingerprint), false)
    }

    fn map_elements(&self, take_out: &mut dyn FnMut(u64) -> bool, leave_closed: bool) -> Self {
        match self {
            Self::Table(hosts) => {
                let mut map_rule = |rule: &Arc<ir::Rule>| {
                    if !take_out(content_hash(rule)) {
                        return Some(rule.clone());
                    }
                    let closed = leave_closed.then(|| Arc::new(answering_500(rule)))?;
                    (!take_out(content_hash(&closed))).then_some(closed)
                };
                let map_host = |host: &Arc<EncodedHost>| {
                    let rules = host.ir.rules.filter_map(&mut map_rule);
                    let ir = Arc::new(ir::VirtualHost { rules, ..(*host.ir).clone() });
                    let key = ir::HostKey { port: host.port, hostname: host.hostname.clone() };
                    Arc::new(EncodedHost::new(key, ir, Some(host)))
                };
                Self::Table(hosts.iter().map(map_host).collect())
            }
            Self::Slot(slot) => {
                let kept = slot.sets.iter().filter(|entry| !take_out(content_hash(entry)));
                let sets = kept.map(|(key, set)| (key.clone(), set.clone())).collect();
                Self::Slot(Slot { sets, ..slot.clone() })
            }
            Self::Listener(socket, listener) if chains::all(listener).next().is_some() => {
                let map_chain = |(name, chain): (&Hostname, &Chain)| {
                    let mut stays = |chain: &Chain| !take_out(content_hash(&(socket, name, chain)));
                    let closed = leave_closed.then_some(&Chain::Reject);
                    let kept = [chain].into_iter().chain(closed).find(|chain| stays(chain))?;
                    Some((name.clone(), kept.clone()))
                };
                let chains = chains::all(listener).filter_map(map_chain).collect();
                let listener = match **listener {
                    ir::Listener::Quic(_) => ir::Listener::Quic(chains),
                    _ => ir::Listener::Tls(chains),
                };
                Self::Listener(*socket, Arc::new(listener))
            }
            other => other.clone(),
        }
    }
}

fn secret(name: &Name) -> (Type, Name) {
    (Type::Secret, name.clone())
}

fn secrets(tls: &ir::Termination) -> impl Iterator<Item = (Type, Name)> {
    let ca_bundle = tls.client_validation.iter().map(|validation| &validation.ca_bundle);
    tls.certificates.iter().chain(ca_bundle).map(secret)
}

fn own_slots(port: Port, hostname: &Hostname) -> Vec<(Type, Name)> {
    let slots = layout::Layout::of(&HostKey { port, hostname: hostname.clone() }).own_slots();
    slots.into_iter().map(|(slot, _)| (Type::Extension, slot)).collect()
}

fn chain_dependencies(port: Port, hostname: &Hostname, chain: &Chain) -> Vec<(Type, Name)> {
    let mut dependencies = match chain {
        Chain::Https(_) => own_slots(port, hostname),
        Chain::Terminate { relay, .. } | Chain::Passthrough { relay, .. } => {
            vec![(Type::Extension, relay.clone())]
        }
        Chain::Reject => Vec::new(),
    };
    if let Chain::Https(tls) | Chain::Terminate { tls, .. } = chain {
        dependencies.extend(secrets(tls));
    }
    dependencies
}

fn answering_500(rule: &ir::Rule) -> ir::Rule {
    ir::Rule {
        filters: Arc::default(),
        action: ir::Action::Respond { status: 500 },
        ..rule.clone()
    }
}
