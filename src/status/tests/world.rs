//! Plays the steps of a test.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard};

use tokio::{sync::watch, task::JoinHandle, time::sleep};

use super::*;
use crate::ir::content_hash;
use crate::message::{Bus, Observed, ProxyState, StatusText, StreamId};
use crate::provider::file;
use crate::status::{cluster::Cluster, join::Proxies, metrics::StatusMetrics, trouble::Trouble};
use crate::status::{render::is_ours, writer};
use crate::telemetry::Metrics;

#[derive(Clone, Default)]
pub struct Server(Arc<Mutex<Store>>);

#[derive(Default)]
pub struct Store {
    bus: Bus,
    objects: imbl::OrdMap<ObjectId, Arc<Observed>>,
    version: u64,
    watch_is_broken: bool,
    failures: VecDeque<WriteError>,
    in_flight: usize,
    pub most_in_flight: usize,
    /// A field that this server's CRD lacks.
    pub prunes: &'static str,
    pub writes: usize,
    pub events: Vec<String>,
}

impl Store {
    fn change(&mut self, id: &ObjectId, change: impl FnOnce(&mut Observed)) {
        let object = Arc::make_mut(self.objects.entry(id.clone()).or_insert_with(|| {
            let (uid, resource_version) = (id.key.name.clone(), "".into());
            Arc::new(Observed {
                version: "v1",
                uid,
                generation: 0,
                resource_version,
                status: None,
                has_our_address: false,
            })
        }));
        let before = object.clone();
        change(object);
        if *object != before {
            self.version += 1;
            object.resource_version = self.version.to_string().into();
        }
        self.deliver();
    }

    fn deliver(&self) {
        if !self.watch_is_broken {
            self.bus.observed.publish(self.objects.clone());
        }
    }

    pub fn status(&self, name: &str) -> Value {
        let status = self.objects[&id(name)].status.as_ref();
        status.map_or(Value::Null, |status| serde_json::from_str(&status.json()).unwrap())
    }
}

impl Server {
    pub fn store(&self) -> MutexGuard<'_, Store> {
        self.0.lock().unwrap()
    }
}

impl Cluster for Server {
    async fn write(
        &self,
        id: &ObjectId,
        seen: &Observed,
        mut status: Value,
    ) -> Result<String, WriteError> {
        {
            let mut store = self.store();
            store.writes += 1;
            store.in_flight += 1;
            store.most_in_flight = store.most_in_flight.max(store.in_flight);
        }
        sleep(Duration::from_millis(10)).await;
        let mut store = self.store();
        store.in_flight -= 1;
        if let Some(failure) = store.failures.pop_front() {
            return Err(failure);
        }
        if store.objects[id].resource_version != seen.resource_version {
            return Err(WriteError::Conflict);
        }
        status.as_object_mut().unwrap().remove(store.prunes);
        store.change(id, |object| object.status = Some(StatusText::new(&status.to_string())));
        Ok(store.objects[id].resource_version.to_string())
    }

    async fn warn(&self, id: &ObjectId, _: &Observed, trouble: Trouble) -> anyhow::Result<()> {
        self.store().events.push(format!("{} {}", id.key.name, trouble.reason));
        Ok(())
    }
}

pub struct World {
    pub server: Server,
    pub bus: Bus,
    pub metrics: Metrics,
    remote: Proxies,
    role: watch::Sender<Role>,
    writer: Option<JoinHandle<anyhow::Result<()>>>,
    stamps: BTreeMap<String, Stamp>,
}

impl World {
    pub fn start() -> Self {
        let server = Server::default();
        let bus = server.store().bus.clone();
        let mut world = Self {
            server,
            bus,
            metrics: Metrics::default(),
            remote: Proxies::default(),
            role: watch::Sender::new(Role::Follower(None)),
            writer: None,
            stamps: BTreeMap::new(),
        };
        world.restart();
        world
    }

    fn restart(&mut self) {
        self.writer.take().inspect(|writer| writer.abort());
        self.bus.fleet_states.publish(Default::default());
        self.bus.proxies.publish(Default::default());
        self.remote.publish(Default::default());
        self.metrics = Metrics::default();
        let (server, bus, remote) = (self.server.clone(), self.bus.clone(), self.remote.clone());
        let (role, metrics) = (self.role.subscribe(), StatusMetrics::new(&self.metrics));
        self.writer = Some(tokio::spawn(writer::run(server, bus, remote, role, None, metrics)));
    }

