//! The kinds of object that make up a fleet, and how they are named. All of it is frozen.

use std::fmt;

use crate::api::Key;

/// On every object of a fleet, with the fleet's name. It alone selects the pods.
pub const FLEET_LABEL: &str = "gatewright.dev/fleet";
const MAX_LABEL_LENGTH: usize = 63;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Part {
    Secret,
    ServiceAccount,
    Deployment,
    DaemonSet,
    Service,
    HorizontalPodAutoscaler,
    PodDisruptionBudget,
    /// Kubernetes writes these, with the labels of their Service.
    EndpointSlice,
}

impl Part {
    pub const ALL: [Self; 8] = [
        Self::Secret,
        Self::ServiceAccount,
        Self::Deployment,
        Self::DaemonSet,
        Self::Service,
        Self::HorizontalPodAutoscaler,
        Self::PodDisruptionBudget,
        Self::EndpointSlice,
    ];

    /// The API group, its one version that we use, and the plural.
    pub fn resource(self) -> (&'static str, &'static [&'static str; 1], &'static str) {
        match self {
            Self::Secret => ("", &["v1"], "secrets"),
            Self::ServiceAccount => ("", &["v1"], "serviceaccounts"),
            Self::Deployment => ("apps", &["v1"], "deployments"),
            Self::DaemonSet => ("apps", &["v1"], "daemonsets"),
            Self::Service => ("", &["v1"], "services"),
            Self::HorizontalPodAutoscaler => ("autoscaling", &["v2"], "horizontalpodautoscalers"),
            Self::PodDisruptionBudget => ("policy", &["v1"], "poddisruptionbudgets"),
            Self::EndpointSlice => ("discovery.k8s.io", &["v1"], "endpointslices"),
        }
    }

    pub fn api_version(self) -> String {
        match self.resource() {
            ("", [version], _) => (*version).to_owned(),
            (group, [version], _) => format!("{group}/{version}"),
        }
    }

    /// The URL path of one object.
    pub fn path(self, Key { namespace, name }: &Key) -> String {
        let (group, _, plural) = self.resource();
        let root = if group.is_empty() { "api" } else { "apis" };
        format!("/{root}/{}/namespaces/{namespace}/{plural}/{name}", self.api_version())
    }

    pub fn is_workload(self) -> bool {
        matches!(self, Self::Deployment | Self::DaemonSet)
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

/// The namespace and name that all of a Gateway's objects have. The name suits a Service, which
/// is the strictest, and no two Gateways share one.
pub fn fleet_key(gateway: &Key) -> Key {
    let plain = format!("{}-gatewright", gateway.name);
    let suits = plain.len() <= MAX_LABEL_LENGTH
        && plain.starts_with(|c: char| c.is_ascii_lowercase())
        && !plain.contains('.');
    let name = if suits { plain } else { hashed(&format!("gw-{}", gateway.name)) };
    Key::new(gateway.namespace.clone(), name)
}

/// An object's name as a label's value.
pub fn label_value(name: &str) -> String {
    if name.len() <= MAX_LABEL_LENGTH { name.to_owned() } else { hashed(name) }
}

fn hashed(name: &str) -> String {
    let start = String::from_iter(name.replace('.', "-").chars().take(40));
    format!("{start}-{}", &digest(name.as_bytes())[..10])
}

/// 128 bits of SHA-256, in hexadecimal.
pub fn digest(bytes: &[u8]) -> String {
    let hash = ring::digest::digest(&ring::digest::SHA256, bytes);
    hash.as_ref()[..16].iter().map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn name(gateway: &str) -> String {
        fleet_key(&Key::new("shop", gateway)).name.to_string()
    }

    #[test]
    fn the_naming_scheme_is_frozen() {
        assert_eq!(name("web"), "web-gatewright");
        assert_eq!(name("1.example"), "gw-1-example-642c5e23c7");
    }

    #[test]
    fn any_gateway_gets_a_name_of_its_own_that_suits_a_service() {
        let long = "a".repeat(252);
        let gateways = ["a.b", "a-b", "9", &long[..52], &long[..53], &long, &format!("{long}b")];
        let names = std::collections::BTreeSet::from_iter(gateways.map(name));
        assert_eq!(names.len(), gateways.len());
        let dns_1035 = regex::Regex::new("^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$").unwrap();
        assert!(names.iter().all(|name| dns_1035.is_match(name)), "{names:?}");
        assert!(dns_1035.is_match(&label_value(&long)));
    }
}
