//! What a GatewayClass says of the CRDs' release: `SupportedVersion`, and the names of features.

use std::collections::BTreeMap;

use serde_json::Value;

use super::conditions::{self, SUPPORTED_VERSION};
use crate::message::BundleVersions;

/// With any patch number.
const CURRENT: &str = "v1.7";
const PREVIOUS: &str = "v1.6";

/// The features that only the previous release has names for.
pub const FORMER_FEATURES: [&str; 3] =
    ["GatewayInfrastructurePropagation", "HTTPRouteRetry", "HTTPRouteRetryBackendTimeout"];

pub fn has_previous(versions: &BundleVersions) -> bool {
    has_any_of(versions, PREVIOUS)
}

fn has_any_of(versions: &BundleVersions, release: &str) -> bool {
    versions.values().flatten().any(|version| is_of(version, release))
}

/// `None` if the CRDs cannot be read.
pub fn condition(versions: &BundleVersions) -> Option<Value> {
    if versions.is_empty() {
        return None;
    }
    let mut unsupported = BTreeMap::<_, Vec<_>>::new();
    for (kind, version) in versions {
        if !version.as_deref().is_some_and(|it| is_of(it, CURRENT) || is_of(it, PREVIOUS)) {
            let version = version.as_deref().unwrap_or("no bundle-version annotation");
            unsupported.entry(version).or_default().push(kind.info().kind);
        }
    }
    if unsupported.is_empty() {
        let found = [PREVIOUS, CURRENT].into_iter().filter(|it| has_any_of(versions, it));
        let message =
            format!("The CRDs are those of Gateway API {}", Vec::from_iter(found).join(" and "));
        return Some(conditions::new(SUPPORTED_VERSION, true, SUPPORTED_VERSION, &message));
    }
    let found =
        unsupported.iter().map(|(version, kinds)| format!("{version} ({})", kinds.join(", ")));
    let message = format!(
        "Gatewright supports Gateway API {PREVIOUS} and {CURRENT}, but the CRDs have {}. Gateways \
         are served as far as their fields are known; install the CRDs of {CURRENT}",
        Vec::from_iter(found).join(" and "),
    );
    Some(conditions::new(SUPPORTED_VERSION, false, "UnsupportedVersion", &message))
}

fn is_of(version: &str, release: &str) -> bool {
    let patch = version.strip_prefix(release).and_then(|rest| rest.strip_prefix('.'));
    patch.is_some_and(|patch| patch.parse::<u32>().is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::Kind;

    #[test]
    fn one_crd_of_another_release_or_of_none_is_named() {
        let with_routes_of = |version: Option<&str>| {
            let versions = [(Kind::Gateway, Some("v1.6.1")), (Kind::HTTPRoute, version)];
            let versions =
                versions.map(|(kind, version)| (kind, version.map(std::sync::Arc::from)));
            condition(&versions.into_iter().collect()).unwrap()
        };
        assert_eq!(with_routes_of(Some("v1.6.0"))["status"], "True");
        assert_eq!(with_routes_of(Some("v1.7.1"))["status"], "True");
        for version in [Some("v1.2.1"), Some("v1.8.0"), Some("v1.60.0"), Some("v1.6.0-rc.1"), None]
        {
            let condition = with_routes_of(version);
            let named = format!("{} (HTTPRoute)", version.unwrap_or("annotation"));
            assert_eq!(condition["reason"], "UnsupportedVersion");
            assert!(condition["message"].as_str().unwrap().contains(&named), "{condition}");
        }
    }
}
