//! Classes, Gateways, listeners, routes and backends as a tree, with problems first.

mod backends;
mod ingresses;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::backends::Backends;
use super::proxies::{Proxy, State};
use super::sections::{self, Section, parent_id};
use super::{World, bad_conditions};
use crate::api::gateway::{Gateway, ListenerSet};
use crate::api::{Key, Kind, ObjectId, reference::ParentRef};
use crate::gatewayapi::verdict::{Body, ParentVerdict, Verdict};
use crate::json::items;
use crate::message::Statuses;

#[derive(Clone, PartialEq, Serialize)]
pub struct Node {
    pub name: String,
    /// Only a proxy has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<State>,
    pub problems: Vec<String>,
    pub children: Vec<Node>,
}

impl Node {
    fn new(name: impl ToString, problems: Vec<String>, children: Vec<Node>) -> Self {
        Self { name: name.to_string(), state: None, problems, children: problems_first(children) }
    }

    fn of_proxy(Proxy { name, state, .. }: &Proxy) -> Self {
        let (words, problem) = state.describe();
        let problems = Vec::from_iter(problem.map(str::to_owned));
        Self {
            state: Some(*state),
            ..Self::new(format!("proxy {name}: {words}"), problems, Vec::new())
        }
    }

    pub fn is_healthy(&self) -> bool {
        self.problems.is_empty() && self.children.iter().all(Self::is_healthy)
    }
}

fn problems_first(mut nodes: Vec<Node>) -> Vec<Node> {
    nodes.sort_by_cached_key(Node::is_healthy);
    nodes
}

/// Whatever hangs under a Gateway or a ListenerSet, by that parent and then by listener.
type Branches = BTreeMap<ObjectId, BTreeMap<Option<String>, Vec<Node>>>;

pub struct View<'a> {
    pub world: &'a World,
    /// What the controller has written. With none, the translation's own status is shown.
    pub observed: Option<&'a Statuses>,
    pub proxies: &'a [Proxy],
    /// Picks the namespaces to report on.
    pub shows: &'a dyn Fn(&Key) -> bool,
}

impl View<'_> {
    pub fn tree(&self) -> Vec<Node> {
        let backends = Backends::new(self.world);
        let (mut branches, mut homeless) = (self.routes(&backends), Vec::new());
        for (gateway, node) in self.ingresses(&backends) {
            match self.world.translation.verdicts.contains_key(&gateway) {
                true => branches.entry(gateway).or_default().entry(None).or_default().push(node),
                false => homeless.push(node),
            }
        }
        let mut classes = BTreeMap::<&str, Vec<Node>>::new();
        for (id, verdict) in self.verdicts(Kind::ListenerSet).chain(self.verdicts(Kind::Gateway)) {
            let own = branches.remove(id).unwrap_or_default();
            // A Gateway is shown for the sake of a route in another namespace.
            let is_shown = (self.shows)(&id.key) || !own.is_empty();
            let Some(object) = self.world.snapshot.get(id).filter(|_| is_shown) else { continue };
            let node = self.owner(id, verdict, own);
            if let Some(gateway) = object.addressing::<Gateway>() {
                classes.entry(&gateway.gateway_class_name).or_default().push(node);
            } else if let Some(set) = object.addressing::<ListenerSet>() {
                let siblings = branches.entry(parent_id(id, &set.parent_ref)).or_default();
                siblings.entry(None).or_default().push(node);
            }
        }
        let class = |(id, verdict): (&ObjectId, _)| {
            let gateways = classes.remove(&*id.key.name).unwrap_or_default();
            Node::new(id, self.problems(&self.status(id), verdict), gateways)
        };
        problems_first(self.verdicts(Kind::GatewayClass).map(class).chain(homeless).collect())
    }

    fn verdicts(&self, kind: Kind) -> impl Iterator<Item = (&ObjectId, &Verdict)> {
        let verdicts = &self.world.translation.verdicts;
        self.world
            .all(kind)
            .filter(|(id, _)| !id.is_made())
            .filter_map(|(id, _)| Some((id, &**verdicts.get(id)?)))
    }

    fn status(&self, id: &ObjectId) -> Value {
        let Some(observed) = self.observed else { return self.world.status(id) };
        let text = observed.get(id).map(|observed| observed.status_json());
        serde_json::from_str(&text.unwrap_or_default()).unwrap_or_default()
    }

    fn routes(&self, backends: &Backends) -> Branches {
        let mut branches = Branches::new();
        let verdicts = self.world.translation.verdicts.iter();
        for (id, verdict) in verdicts.filter(|(id, _)| (self.shows)(&id.key) && !id.is_made()) {
            let Body::Route { parents } = &verdict.body else { continue };
            let status = self.status(id);
            for parent in parents {
                let problems = self.problems(our_entry(&status, &parent.parent), verdict);
                let branch = branches.entry(parent_id(id, &parent.parent)).or_default();
                let mut hang = |listener, section: Option<&Section>| {
                    let node = Node::new(id, problems.clone(), backends.of(id, parent, section));
                    branch.entry(listener).or_default().push(node);
                };
                let attached = self.attachments(id, parent);
                if attached.is_empty() {
                    hang(parent.parent.section_name.clone(), None);
                }
                attached
                    .iter()
                    .for_each(|section| hang(Some(section.spec.name.clone()), Some(section)));
            }
        }
        branches
    }

    fn attachments(&self, id: &ObjectId, parent: &ParentVerdict) -> Vec<Section<'_>> {
        let mut sections = sections::of_owner(self.world, &parent_id(id, &parent.parent));
        sections.retain(|section| section.takes(self.world, id, parent));
        sections
    }

    /// A Gateway or a ListenerSet.
    fn owner(
        &self,
        id: &ObjectId,
        verdict: &Verdict,
        mut own: BTreeMap<Option<String>, Vec<Node>>,
    ) -> Node {
        let (status, mut children) = (self.status(id), Vec::new());
        for listener in items(&status["listeners"]) {
            let name = listener["name"].as_str().unwrap_or_default();
            let routes = own.remove(&Some(name.to_owned())).unwrap_or_default();
            children.push(Node::new(
                format!("listener {name}"),
                self.problems(listener, verdict),
                routes,
            ));
        }
        children.extend(own.into_values().flatten());
        let proxies =
            self.proxies.iter().filter(|it| id.kind == Kind::Gateway && it.gateway == id.key);
        children.extend(proxies.map(Node::of_proxy));
        Node::new(id, self.problems(&status, verdict), children)
    }

    fn problems(&self, holder: &Value, verdict: &Verdict) -> Vec<String> {
        let conditions = &holder["conditions"];
        let is_answer = |condition: &Value| {
            let seen = condition["observedGeneration"].as_i64();
            condition["type"] == "Accepted"
                && condition["status"] != "Unknown"
                && seen.is_none_or(|seen| seen >= verdict.meta.generation)
        };
        if !items(conditions).iter().any(is_answer) {
            return vec!["the controller has not reported on this generation".to_owned()];
        }
        bad_conditions(conditions).iter().map(ToString::to_string).collect()
    }
}