    /// After each step the writer has a moment to react, so it sees the states in between.
    pub async fn play(&mut self, step: &Step) {
        match step {
            Apply(name) => self.apply(name),
            Edit(name) => self.server.store().change(&id(name), |object| object.generation += 1),
            Judge(name, change) => {
                let mut verdict = Verdict::clone(&self.bus.verdicts.latest().unwrap()[&id(name)]);
                change(&mut verdict.body);
                self.judge(name, verdict);
            }
            Disown(name) => self.bus.verdicts.set(id(name), None),
            Snapshot(yaml) => self.bus.snapshot.publish(file::snapshot(&yaml.join("---"))),
            Tamper(name, change) => {
                let mut store = self.server.store();
                let mut status = store.status(name);
                change(&mut status);
                store.change(&id(name), |object| {
                    object.status = Some(StatusText::new(&status.to_string()))
                });
            }
            Pods(pods) => self.fleet(|state| {
                state.addresses = vec!["192.0.2.1".into()];
                state.ready_proxies = Some(pods.iter().map(|&pod| pod.into()).collect());
            }),
            Fleet(change) => self.fleet(change),
            Settle(proxy) => self.proxy(proxy, Some(self.settled())),
            Load(proxy) => self.proxy(proxy, Some(ProxyState::default())),
            Lag(proxy) => self.proxy(proxy, Some(ProxyState { ready: true, ..Default::default() })),
            Refuse(proxy, name) => {
                let refused = [(Part::Route(&id(name)).id(), "bad regex".into())].into();
                self.proxy(proxy, Some(ProxyState { refused, ..self.settled() }));
            }
            Disconnect(proxy) => self.proxy(proxy, None),
            Lead(true) => _ = self.role.send_replace(Role::Leader),
            Lead(false) => _ = self.role.send_replace(Role::Follower(None)),
            Restart => self.restart(),
            Fail(times, error) => {
                self.server.store().failures = (0..*times).map(|_| error()).collect()
            }
            Watch(works) => {
                let mut store = self.server.store();
                store.watch_is_broken = !works;
                store.deliver();
            }
            Seconds(seconds) => sleep(Duration::from_secs(*seconds)).await,
            Says(..) | Shows(..) | Writes(_) | Events(_) => return self.expect(step),
        }
        sleep(Duration::from_millis(300)).await;
        assert!(!self.writer.as_ref().unwrap().is_finished());
    }

    fn expect(&self, step: &Step) {
        let mut store = self.server.store();
        match step {
            Says(name, expected) => assert_eq!(programmed(&store.status(name)), *expected),
            Shows(name, pointer, expected) => {
                let status = store.status(name);
                assert_eq!(status.pointer(pointer).unwrap_or(&Value::Null), expected, "{status:#}");
            }
            Writes(expected) => assert_eq!(std::mem::take(&mut store.writes), *expected),
            Events(expected) => {
                store.events.sort();
                assert_eq!(std::mem::take(&mut store.events), *expected);
            }
            _ => unreachable!(),
        }
    }

    pub fn apply(&mut self, name: &str) {
        let mut store = self.server.store();
        store.change(&id(name), |object| object.generation += 1);
        let verdict = verdict(name, store.objects[&id(name)].generation);
        drop(store);
        self.judge(name, verdict);
    }

    pub fn judge(&mut self, name: &str, mut verdict: Verdict) {
        let outcome = match &mut verdict.body {
            Body::Gateway { outcome, .. } | Body::ListenerSet { outcome, .. } => Some(&*outcome),
            body => parents(body).first().map(|parent| &parent.outcome),
        };
        if let Some(Outcome { serving: Serving::Through { stamp, .. }, .. }) = outcome {
            self.stamps.insert(name.to_owned(), *stamp);
        }
        self.bus.verdicts.set(id(name), Some(Arc::new(verdict)));
    }

    fn fleet(&self, change: impl FnOnce(&mut FleetState)) {
        let key = id("edge").key;
        let mut state = self.bus.fleet_states.latest().unwrap().remove(&key).unwrap_or_default();
        change(Arc::make_mut(&mut state));
        self.bus.fleet_states.set(key, Some(state));
    }

    pub fn settled(&self) -> ProxyState {
        ProxyState {
            ready: true,
            settled: self.stamps.values().copied().collect(),
            ..Default::default()
        }
    }

    pub fn proxy(&self, name: &str, state: Option<ProxyState>) {
        let topic = if name == "far" { &self.remote } else { &self.bus.proxies };
        let stream = StreamId { gateway: id("edge").key, serial: content_hash(&name) };
        topic.set(stream, state.map(|state| Arc::new(ProxyState { name: name.into(), ..state })));
    }
}

pub fn programmed(status: &Value) -> String {
    let mut entries = items(&status["parents"]).iter().chain(items(&status["ancestors"]));
    let holder = entries.find(|entry| is_ours(entry)).unwrap_or(status);
    find(items(&holder["conditions"]), "Programmed").map_or("nothing".into(), |condition| {
        format!("{} {}", text(&condition["status"]), text(&condition["reason"]))
    })
}
