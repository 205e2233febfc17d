//! Our Gateway API types against the upstream CRDs, in both channels and every version.

use std::{collections::BTreeSet, fs, process::Command, sync::LazyLock};

use serde_json::{Value, json};

use super::{EXPERIMENTAL_GROUP, GATEWAY_GROUP, Kind, Scope, Spec};
use crate::json::items;

/// Defaults that depend on the kind or the place, so our shared types leave them to the translator.
const LEFT_TO_THE_TRANSLATOR: &[&str] = &[
    "GRPCRoute /spec/rules/0/sessionPersistence/cookie/path",
    "Gateway /spec/allowedListeners/namespaces",
    "Gateway /spec/allowedListeners/namespaces/from",
    "Gateway /spec/listeners/0/allowedRoutes",
    "Gateway /spec/listeners/0/allowedRoutes/namespaces",
    "Gateway /spec/listeners/0/allowedRoutes/namespaces/from",
    "HTTPRoute /spec/rules",
    "HTTPRoute /spec/rules/0/matches",
    "HTTPRoute /spec/rules/0/matches/0/path",
    "HTTPRoute /spec/rules/0/retry/attempts",
    "HTTPRoute /spec/rules/0/sessionPersistence/cookie/path",
    "ListenerSet /spec/listeners/0/allowedRoutes",
    "ListenerSet /spec/listeners/0/allowedRoutes/namespaces",
    "ListenerSet /spec/listeners/0/allowedRoutes/namespaces/from",
    "XBackend /spec/sessionPersistence/cookie/path",
    "XBackendTrafficPolicy /spec/sessionPersistence/cookie/path",
];

static CRDS: LazyLock<Vec<(Kind, Value)>> = LazyLock::new(|| {
    let of = |release| upstream_definitions(release, &["standard", "experimental"]);
    [of(Release::Current), of(Release::Previous)].concat()
});

/// Of Gateway API.
pub enum Release {
    Current,
    Previous,
}

/// The `spec` of each CRD in these channels of the Go module.
pub fn upstream_definitions(release: Release, channels: &[&str]) -> Vec<(Kind, Value)> {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/test/get-crds");
    let previous = matches!(release, Release::Previous).then_some("previous");
    let output = Command::new(script).args(previous).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let root = String::from_utf8(output.stdout).unwrap();
    let mut crds = Vec::new();
    for channel in channels {
        let folder = format!("{}/{channel}", root.trim_end());
        for file in fs::read_dir(folder).unwrap() {
            let text = fs::read_to_string(file.unwrap().path()).unwrap();
            if text.contains("\nkind: CustomResourceDefinition\n") {
                let spec = serde_yaml::from_str::<Value>(&text).unwrap()["spec"].take();
                let (group, name) = (spec["group"].as_str(), spec["names"]["kind"].as_str());
                match Kind::find(group.unwrap(), name.unwrap()) {
                    Some(kind) => crds.push((kind, spec)),
                    None => assert_ne!(group, Some(GATEWAY_GROUP), "{name:?} is not read"),
                }
            }
        }
    }
    crds
}

/// A field of a spec, at any depth.
struct Field {
    kind: Kind,
    /// A JSON pointer into `document`.
    path: String,
    schema: &'static Value,
    required: bool,
    /// Has this field, and otherwise only what the schema requires.
    document: Value,
}

impl Field {
    fn name(&self) -> String {
        format!("{} {}", self.kind, self.path)
    }

    fn with(&self, value: &Value) -> Result<Spec, String> {
        let mut document = self.document.clone();
        *document.pointer_mut(&self.path).unwrap() = value.clone();
        Spec::decode(self.kind, &document).map_err(|error| error.to_string())
    }

    fn without(&self) -> Result<Spec, String> {
        let (parent, name) = self.path.rsplit_once('/').unwrap();
        let mut document = self.document.clone();
        document.pointer_mut(parent).unwrap().as_object_mut().unwrap().remove(name);
        Spec::decode(self.kind, &document).map_err(|error| error.to_string())
    }

    fn children(&self) -> Vec<Field> {
        let items = self.schema.get("items").map(|items| ("0", items, true));
        let properties = self.schema["properties"].as_object().into_iter().flatten();
        let properties =
            properties.map(|(name, schema)| (&**name, schema, requires(self.schema, name)));
        let child = |(name, schema, required): (&str, &'static Value, bool)| {
            let mut document = self.document.clone();
            if let Value::Object(parent) = document.pointer_mut(&self.path).unwrap() {
                parent.insert(name.into(), sample(schema));
            }
            let path = format!("{}/{name}", self.path);
            Field { kind: self.kind, path, schema, required, document }
        };
        items.into_iter().chain(properties).map(child).collect()
    }
}

