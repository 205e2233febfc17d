//! Converts every host at once, for printing. What hosts have in common is written once.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::interface::{Cluster, Conversion, Made, Settings, Source, id};
use crate::api::{Key, Kind, Object, ObjectId, Snapshot};

/// Of a route's hostnames, and of a policy's targets.
const MAX_ITEMS: usize = 16;

struct Index<'a> {
    hosts: BTreeMap<String, Vec<Source<'a>>>,
    snapshot: &'a Snapshot,
}

impl Cluster for Index<'_> {
    fn ingresses(&self, host: &str) -> Vec<Source<'_>> {
        self.hosts.get(host).cloned().unwrap_or_default()
    }

    fn has_ingresses(&self, host: &str) -> bool {
        self.hosts.contains_key(host)
    }

    fn object(&self, id: &ObjectId) -> Option<&Object> {
        self.snapshot.get(id).map(|object| &**object)
    }
}

type Objects = BTreeMap<ObjectId, Made>;

/// `snapshot` has the Services, Secrets and ConfigMaps.
pub fn convert_all(sources: &[Source], snapshot: &Snapshot, settings: &Settings) -> Conversion {
    let mut index = Index { hosts: BTreeMap::new(), snapshot };
    for source in sources {
        for host in super::hosts(source.ingress) {
            index.hosts.entry(host).or_default().push(*source);
        }
    }
    let (mut objects, mut findings) = (Objects::new(), BTreeSet::new());
    let mut add = |conversion: Conversion, must_fit: bool| {
        let mut own = BTreeMap::new();
        let fits = conversion.objects.iter().all(|it| {
            let is_free = objects.get(&it.id).is_none_or(|other| other.spec == it.spec);
            is_free && own.insert(&it.id, &it.spec).is_none_or(|other| *other == it.spec)
        });
        if fits || !must_fit {
            objects.extend(conversion.objects.into_iter().map(|made| (made.id.clone(), made)));
            findings.extend(conversion.findings);
        }
        fits
    };
    add(super::convert_settings(settings, &index), false);
    for host in index.hosts.keys() {
        if !add(super::convert_named(host, settings, &index, false), true) {
            add(super::convert_named(host, settings, &index, true), false);
        }
    }
    let ages = BTreeMap::from_iter(sources.iter().map(|it| (it.key, it.created)));
    join_backend_policies(&mut objects, |key| ages.get(key).copied().flatten());
    join_routes(&mut objects);
    join_defaults(&mut objects);
    Conversion {
        objects: objects.into_values().collect(),
        findings: findings.into_iter().collect(),
    }
}

fn without(spec: &Value, fields: &[&str]) -> Value {
    let kept =
        spec.as_object().into_iter().flatten().filter(|(name, _)| !fields.contains(&name.as_str()));
    kept.map(|(name, value)| (name.clone(), value.clone())).collect()
}

fn items<'a>(spec: &'a Value, field: &str) -> &'a [Value] {
    spec[field].as_array().map_or(&[], Vec::as_slice)
}

fn append(spec: &mut Value, field: &str, more: &Value) {
    if let Some(list) = spec[field].as_array_mut() {
        let new =
            Vec::from_iter(items(more, field).iter().filter(|it| !list.contains(it)).cloned());
        list.extend(new);
    }
}

/// The oldest Ingress wins each field of a Service's port. Printed objects have no age to say so.
fn join_backend_policies(objects: &mut Objects, age: impl Fn(&Key) -> Option<jiff::Timestamp>) {
    let is_for_backend =
        |id: &ObjectId| matches!(id.kind, Kind::BackendConfigPolicy | Kind::BackendTLSPolicy);
    let mut policies =
        Vec::from_iter(objects.extract_if(.., |id, _| is_for_backend(id)).map(|it| it.1));
    policies.sort_by_key(|it| {
        (it.source.as_ref().and_then(&age).unwrap_or(jiff::Timestamp::MAX), it.source.clone())
    });
    let mut winners = BTreeMap::<_, Made>::new();
    for policy in policies {
        let target = (
            policy.id.kind,
            policy.id.key.namespace.clone(),
            policy.spec["targetRefs"].to_string(),
        );
        let winner = winners.entry(target).or_insert_with(|| policy.clone());
        for (field, value) in policy.spec.as_object().into_iter().flatten() {
            if winner.spec.get(field).is_none() {
                winner.spec[field] = value.clone();
            }
        }
    }
    objects.extend(winners.into_values().map(|made| (made.id.clone(), made)));
}

