//! Ingress and IngressClass, of `networking.k8s.io/v1`. Both are read from the top level, because
//! much of their meaning is in annotations.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, de::Error};
use serde_json::Value;

use super::{open_enum, resource_structs};

open_enum!(PathType { ImplementationSpecific, Prefix, Exact });

resource_structs! {
    #[serde(default)]
    pub struct Ingress {
        pub metadata: Annotated,
        pub spec: IngressSpec,
    }

    #[serde(default)]
    pub struct Annotated {
        #[serde(deserialize_with = "annotations")]
        pub annotations: BTreeMap<String, String>,
    }

    #[serde(default)]
    pub struct IngressSpec {
        pub ingress_class_name: Option<String>,
        pub default_backend: Option<Backend>,
        #[serde(deserialize_with = "or_default")]
        pub tls: Vec<Tls>,
        #[serde(deserialize_with = "or_default")]
        pub rules: Vec<Rule>,
    }

    #[serde(default)]
    pub struct Tls {
        #[serde(deserialize_with = "or_default")]
        pub hosts: Vec<String>,
        #[serde(deserialize_with = "or_default")]
        pub secret_name: String,
    }

    #[serde(default)]
    pub struct Rule {
        /// Empty for the requests that no other host takes.
        #[serde(deserialize_with = "or_default")]
        pub host: String,
        #[serde(deserialize_with = "or_default")]
        pub http: Paths,
    }

    #[serde(default)]
    pub struct Paths {
        #[serde(deserialize_with = "or_default")]
        pub paths: Vec<Path>,
    }

    #[serde(default)]
    pub struct Path {
        #[serde(deserialize_with = "or_default")]
        pub path: String,
        #[serde(deserialize_with = "or_default")]
        pub path_type: PathType,
        pub backend: Backend,
    }

    #[serde(default)]
    pub struct Backend {
        /// Unset for a `resource` backend.
        pub service: Option<ServiceBackend>,
    }

    pub struct ServiceBackend {
        pub name: String,
        #[serde(default)]
        pub port: ServicePort,
    }

    pub struct ServicePort {
        pub name: Option<String>,
        pub number: Option<i32>,
    }

    #[serde(default)]
    pub struct IngressClass {
        pub metadata: Annotated,
        pub spec: IngressClassSpec,
    }

    #[serde(default)]
    pub struct IngressClassSpec {
        pub controller: String,
    }
}

impl Ingress {
    /// The class that it asks for. As in ingress-nginx, the field comes before the old annotation.
    pub fn class(&self) -> Option<&str> {
        let old = self.metadata.annotations.get("kubernetes.io/ingress.class");
        self.spec.ingress_class_name.as_ref().or(old).map(String::as_str)
    }
}

impl IngressClass {
    pub fn is_default(&self) -> bool {
        let marked = self.metadata.annotations.get("ingressclass.kubernetes.io/is-default-class");
        marked.is_some_and(|value| value == "true")
    }
}

/// Charts often render an empty field as null.
fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    deserializer: D,
) -> Result<T, D::Error> {
    Ok(Option::deserialize(deserializer)?.unwrap_or_default())
}

/// In a file, `true` and `10` are often left unquoted. kubectl's copy of the object is not kept.
fn annotations<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<BTreeMap<String, String>, D::Error> {
    let mut written: BTreeMap<String, Value> = or_default(deserializer)?;
    written.remove("kubectl.kubernetes.io/last-applied-configuration");
    let text = |(name, value)| match value {
        Value::String(text) => Ok((name, text)),
        Value::Null => Ok((name, String::new())),
        Value::Bool(_) | Value::Number(_) => Ok((name, value.to_string())),
        _ => Err(D::Error::custom(format_args!("{name} must be a string"))),
    };
    written.into_iter().map(text).collect()
}
