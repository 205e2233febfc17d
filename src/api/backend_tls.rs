//! BackendTLSPolicy.

use std::collections::BTreeMap;

use super::reference::{LocalRef, TargetRef};
use super::{open_enum, resource_structs};

open_enum!(SubjectAltNameType { Hostname, Uri = "URI" });

resource_structs! {
    pub struct BackendTlsPolicy {
        pub target_refs: Vec<TargetRef>,
        pub validation: Validation,
        #[serde(default)]
        pub options: BTreeMap<String, String>,
    }

    pub struct Validation {
        pub hostname: String,
        #[serde(default)]
        pub ca_certificate_refs: Vec<LocalRef>,
        #[serde(rename = "wellKnownCACertificates")]
        pub well_known_ca_certificates: Option<String>,
        #[serde(default)]
        pub subject_alt_names: Vec<SubjectAltName>,
    }

    pub struct SubjectAltName {
        pub r#type: SubjectAltNameType,
        pub hostname: Option<String>,
        pub uri: Option<String>,
    }
}