fn our_entry<'a>(status: &'a Value, parent: &ParentRef) -> &'a Value {
    let is_ours = |entry: &&Value| {
        entry["controllerName"] == crate::CONTROLLER_NAME
            && ParentRef::deserialize(&entry["parentRef"]).is_ok_and(|named| named == *parent)
    };
    items(&status["parents"]).iter().find(is_ours).unwrap_or(&Value::Null)
}

/// The tree works out attachment apart from the translator, which only counts.
#[test]
fn each_listener_holds_as_many_routes_as_its_status_counts() {
    use crate::{gatewayapi::Translator, provider::file};
    let mut counted = 0;
    let golden = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/internal-testdata"));
    let golden = golden.unwrap().map(|entry| entry.unwrap().path());
    for path in golden.filter(|path| path.to_string_lossy().ends_with(".in.yaml")) {
        let snapshot = file::snapshot(&std::fs::read_to_string(&path).unwrap());
        let world = World {
            translation: Translator::tracing(crate::api::remote::Reach::FROM_FILES)
                .translate(&snapshot),
            snapshot,
        };
        let view = View { world: &world, observed: None, proxies: &[], shows: &|_| true };
        let mut attached = BTreeMap::<_, std::collections::BTreeSet<_>>::new();
        for (id, verdict) in &world.translation.verdicts {
            let Body::Route { parents } = &verdict.body else { continue };
            for section in parents.iter().flat_map(|parent| view.attachments(id, parent)) {
                attached.entry((section.owner, section.spec.name.clone())).or_default().insert(id);
            }
        }
        for (id, verdict) in &world.translation.verdicts {
            let (Body::Gateway { listeners, .. } | Body::ListenerSet { listeners, .. }) =
                &verdict.body
            else {
                continue;
            };
            for listener in listeners {
                let shown =
                    attached.get(&(id.clone(), listener.name.clone())).map_or(0, |all| all.len());
                assert_eq!(
                    shown, listener.attached_routes as usize,
                    "{} in {path:?}",
                    listener.name
                );
                counted += shown;
            }
        }
    }
    assert!(counted > 20, "only {counted} routes were attached");
}
