//! Kubernetes' strategic merge, for the kinds that we render.

use serde_json::{Map, Value};

const DIRECTIVE: &str = "$patch";

/// Objects merge, and so do the lists that Kubernetes merges by key; all else is replaced.
/// `null` and `$patch: delete` remove, and `$patch: replace` replaces.
pub fn merge(target: &mut Value, patch: &Map<String, Value>) {
    if !target.is_object() || directs(patch, "replace") {
        *target = Value::Object(Map::new());
    }
    let Value::Object(fields) = target else { return };
    for (name, change) in patch.iter().filter(|(name, _)| *name != DIRECTIVE) {
        match change {
            Value::Null => _ = fields.remove(name),
            Value::Object(change) if directs(change, "delete") => _ = fields.remove(name),
            Value::Object(change) => merge(fields.entry(name).or_insert(Value::Null), change),
            Value::Array(changes) if let Some(key) = merge_key(name, changes) => {
                merge_list(fields.entry(name).or_insert(Value::Null), changes, key);
            }
            other => _ = fields.insert(name.clone(), other.clone()),
        }
    }
}

fn merge_list(target: &mut Value, changes: &[Value], key: &str) {
    let mut items = target.as_array().cloned().unwrap_or_default();
    let changes = changes.iter().filter_map(Value::as_object);
    let replaces = |change: &Map<String, Value>| change.len() == 1 && directs(change, "replace");
    if changes.clone().any(replaces) {
        items.clear();
    }
    for change in changes.filter(|change| !replaces(change)) {
        // A Service may have one port number for both TCP and UDP.
        let same = |item: &Value| {
            item.get(key) == change.get(key)
                && change.get("protocol").is_none_or(|protocol| item["protocol"] == *protocol)
        };
        if directs(change, "delete") {
            items.retain(|item| !same(item));
            continue;
        }
        let index = items.iter().position(same).unwrap_or_else(|| {
            items.push(Value::Null);
            items.len() - 1
        });
        merge(&mut items[index], change);
    }
    *target = Value::Array(items);
}

fn merge_key(list: &str, changes: &[Value]) -> Option<&'static str> {
    Some(match list {
        "containers" | "initContainers" | "env" | "volumes" | "imagePullSecrets" | "secrets"
        | "resourceClaims" | "schedulingGates" => "name",
        "ports" if changes.iter().any(|port| port.get("port").is_some()) => "port",
        "ports" => "containerPort",
        "volumeMounts" => "mountPath",
        "volumeDevices" => "devicePath",
        "hostAliases" => "ip",
        "topologySpreadConstraints" => "topologyKey",
        _ => return None,
    })
}

fn directs(patch: &Map<String, Value>, directive: &str) -> bool {
    patch.get(DIRECTIVE).is_some_and(|given| given == directive)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patches_merge_as_kubectl_merges_them() {
        for [target, patch, expected] in [
            ["{a: 1, b: {c: 2}}", "{a: null, b: {d: 3}}", "{b: {c: 2, d: 3}}"],
            ["{b: {c: 2}}", "{b: {$patch: replace, d: 3}}", "{b: {d: 3}}"],
            ["{b: {c: 2}}", "{b: {$patch: delete}}", "{}"],
            ["{args: [a, b]}", "{args: [c]}", "{args: [c]}"],
            [
                "{containers: [{name: a, image: x, env: [{name: A}]}]}",
                "{containers: [{name: a, env: [{name: B}]}, {name: b}]}",
                "{containers: [{name: a, image: x, env: [{name: A}, {name: B}]}, {name: b}]}",
            ],
            [
                "{env: [{name: A}, {name: B}]}",
                "{env: [{name: A, $patch: delete}]}",
                "{env: [{name: B}]}",
            ],
            ["{env: [{name: A}]}", "{env: [{name: B}, {$patch: replace}]}", "{env: [{name: B}]}"],
            [
                "{ports: [{port: 53, protocol: TCP}, {port: 53, protocol: UDP}]}",
                "{ports: [{port: 53, protocol: UDP, nodePort: 30053}]}",
                "{ports: [{port: 53, protocol: TCP}, {port: 53, protocol: UDP, nodePort: 30053}]}",
            ],
        ] {
            let mut merged: Value = serde_yaml::from_str(target).unwrap();
            merge(&mut merged, &serde_yaml::from_str(patch).unwrap());
            assert_eq!(merged, serde_yaml::from_str::<Value>(expected).unwrap(), "{patch}");
        }
    }
}
