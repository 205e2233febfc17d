//! The tables that make up a [`Translation`], and how their changes are copied into it.

use std::{collections::BTreeSet, hash::Hash, sync::Arc};

use foldhash::HashMap;

use super::Translation;
use super::engine::{Cx, Engine, Table, tables};
use super::fault::{Fault, accepted};
use super::remote::Queries;
use super::verdict::{Body, Condition, Outcome, Serving, Verdict};
use crate::api::{Key, Kind, Meta, ObjectId};
use crate::ir::{self, Plan};
use crate::message::set_if_changed;

tables! {
    /// A row for each Gateway of ours: whether its config runs, and its fleet.
    pub Plans: Key => (Plan<()>, Plan<Arc<ir::Fleet>>);
    pub Listeners: (Key, ir::Socket) => Arc<ir::Listener>;
    pub Hosts: (Key, ir::HostKey) => Arc<ir::VirtualHost>;
    pub FilterSets: (Key, ir::FilterSetKey) => Arc<ir::FilterSet>;
    pub Relays: (Key, ir::Name) => Arc<ir::Relay>;
    pub Clusters: (Key, ir::Name) => (Arc<ir::Cluster>, Arc<ir::Endpoints>);
    pub Secrets: (Key, ir::Name) => Arc<ir::Secret>;
    pub Owned: (Key, ir::Hostname) => super::ownership::Namespaces;
    Stamps: (Key, ir::Stamp) => ();
    pub Verdicts: ObjectId => Arc<Verdict>;
    /// Objects whose config was lost to a panic after they had been judged.
    pub Crashes: ObjectId => ();
}

/// The last resort: with a piece missing, the config must not be served at all.
pub fn hold_gateway(cx: &Cx, gateway: &Key) {
    cx.emit::<Crashes>(ObjectId::gateway(gateway), ());
}

/// An outcome that `gateway`'s config carries out. `entry` tells apart an object's outcomes.
pub fn served(
    cx: &Cx,
    gateway: &Key,
    (id, meta, entry): (&ObjectId, &Meta, impl Hash),
    conditions: Vec<Condition>,
    mut parts: Vec<ir::PartId>,
) -> Outcome {
    let stamp = ir::Stamp::of(&(id, meta, entry, &conditions));
    cx.emit::<Stamps>((gateway.clone(), stamp), ());
    parts.sort_unstable();
    parts.dedup();
    parts.shrink_to_fit();
    let (gateway, sockets) = (gateway.clone(), Box::default());
    Outcome { conditions, serving: Serving::Through { gateway, stamp, parts, sockets } }
}

#[derive(Default)]
pub struct Output {
    pub translation: Translation,
    proxies: HashMap<Key, ir::Proxy>,
    touched: BTreeSet<Key>,
}

impl Output {
    pub fn update(&mut self, engine: &mut Engine) {
        self.copy::<Listeners, _>(engine, |proxy, key, row| {
            set_if_changed(&mut proxy.listeners, key, row);
        });
        self.copy::<Hosts, _>(engine, |proxy, key, row| {
            set_if_changed(&mut proxy.hosts, key, row);
        });
        self.copy::<FilterSets, _>(engine, |proxy, key, row| {
            set_if_changed(&mut proxy.filter_sets, key, row);
        });
        self.copy::<Relays, _>(engine, |proxy, key, row| {
            set_if_changed(&mut proxy.relays, key, row);
        });
        self.copy::<Secrets, _>(engine, |proxy, key, row| {
            set_if_changed(&mut proxy.secrets, key, row);
        });
        self.copy::<Clusters, _>(engine, |proxy, key, row| {
            set_if_changed(&mut proxy.clusters, key, row.map(|(cluster, _)| cluster));
            set_if_changed(&mut proxy.endpoints, key, row.map(|(_, endpoints)| endpoints));
        });
        self.copy::<Stamps, _>(engine, |proxy, stamp, row| {
            match row {
                Some(()) => proxy.stamps.insert(*stamp),
                None => proxy.stamps.remove(stamp),
            };
        });

        for change in engine.take_changes::<Queries>() {
            let (query, namespace) = &*change;
            let mut askers = self.translation.queries.get(query).cloned().unwrap_or_default();
            match engine.get::<Queries>(&change) {
                Some(()) => askers.insert(namespace.clone()),
                None => askers.remove(namespace),
            };
            let askers = Some(&askers).filter(|askers| !askers.is_empty());
            set_if_changed(&mut self.translation.queries, query, askers);
        }

        for name in engine.take_changes::<Owned>() {
            set_if_changed(&mut self.translation.owners, &name, engine.get::<Owned>(&name));
        }

        let crashes = engine.take_changes::<Crashes>();
        let crashed = crashes.iter().filter(|id| id.kind == Kind::Gateway);
        self.touched.extend(crashed.map(|id| id.key.clone()));
        self.touched.extend(engine.take_changes::<Plans>().iter().map(|key| Key::clone(key)));
        for gateway in std::mem::take(&mut self.touched) {
            self.update_plans(engine, gateway);
        }
        for id in engine.take_changes::<Verdicts>().iter().chain(&crashes) {
            let verdict = engine.get::<Verdicts>(id);
            let crashed = engine.get::<Crashes>(id).and(verdict).map(|verdict| set_aside(verdict));
            set_if_changed(&mut self.translation.verdicts, id, crashed.as_ref().or(verdict));
        }
    }

    fn copy<T: Table<Key = (Key, K)>, K>(
        &mut self,
        engine: &mut Engine,
        apply: impl Fn(&mut ir::Proxy, &K, Option<&T::Row>),
    ) {
        for change in engine.take_changes::<T>() {
            let (gateway, key) = &*change;
            apply(self.proxies.entry(gateway.clone()).or_default(), key, engine.get::<T>(&change));
            self.touched.insert(gateway.clone());
        }
    }

    fn update_plans(&mut self, engine: &Engine, gateway: Key) {
        let Translation { gateways, fleets, .. } = &mut self.translation;
        let plans = engine.get::<Plans>(&gateway);
        set_if_changed(fleets, &gateway, plans.map(|(_, fleet)| fleet));
        match plans {
            Some((Plan::Run(()), _))
                if engine.get::<Crashes>(&ObjectId::gateway(&gateway)).is_none() =>
            {
                let proxy = self.proxies.get(&gateway).cloned().unwrap_or_default();
                gateways.insert(gateway, Plan::Run(proxy));
            }
            Some(_) => drop(gateways.insert(gateway, Plan::Hold)),
            None => {
                gateways.remove(&gateway);
                self.proxies.remove(&gateway);
            }
        }
    }
}

fn set_aside(verdict: &Verdict) -> Arc<Verdict> {
    let fault = Fault::internal();
    let refusal = accepted(Some(&fault));
    let failed =
        Outcome { conditions: vec![refusal.clone()], serving: fault.not_serving(fault.reason) };
    let mut verdict = verdict.clone();
    match &mut verdict.body {
        Body::Class { conditions, .. } => *conditions = vec![refusal],
        Body::Gateway { outcome, listeners, .. } | Body::ListenerSet { outcome, listeners } => {
            listeners.iter_mut().for_each(|listener| listener.outcome = failed.clone());
            *outcome = failed;
        }
        Body::Route { parents: entries }
        | Body::Policy { ancestors: entries }
        | Body::Own { ancestors: entries, .. } => {
            entries.iter_mut().for_each(|entry| entry.outcome = failed.clone());
        }
    }
    Arc::new(verdict)
}
