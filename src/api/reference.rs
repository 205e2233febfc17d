//! How Gateway API objects name each other, and who may do so across namespaces.

use std::collections::BTreeMap;

use super::{GATEWAY_GROUP, open_enum, resource_structs};

open_enum!(SelectorOperator { In, NotIn, Exists, DoesNotExist });

resource_structs! {
    pub struct ParentRef {
        #[serde(default = "gateway_group")]
        pub group: String,
        #[serde(default = "gateway_kind")]
        pub kind: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub namespace: Option<String>,
        pub name: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub section_name: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub port: Option<i32>,
    }

    pub struct SecretRef {
        #[serde(default)]
        pub group: String,
        #[serde(default = "secret_kind")]
        pub kind: String,
        pub namespace: Option<String>,
        pub name: String,
    }

    pub struct ServiceRef {
        #[serde(default)]
        pub group: String,
        #[serde(default = "service_kind")]
        pub kind: String,
        pub namespace: Option<String>,
        pub name: String,
        pub port: Option<i32>,
    }

    pub struct ObjectRef {
        pub group: String,
        pub kind: String,
        pub namespace: Option<String>,
        pub name: String,
    }

    pub struct LocalRef {
        pub group: String,
        pub kind: String,
        pub name: String,
    }

    pub struct TargetRef {
        pub group: String,
        pub kind: String,
        pub name: String,
        pub section_name: Option<String>,
    }

    pub struct ReferenceGrant {
        pub from: Vec<GrantFrom>,
        pub to: Vec<GrantTo>,
    }

    pub struct GrantFrom {
        pub group: String,
        pub kind: String,
        pub namespace: String,
    }

    pub struct GrantTo {
        pub group: String,
        pub kind: String,
        pub name: Option<String>,
    }

    #[serde(default)]
    pub struct LabelSelector {
        pub match_labels: BTreeMap<String, String>,
        pub match_expressions: Vec<SelectorRequirement>,
    }

    pub struct SelectorRequirement {
        pub key: String,
        pub operator: SelectorOperator,
        #[serde(default)]
        pub values: Vec<String>,
    }
}

pub(super) fn gateway_group() -> String {
    GATEWAY_GROUP.to_owned()
}

fn gateway_kind() -> String {
    "Gateway".to_owned()
}

fn secret_kind() -> String {
    "Secret".to_owned()
}

pub(super) fn service_kind() -> String {
    "Service".to_owned()
}
