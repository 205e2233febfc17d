//! The few fields we keep of Kubernetes' own kinds.

use std::{collections::BTreeMap, fmt};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use super::{open_enum, resource_structs};

open_enum!(ServiceType { ClusterIP, NodePort, LoadBalancer, ExternalName });
open_enum!(PortProtocol { Tcp = "TCP", Udp = "UDP" });
open_enum!(AddressType { IPv4, IPv6 });

resource_structs! {
    #[serde(default)]
    pub struct Namespace {
        pub metadata: Labelled,
    }

    #[serde(default)]
    pub struct Labelled {
        pub labels: BTreeMap<String, String>,
    }

    #[serde(default)]
    pub struct Service {
        pub r#type: ServiceType,
        pub ports: Vec<ServicePort>,
        #[serde(deserialize_with = "null_as_empty", skip_serializing_if = "Vec::is_empty")]
        pub ip_families: Vec<AddressType>,
        pub external_name: Option<String>,
    }

    pub struct ServicePort {
        #[serde(default)]
        pub name: String,
        pub port: i32,
        #[serde(default)]
        pub protocol: PortProtocol,
        pub app_protocol: Option<String>,
    }

    #[serde(default)]
    pub struct EndpointSlice {
        pub metadata: SliceMetadata,
        pub address_type: AddressType,
        #[serde(deserialize_with = "null_as_empty")]
        pub ports: Vec<EndpointPort>,
        #[serde(deserialize_with = "null_as_empty")]
        pub endpoints: Vec<Endpoint>,
    }

    #[serde(default)]
    pub struct SliceMetadata {
        pub labels: SliceLabels,
    }

    pub struct SliceLabels {
        #[serde(rename = "kubernetes.io/service-name")]
        pub service_name: Option<String>,
    }

    #[serde(default)]
    pub struct EndpointPort {
        pub name: String,
        pub port: Option<i32>,
        pub protocol: PortProtocol,
        pub app_protocol: Option<String>,
    }

    #[serde(default)]
    pub struct Endpoint {
        pub addresses: Vec<String>,
        pub conditions: EndpointConditions,
        pub zone: Option<String>,
    }

    pub struct EndpointConditions {
        pub ready: Option<bool>,
        pub serving: Option<bool>,
        pub terminating: Option<bool>,
    }

    #[serde(default)]
    pub struct Secret {
        pub data: BTreeMap<String, SecretBytes>,
    }

    #[serde(default)]
    pub struct ConfigMap {
        pub data: BTreeMap<String, String>,
    }

    #[serde(default)]
    pub struct ClusterTrustBundle {
        pub signer_name: String,
        pub trust_bundle: String,
    }
}

fn null_as_empty<'de, D, T>(deserializer: D) -> Result<Vec<T>, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de>,
{
    Ok(Option::deserialize(deserializer)?.unwrap_or_default())
}

/// Bytes that neither print nor serialise.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct SecretBytes(bytes::Bytes);

const REDACTED: &str = "[redacted]";

impl SecretBytes {
    pub fn new(bytes: impl Into<bytes::Bytes>) -> Self {
        Self(bytes.into())
    }

    pub fn expose(&self) -> &[u8] {
        &self.0
    }
}

impl fmt::Debug for SecretBytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(REDACTED)
    }
}

impl Serialize for SecretBytes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(REDACTED)
    }
}

impl<'de> Deserialize<'de> for SecretBytes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut text = Option::<String>::deserialize(deserializer)?.unwrap_or_default();
        // The API server's decoder skips line breaks, which `base64` writes by default.
        text.retain(|c| c != '\n' && c != '\r');
        BASE64_STANDARD.decode(text).map(Self::new).map_err(|_| D::Error::custom("expected base64"))
    }
}
