//! Ingresses from a line of text, and what must hold of the objects that are made from them.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::api::ingress::Ingress;
use crate::api::{Key, Kind, Metadata, Object, ObjectId, Snapshot, Spec};
use crate::gatewayapi::{Translator, verdict::Body};
use crate::ingress::{Conversion, Purpose, Settings, Source, convert_all};
use crate::inspect::admission::Admission;
use crate::provider::file;

const SURROUNDINGS: &str = "
{apiVersion: gateway.networking.k8s.io/v1, kind: Gateway, metadata: {name: edge}, spec: {
  gatewayClassName: gatewright, allowedListeners: {namespaces: {from: All}},
  listeners: [{name: http, protocol: HTTP, port: 80, allowedRoutes: {namespaces: {from: All}}}]}}
---
{apiVersion: v1, kind: Service, metadata: {name: app}, spec: {ports: [{name: web, port: 80}]}}
---
{apiVersion: v1, kind: Service, metadata: {name: next}, spec: {ports: [{name: web, port: 80}]}}
---
{apiVersion: v1, kind: Secret, metadata: {name: users}, stringData: {auth: 'a:{SHA}W6ph5Mm5Pz8GgiULbPgzG37mj9g='}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: headers}, data: {x-a: b}}
";

/// Converts the Ingresses that `text` describes, and panics unless the API server and the
/// translator would take all that is made.
///
/// Its items are parted by ` && `. Each is an annotation and its value, or one of `ingress
/// NAMESPACE`, `host NAME`, `tls`, `tls-for HOST` with no Secret, `service NAME`, `config KEY VALUE`,
/// or a path's type and the path.
pub fn convert(text: &str) -> Conversion {
    let (documents, config) = parse(text);
    let read = |(index, (namespace, document)): (usize, &(&str, Value))| {
        let ingress = Ingress::deserialize(document).expect("it has an Ingress's shape");
        (Key::new(*namespace, format!("web{index:03}")), ingress)
    };
    let ingresses = Vec::from_iter(documents.iter().enumerate().map(read));
    let sources = ingresses.iter().map(|(key, ingress)| Source { key, created: None, ingress });

    let mut snapshot = file::parse(SURROUNDINGS.as_bytes()).expect("they are valid").snapshot;
    let gateway = Key::new("default", "edge");
    let listeners = snapshot[&ObjectId::gateway(&gateway)].spec::<crate::api::gateway::Gateway>();
    let settings = Settings {
        purpose: Purpose::Print,
        listeners: listeners.expect("it decodes").listeners.clone(),
        gateway,
        http_port: 80,
        https_port: 443,
        default_backend: None,
        backends_enabled: true,
        config,
    };
    let conversion = convert_all(&Vec::from_iter(sources), &snapshot, &settings);
    check(&conversion, &mut snapshot);
    conversion
}

/// Each Ingress with its namespace, and the ConfigMap's data.
fn parse(text: &str) -> (Vec<(&str, Value)>, BTreeMap<String, String>) {
    let blank = || json!({ "metadata": { "annotations": {} }, "spec": { "rules": [] } });
    let (mut documents, mut config) = (vec![("default", blank())], BTreeMap::new());
    let (mut host, mut service) = ("a.test", "app");
    for item in text.split(" && ") {
        let (name, value) = item.split_once(' ').unwrap_or((item, ""));
        let last = documents.len() - 1;
        let document = &mut documents[last].1;
        match name {
            "ingress" => {
                documents.push((if value.is_empty() { "default" } else { "other" }, blank()))
            }
            "host" => host = value,
            "service" => service = if value == "next" { "next" } else { "app" },
            "tls" => document["spec"]["tls"] = json!([{ "secretName": "tls" }]),
            "tls-for" => document["spec"]["tls"] = json!([{ "hosts": [value] }]),
            "config" => {
                config.extend(value.split_once(' ').map(|(a, b)| (a.to_owned(), b.to_owned())))
            }
            "Prefix" | "Exact" | "ImplementationSpecific" => {
                let backend = json!({ "service": { "name": service, "port": { "number": 80 } } });
                let paths = json!([{ "path": value, "pathType": name, "backend": backend }]);
                if let Some(rules) = document["spec"]["rules"].as_array_mut() {
                    rules.push(json!({ "host": host, "http": { "paths": paths } }));
                }
            }
            _ => {
                let prefix = if name.contains('/') { "" } else { "nginx.ingress.kubernetes.io/" };
                document["metadata"]["annotations"][format!("{prefix}{name}")] = value.into();
            }
        }
    }
    (documents, config)
}

fn check(conversion: &Conversion, snapshot: &mut Snapshot) {
    thread_local!(static ADMISSION: RefCell<Admission<'static>> = RefCell::new(Admission::new(&[])));
    for made in &conversion.objects {
        let (kind, document) = (made.id.kind, made.document());
        let body = json!({ "metadata": document["metadata"], "spec": made.spec });
        let refusals =
            ADMISSION.with_borrow_mut(|it| it.refusals(kind, kind.info().versions[0], body));
        assert_eq!(refusals, [], "{document}");
        let object = Object::decode(kind, &Metadata::default(), &document);
        assert_eq!(object.defect(), None, "{document}");
        let mut unknown = |field: serde_ignored::Path| panic!("{field} is unknown in {document}");
        let spec = json!({ "spec": made.spec });
        assert!(Spec::decode(kind, serde_ignored::Deserializer::new(&spec, &mut unknown)).is_ok());
        snapshot.insert(made.id.clone(), Arc::new(object));
    }
    for (id, verdict) in &Translator::default().translate(snapshot).verdicts {
        let (own, parents) = match &verdict.body {
            Body::Route { parents } => (None, &parents[..]),
            Body::Own { fault, .. } => (fault.as_ref(), &[][..]),
            _ => continue,
        };
        let of_parents = parents.iter().flat_map(|parent| &parent.outcome.conditions);
        let invalid =
            of_parents.filter(|it| matches!(it.reason, "UnsupportedValue" | "IncompatibleFilters"));
        for condition in invalid.chain(own) {
            // What an Ingress refers to need not be there.
            let message = condition.message.to_string();
            let is_reference = ["Ref:", "Ref.", "Refs"].iter().any(|field| message.contains(field));
            assert!(is_reference || id.kind == Kind::Backend, "{id}: {message}");
        }
    }
}