fn requires(schema: &Value, name: &str) -> bool {
    items(&schema["required"]).iter().any(|required| required == name)
}

/// A small value of the schema's type, unlike any default.
fn sample(schema: &Value) -> Value {
    match schema["type"].as_str().unwrap() {
        "string" => json!("sample"),
        "integer" if schema["format"] == "int32" => json!(i32::MAX),
        "integer" => json!(77),
        "boolean" => json!(true),
        "array" => json!([sample(&schema["items"])]),
        _ => match schema.get("additionalProperties") {
            Some(values) => json!({ "key": sample(values) }),
            None => (schema["properties"].as_object().unwrap().iter())
                .filter(|(name, _)| requires(schema, name))
                .map(|(name, schema)| (name, sample(schema)))
                .collect(),
        },
    }
}

static FIELDS: LazyLock<Vec<Field>> = LazyLock::new(|| {
    let mut pending = Vec::new();
    for (kind, crd) in CRDS.iter() {
        for version in items(&crd["versions"]) {
            let schema = &version["schema"]["openAPIV3Schema"]["properties"]["spec"];
            let document = json!({ "spec": sample(schema) });
            pending.push(Field {
                kind: *kind,
                path: "/spec".into(),
                schema,
                required: true,
                document,
            });
        }
    }
    let mut fields = Vec::new();
    while let Some(field) = pending.pop() {
        pending.extend(field.children());
        fields.push(field);
    }
    fields
});

/// The names of the fields that fail `check`, among those that `select` picks.
fn failing(select: fn(&Field) -> bool, check: fn(&Field) -> bool) -> Vec<String> {
    let selected: Vec<_> = FIELDS.iter().filter(|field| select(field)).collect();
    assert!(selected.len() > 50, "the schemas were not read");
    let names = selected.into_iter().filter(|field| !check(field)).map(Field::name);
    Vec::from_iter(BTreeSet::from_iter(names))
}

fn encode(spec: Spec) -> Value {
    let spec = match spec {
        Spec::Class(spec) => json!(spec),
        Spec::Gateway(spec) => json!(spec),
        Spec::ListenerSet(spec) => json!(spec),
        Spec::Route(spec) => json!(spec),
        Spec::Grant(spec) => json!(spec),
        Spec::BackendTls(spec) => json!(spec),
        Spec::XBackend(spec) => json!(spec),
        Spec::BackendTraffic(spec) => json!(spec),
        Spec::Telemetry(spec) => json!(spec),
        other => panic!("{other:?} is not of Gateway API"),
    };
    json!({ "spec": spec })
}

/// A round trip, since `serde_ignored` cannot see into an untagged enum.
#[test]
fn every_field_is_read() {
    let lost = failing(
        |field| field.children().is_empty(),
        |field| {
            let value = sample(field.schema);
            field.with(&value).is_ok_and(|spec| encode(spec).pointer(&field.path) == Some(&value))
        },
    );
    assert_eq!(lost, [""; 0]);
}

#[test]
fn every_optional_field_may_be_absent() {
    assert_eq!(failing(|field| !field.required, |field| field.without().is_ok()), [""; 0]);
}

#[test]
fn an_absent_field_equals_its_default() {
    let differing = failing(
        |field| field.schema.get("default").is_some(),
        |field| Ok(field.without().unwrap()) == field.with(&field.schema["default"]),
    );
    assert_eq!(differing, LEFT_TO_THE_TRANSLATOR);
}

#[test]
fn every_enum_value_is_known() {
    let unknown = failing(
        |field| field.schema.get("enum").is_some(),
        |field| {
            items(&field.schema["enum"]).iter().all(|value| {
                let unknown = format!("Unknown({value})");
                field.with(value).is_ok_and(|spec| !format!("{spec:?}").contains(&unknown))
            })
        },
    );
    assert_eq!(unknown, [""; 0]);
}

#[test]
fn versions_plurals_and_scopes_match() {
    let groups = [GATEWAY_GROUP, EXPERIMENTAL_GROUP];
    for kind in Kind::ALL.iter().filter(|kind| groups.contains(&kind.info().group)) {
        let info = kind.info();
        let mut versions = BTreeSet::new();
        for (_, crd) in CRDS.iter().filter(|(of, _)| of == kind) {
            assert_eq!(crd["names"]["plural"], info.plural);
            assert_eq!(crd["scope"] == "Cluster", info.scope == Scope::Cluster, "{kind}");
            versions.extend(items(&crd["versions"]).iter().map(|v| v["name"].as_str().unwrap()));
        }
        assert_eq!(versions, info.versions.iter().copied().collect(), "{kind}");
    }
}