/// One route serves the hosts for which an Ingress has the same rules and policies.
fn join_routes(objects: &mut Objects) {
    let mut policies = BTreeMap::<ObjectId, Vec<&Made>>::new();
    for policy in objects.values().filter(|it| it.id.kind == Kind::TrafficPolicy) {
        for target in
            items(&policy.spec, "targetRefs").iter().filter(|it| it["kind"] == "HTTPRoute")
        {
            let route = id(
                Kind::HTTPRoute,
                &policy.id.key.namespace,
                target["name"].as_str().unwrap_or_default(),
            );
            policies.entry(route).or_default().push(policy);
        }
    }
    let mut alike = BTreeMap::<String, Vec<(ObjectId, Vec<ObjectId>)>>::new();
    for route in objects
        .values()
        .filter(|it| it.id.kind == Kind::HTTPRoute && it.spec.get("hostnames").is_some())
    {
        let own = policies.remove(&route.id).unwrap_or_default();
        if own.iter().any(|policy| items(&policy.spec, "targetRefs").len() > 1) {
            continue;
        }
        let effect = |it: &&Made| {
            json!([it.spec["targetRefs"][0]["sectionName"], without(&it.spec, &["targetRefs"])])
                .to_string()
        };
        // A host's own listener takes no other, so routes on such listeners can be joined.
        let is_shared = |it: &&Value| {
            it["kind"] != "ListenerSet"
                || it["name"].as_str().is_some_and(|it| it.ends_with("-wildcard"))
        };
        let parents = items(&route.spec, "parentRefs");
        let shared = Vec::from_iter(parents.iter().filter(is_shared));
        let effects = BTreeSet::from_iter(own.iter().map(effect));
        let likeness = json!([
            route.id.key.namespace,
            route.source,
            route.spec["rules"],
            shared,
            parents.len(),
            effects
        ]);
        alike
            .entry(likeness.to_string())
            .or_default()
            .push((route.id.clone(), own.iter().map(|it| it.id.clone()).collect()));
    }
    for mut routes in alike.into_values() {
        routes.sort_by_key(|(id, _)| id.key.name.len());
        for ((kept, _), others) in routes.chunks(MAX_ITEMS).filter_map(<[_]>::split_first) {
            for (other, its_policies) in others {
                for policy in its_policies {
                    objects.remove(policy);
                }
                if let (Some(other), Some(kept)) = (objects.remove(other), objects.get_mut(kept)) {
                    append(&mut kept.spec, "hostnames", &other.spec);
                    append(&mut kept.spec, "parentRefs", &other.spec);
                }
            }
        }
    }
}

/// One policy holds nginx's defaults for the routes of a namespace that have nothing else.
fn join_defaults(objects: &mut Objects) {
    let mut alike = BTreeMap::<_, Vec<ObjectId>>::new();
    for policy in
        objects.values().filter(|it| it.id.kind == Kind::TrafficPolicy && it.annotations.is_empty())
    {
        if items(&policy.spec, "targetRefs").len() == 1
            && policy.spec.get("timeouts").is_some()
            && policy.spec.get("localRateLimit").is_none()
        {
            let likeness = (
                policy.id.key.namespace.clone(),
                without(&policy.spec, &["targetRefs"]).to_string(),
            );
            alike.entry(likeness).or_default().push(policy.id.clone());
        }
    }
    for ((namespace, _), policies) in alike {
        for policies in policies.chunks(MAX_ITEMS).filter(|policies| policies.len() > 1) {
            let policies = Vec::from_iter(policies.iter().filter_map(|id| objects.remove(id)));
            let Some((first, others)) = policies.split_first() else { continue };
            let mut spec = first.spec.clone();
            for other in others {
                append(&mut spec, "targetRefs", &other.spec);
            }
            let names = ["ingress-defaults".to_owned()]
                .into_iter()
                .chain((2..).map(|n| format!("ingress-defaults-{n}")));
            let mut ids = names.map(|name| id(Kind::TrafficPolicy, &namespace, &name));
            if let Some(id) = ids.find(|id| !objects.contains_key(id)) {
                objects.insert(id.clone(), Made { id, spec, ..first.clone() });
            }
        }
    }
}
