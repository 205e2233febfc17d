//! Writes the CRDs and their reference pages, or checks that those in the tree are current.

use std::{env, fs, path::Path};

use serde_json::{Value, json};

use super::reference::{self, reference_page};
use super::{schema, status};
use crate::api::{Kind, Scope, parameters::GatewayParameters};

/// The spec of one of our kinds.
pub trait CustomKind {
    const KIND: Kind;
    /// What `kubectl get` shows before `Ready` and `Age`: a heading, a type and a JSON path each.
    const COLUMNS: &[[&str; 3]];
}

/// Every CustomResourceDefinition of ours.
pub fn definitions() -> Vec<Value> {
    use crate::api::policy::*;
    vec![
        definition::<GatewayParameters>(),
        definition::<traffic::TrafficPolicy>(),
        definition::<listener::ListenerPolicy>(),
        definition::<backend_config::BackendConfigPolicy>(),
        definition::<backend::Backend>(),
        definition::<direct_response::DirectResponse>(),
        definition::<extension::GatewayExtension>(),
    ]
}

fn definition<T: CustomKind>() -> Value {
    let info = T::KIND.info();
    let spec = schema::of_spec(T::KIND).expect("schema.rs lists every kind of ours");
    let mut status = schema::of::<status::Status>();
    // Without a status, kstatus would call a new object current before anything has read it.
    status["default"] = json!({ "observedGeneration": -1 });
    let shared = [
        ["Ready", "string", r#".status.conditions[?(@.type=="Ready")].status"#],
        ["Age", "date", ".metadata.creationTimestamp"],
    ];
    let columns = (T::COLUMNS.iter().chain(&shared))
        .map(|[name, kind, path]| json!({ "name": name, "type": kind, "jsonPath": path }));
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {
            "name": format!("{}.{}", info.plural, info.group),
            // Deleting a CRD deletes every object of its kind.
            "annotations": {
                "helm.sh/resource-policy": "keep",
                "argocd.argoproj.io/sync-options": "Delete=false,Prune=false",
            },
        },
        "spec": {
            "group": info.group,
            "scope": if info.scope == Scope::Cluster { "Cluster" } else { "Namespaced" },
            "names": {
                "kind": info.kind,
                "listKind": format!("{}List", info.kind),
                "plural": info.plural,
                "singular": info.kind.to_lowercase(),
                "categories": ["gatewright"],
            },
            "versions": [{
                "name": info.versions[0],
                "served": true,
                "storage": true,
                "subresources": { "status": {} },
                "additionalPrinterColumns": Vec::from_iter(columns),
                "schema": { "openAPIV3Schema": {
                    "type": "object",
                    "description": spec["description"],
                    "required": ["spec"],
                    "properties": { "spec": spec, "status": status },
                }},
            }],
        },
    })
}

/// Compares a file in the tree with what it should hold, or with `UPDATE_GOLDEN` rewrites it.
pub fn check_generated(path: &str, expected: &str) {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    if env::var_os("UPDATE_GOLDEN").is_some() {
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(&file, expected).unwrap();
    }
    let found = fs::read_to_string(file).unwrap_or_default();
    assert!(found == expected, "{path} is out of date: run this test with UPDATE_GOLDEN=1");
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_chart_and_the_reference_match_the_types() {
        for crd in definitions() {
            let name = crd["spec"]["names"]["singular"].as_str().unwrap();
            let yaml = serde_saphyr::to_string(&crd).unwrap();
            let manifest = format!("# Generated from src/api. Do not edit.\n{yaml}");
            check_generated(&format!("charts/gatewright/files/crds/{name}.yaml"), &manifest);
            check_generated(&format!("docs/reference/{name}.md"), &reference_page(&crd));
        }
    }

    #[test]
    fn every_kind_of_ours_has_a_definition() {
        let ours = Kind::ALL.iter().filter(|kind| kind.info().group == crate::api::OUR_GROUP);
        let defined = definitions();
        for kind in ours {
            assert!(defined.iter().any(|crd| crd["spec"]["names"]["kind"] == kind.info().kind));
        }
    }

    #[test]
    fn every_field_is_described() {
        for crd in definitions() {
            for field in reference::fields(reference::root(&crd), "") {
                assert!(field.schema["description"].is_string(), "{}", field.path);
            }
        }
    }

    #[test]
    fn every_definition_fits_a_client_side_apply() {
        for crd in definitions() {
            assert!(crd.to_string().len() < 256 * 1024, "{}", crd["metadata"]["name"]);
        }
    }
}
