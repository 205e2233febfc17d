//! Classes, Gateways, listeners, routes and backends as a tree, with problems first.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::Value;

use super::{World, count_endpoints, troubles};
use crate::api::{Key, Kind, ObjectId, gateway::Gateway, reference::ParentRef};
use crate::gatewayapi::verdict::Body;
use crate::ir;

#[derive(Clone, Default, PartialEq, Serialize)]
pub struct Node {
    pub name: String,
    pub problems: Vec<String>,
    pub children: Vec<Node>,
}

impl Node {
    fn new(name: impl ToString, problems: Vec<String>, mut children: Vec<Node>) -> Self {
        children.sort_by_cached_key(Node::is_healthy);
        Self { name: name.to_string(), problems, children }
    }

    pub fn is_healthy(&self) -> bool {
        self.problems.is_empty() && self.children.iter().all(Self::is_healthy)
    }
}

/// Whatever hangs under a Gateway or a ListenerSet, by that parent and by listener.
type Branches = BTreeMap<(ObjectId, Option<String>), Vec<Node>>;

/// `status` gives an object's status; `shows` picks the namespaces to report on.
pub fn tree(
    world: &World,
    status: &dyn Fn(&ObjectId) -> Value,
    shows: &dyn Fn(&Key) -> bool,
) -> Vec<Node> {
    let (mut branches, backends) = (Branches::new(), backends(world));
    let verdicts = || world.translation.verdicts.iter();
    for (id, verdict) in verdicts().filter(|(id, _)| shows(&id.key)) {
        let Body::Route { parents } = &verdict.body else { continue };
        let status = status(id);
        for parent in parents.iter().map(|parent| &parent.parent) {
            let is_ours = |entry: &&Value| {
                entry["controllerName"] == crate::CONTROLLER_NAME
                    && serde_json::from_value(entry["parentRef"].clone())
                        .is_ok_and(|to: ParentRef| to == *parent)
            };
            let entry = status["parents"].as_array().into_iter().flatten().find(is_ours);
            let problems = problems(entry.unwrap_or(&Value::Null), verdict.meta.generation);
            let node = Node::new(id, problems, backends.get(id).cloned().unwrap_or_default());
            branches
                .entry((parent_id(id, parent), parent.section_name.clone()))
                .or_default()
                .push(node);
        }
    }
    let mut classes = BTreeMap::<&str, Vec<Node>>::new();
    for kind in [Kind::ListenerSet, Kind::Gateway] {
        for (id, verdict) in verdicts().filter(|(id, _)| id.kind == kind) {
            let (node, has_routes) = owner(id, &status(id), verdict.meta.generation, &mut branches);
            let Some(object) = world.snapshot.get(id).filter(|_| has_routes || shows(&id.key))
            else {
                continue;
            };
            if let Some(gateway) = object.addressing::<Gateway>() {
                classes.entry(&gateway.gateway_class_name).or_default().push(node);
            } else if let Some(set) = object.addressing::<crate::api::gateway::ListenerSet>() {
                branches.entry((parent_id(id, &set.parent_ref), None)).or_default().push(node);
            }
        }
    }
    let class =
        |(id, verdict): (&ObjectId, &std::sync::Arc<crate::gatewayapi::verdict::Verdict>)| {
            let gateways = classes.remove(&*id.key.name).unwrap_or_default();
            Node::new(id, problems(&status(id), verdict.meta.generation), gateways)
        };
    Node::new(
        "",
        Vec::new(),
        verdicts().filter(|(id, _)| id.kind == Kind::GatewayClass).map(class).collect(),
    )
    .children
}

fn parent_id(child: &ObjectId, parent: &ParentRef) -> ObjectId {
    let namespace = parent.namespace.as_deref().unwrap_or(&child.key.namespace);
    let kind = Kind::find(&parent.group, &parent.kind).unwrap_or(Kind::Gateway);
    ObjectId { kind, key: Key::new(namespace, &*parent.name) }
}

/// A Gateway or a ListenerSet, and whether anything that is shown hangs under it.
fn owner(id: &ObjectId, status: &Value, generation: i64, branches: &mut Branches) -> (Node, bool) {
    let own = branches.extract_if(.., |(parent, _), _| parent == id);
    let mut own: BTreeMap<_, _> = own.map(|((_, section), nodes)| (section, nodes)).collect();
    let has_routes = !own.is_empty();
    let mut children = Vec::new();
    for listener in status["listeners"].as_array().into_iter().flatten() {
        let name = listener["name"].as_str().unwrap_or_default();
        let routes = own.remove(&Some(name.to_owned())).unwrap_or_default();
        children.push(Node::new(
            format!("listener {name}"),
            problems(listener, generation),
            routes,
        ));
    }
    children.extend(own.into_values().flatten());
    (Node::new(id, problems(status, generation), children), has_routes)
}

fn problems(holder: &Value, generation: i64) -> Vec<String> {
    let conditions = &holder["conditions"];
    let is_current = |condition: &Value| {
        condition["observedGeneration"].as_i64().is_none_or(|seen| seen >= generation)
    };
    if !conditions.as_array().is_some_and(|all| {
        all.iter().any(|c| c["type"] == "Accepted" && c["status"] != "Unknown" && is_current(c))
    }) {
        return vec!["the controller has not reported on this generation".to_owned()];
    }
    troubles(conditions).iter().map(ToString::to_string).collect()
}

fn backends(world: &World) -> BTreeMap<&ObjectId, Vec<Node>> {
    let (mut nodes, mut seen) = (BTreeMap::<_, Vec<_>>::new(), BTreeSet::new());
    for (_, proxy) in world.proxies() {
        for rule in proxy.hosts.values().flat_map(|host| &host.rules) {
            let ir::Action::Forward(forward) = &rule.action else { continue };
            let clusters =
                forward.backends.iter().filter(|b| b.weight > 0).filter_map(|b| b.cluster.as_ref());
            for cluster in clusters.filter(|cluster| seen.insert((&rule.origin.route, *cluster))) {
                let count = count_endpoints(proxy, cluster);
                let problems =
                    Vec::from_iter((count == 0).then(|| "it has no ready endpoint".to_owned()));
                let node =
                    Node::new(format!("backend {cluster}: {count} ready"), problems, Vec::new());
                nodes.entry(&rule.origin.route).or_default().push(node);
            }
        }
    }
    nodes
}
