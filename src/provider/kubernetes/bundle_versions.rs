//! Which release of Gateway API each of its CRDs came from.

use std::{sync::Arc, time::Duration};

use imbl::OrdMap;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::Api;
use tokio::time::{sleep, timeout};

use crate::api::{GATEWAY_GROUP, Kind};
use crate::message::{BundleVersions, Bus};

const ANNOTATION: &str = "gateway.networking.k8s.io/bundle-version";
/// A list or a watch of CRDs would need the right to read them all, so each is fetched by name.
const PERIOD: Duration = Duration::from_secs(30);

/// It never returns. Nothing else depends on these reads, so a failure holds nothing back.
pub async fn follow(client: kube::Client, bus: &Bus) {
    let api = Api::all(client);
    loop {
        match timeout(PERIOD, read(&api)).await {
            Ok(Ok(versions)) => bus.bundle_versions.publish(versions),
            Ok(Err(kube::Error::Api(status))) if status.code == 403 => {
                if bus.bundle_versions.latest().is_none_or(|versions| !versions.is_empty()) {
                    let error = status.message;
                    tracing::warn!(%error, "GatewayClasses will not report SupportedVersion");
                }
                bus.bundle_versions.publish(OrdMap::new());
            }
            Ok(Err(error)) => tracing::debug!(%error, "could not read Gateway API's CRDs"),
            Err(error) => tracing::debug!(%error, "could not read Gateway API's CRDs"),
        }
        sleep(PERIOD).await;
    }
}

async fn read(api: &Api<CustomResourceDefinition>) -> kube::Result<BundleVersions> {
    let mut versions = OrdMap::new();
    for &kind in Kind::ALL.iter().filter(|kind| kind.info().group == GATEWAY_GROUP) {
        let name = format!("{}.{GATEWAY_GROUP}", kind.info().plural);
        if let Some(crd) = api.get_metadata_opt(&name).await? {
            let annotations = crd.metadata.annotations.unwrap_or_default();
            versions.insert(kind, annotations.get(ANNOTATION).map(|it| Arc::from(it.as_str())));
        }
    }
    Ok(versions)
}
