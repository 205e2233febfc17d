//! Clients' certificates, and TLS that is passed through.

use serde_json::json;

use super::{HTTPS_PORT, Site, app, ingress, object, outcome};
use crate::support::{Authority, Backend, Request};

#[tokio::test]
async fn a_host_asks_for_certificates_or_passes_its_tls_through() {
    let (clients, backends) = (Authority::generate(), Authority::generate());
    let own = Backend::start_tls("own", &backends.issue("through.test")).await;
    let more =
        object("Secret", "ca", "stringData", json!({ "ca.crt": clients.pem() })) + &own.service();
    let asking = |name| app(name).tls().with("auth-tls-secret", "default/ca");
    let ingresses = [
        asking("required")
            .with("auth-tls-pass-certificate-to-upstream", "true")
            .with("ssl-redirect", "false"),
        asking("named").with("auth-tls-match-cn", "CN=billing"),
        asking("optional").with("auth-tls-verify-client", "optional"),
        asking("helpful").with("auth-tls-error-page", "https://help.test/"),
        app("lost").tls().with("auth-tls-secret", "default/absent"),
        ingress("neighbour").on("lost.test").path("Prefix", "/a", "two"),
        ingress("through").path("Prefix", "/", "own").with("ssl-passthrough", "true"),
    ];
    let site = Site::with(&ingresses, json!({}), &more).await;
    site.expect(&[
        ("https://required.test/", "no answer"),
        ("required.test/", "403"),
        ("https://optional.test/", "one /"),
        ("https://helpful.test/", "302 https://help.test/"),
        ("https://lost.test/", "503"),
        ("https://lost.test/a", "503"),
        ("through.test/", "own /"),
    ])
    .await;

    let [billing, audit] = ["billing", "audit"].map(|name| clients.issue_to(name, &[]));
    let seen = site.get("https://required.test/").showing(&billing).reaches("one").await;
    assert_eq!(seen.headers["ssl-client-verify"], "SUCCESS");
    assert!(seen.headers["ssl-client-subject-dn"].contains("CN=billing"));
    assert!(seen.headers["ssl-client-cert"].contains("BEGIN%20CERTIFICATE"));
    assert_eq!(outcome(&site.get("https://named.test/").showing(&billing)).await, "one /");
    assert_eq!(outcome(&site.get("https://named.test/").showing(&audit)).await, "403");
    let forged = site.get("https://optional.test/").header("ssl-client-verify", "SUCCESS");
    let seen = forged.header("ssl-client-subject-dn", "CN=billing").reaches("one").await;
    assert!(seen.headers.keys().all(|name| !name.starts_with("ssl-client")), "{seen:?}");

    let through = Request::get(site.run.address(HTTPS_PORT), "/").tls(&backends, "through.test");
    assert_eq!(through.reaches("own").await.server_name.as_deref(), Some("through.test"));
}
