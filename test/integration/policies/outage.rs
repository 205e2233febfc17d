//! Identity providers that are slow or down, and controllers that start meanwhile.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::Router;
use serde_json::json;
use tempfile::TempDir;

use super::tokens::{JWT, Signer, issuer};
use super::{Site, route_with, stores};
use crate::support::{Backend, Request, eventually, route};

/// A host of signing keys that can be told to take its time, or to fall silent.
struct KeyHost {
    keys: Arc<Mutex<Option<String>>>,
    server: Backend,
}

impl KeyHost {
    async fn start(signer: &Signer, delay: Duration) -> Self {
        let keys = Arc::new(Mutex::new(Some(signer.jwks())));
        let served = keys.clone();
        let answer = async move || {
            tokio::time::sleep(delay).await;
            let Some(keys) = served.lock().unwrap().clone() else {
                return std::future::pending().await;
            };
            keys
        };
        Self { keys, server: Backend::serving("keys", Router::new().fallback(answer)).await }
    }

    fn serve(&self, signer: Option<&Signer>) {
        *self.keys.lock().unwrap() = signer.map(Signer::jwks);
    }

    /// The route `/app`, for tokens signed with these keys.
    fn manifests(&self) -> String {
        route_with("app", JWT) + &issuer(&format!("url: 'http://localhost:{}'", self.server.port))
    }
}

fn signed(site: &Site, signer: &Signer) -> Request {
    site.get("/app").header("authorization", &signer.bearer(json!({})))
}

/// The status of the first response that the proxy ever gives.
async fn first_status(request: Request) -> u16 {
    eventually(async || request.send().await).await.status
}

#[tokio::test]
async fn keys_outlive_their_provider_and_a_silent_one_delays_no_other_route() {
    let signer = Signer::new();
    let host = KeyHost::start(&signer, Duration::from_secs(1)).await;
    let site = Site::starting(Backend::start("app").await, &host.manifests(), None);
    assert_eq!(first_status(signed(&site, &signer)).await, 200);

    host.serve(None);
    let stuck = route_with("stuck", "jwt: {extensionRefs: [{name: silent}]}")
        + &issuer(&format!("url: 'http://localhost:{}/new'", host.server.port))
            .replace("name: issuer", "name: silent");
    site.change_to(&(host.manifests() + &stuck + &route("later", "app")));
    site.get("/later").reaches("app").await;
    assert_eq!(
        [signed(&site, &signer).status().await, site.get("/stuck").status().await],
        [200, 500]
    );
    site.logs(&["GatewayExtension default/silent", "no answer within"]).await;
}

#[tokio::test]
async fn a_restart_uses_the_stored_keys_only_until_their_provider_answers() {
    let (signer, next, state) = (Signer::new(), Signer::new(), TempDir::new().unwrap());
    let host = KeyHost::start(&signer, Duration::ZERO).await;
    let manifests = host.manifests();
    let restart =
        async || Site::starting(Backend::start("app").await, &manifests, Some(state.path()));
    let site = restart().await;
    stores(state.path(), &signer.coordinate()).await;
    drop(site);

    host.serve(None);
    let site = restart().await;
    assert_eq!(first_status(signed(&site, &signer)).await, 200);
    assert_eq!(signed(&site, &next).status().await, 401);
    drop(site);

    host.serve(Some(&next));
    let site = restart().await;
    signed(&site, &signer).answers(401).await;
    stores(state.path(), &next.coordinate()).await;
    drop((site, host));

    let site = restart().await;
    assert_eq!(first_status(signed(&site, &next)).await, 200);
    assert_eq!(signed(&site, &signer).status().await, 401);
}
