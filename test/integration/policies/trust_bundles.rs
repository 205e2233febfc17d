//! ClusterTrustBundles as the authorities of backends, of clients and of providers.

use axum::Router;
use serde_json::json;

use super::backend_tls::verified;
use super::{Site, object, policy, route_with};
use crate::support::{Authority, Backend, Certificate, GATEWAY, Request, eventually, route};

const NAME: &str = "example.com:signer:live";
const REFERENCE: &str =
    "{group: certificates.k8s.io, kind: ClusterTrustBundle, name: 'example.com:signer:live'}";

fn bundle(pem: &str) -> String {
    let spec = json!({ "signerName": "example.com/signer", "trustBundle": pem });
    format!(
        "\n---\napiVersion: certificates.k8s.io/v1beta1\nkind: ClusterTrustBundle\n\
         metadata: {{name: '{NAME}'}}\nspec: {spec}\n"
    )
}

#[tokio::test]
async fn a_backend_is_trusted_only_while_the_bundle_has_its_authority() {
    let authority = Authority::generate();
    let backend = Backend::start_tls("be", &authority.issue("be.test")).await;
    let policy = verified("be", "ca").replace("{group: '', kind: ConfigMap, name: ca}", REFERENCE);
    let manifests = route("be", "be") + &backend.service() + &policy;
    let (own, other) = (authority.pem(), Authority::generate().pem());
    let site = Site::start(&(bundle(&other) + &manifests)).await;
    assert_eq!(site.get("/be").status().await, 503);
    for (bundle, status) in [
        (bundle(&own), 200),
        (String::new(), 500),
        (bundle(&own), 200),
        (bundle("no certificate"), 500),
    ] {
        site.change_to(&(bundle + &manifests));
        site.get("/be").answers(status).await;
    }
    site.logs(&["BackendTLSPolicy default/be", "spec.trustBundle of ClusterTrustBundle"]).await;
}

#[tokio::test]
async fn clients_are_checked_against_a_bundle_and_turned_away_without_it() {
    let (servers, clients) = (Authority::generate(), Authority::generate());
    let listener = |name: &str, port: u16| {
        format!(
            "{{name: {name}, protocol: HTTPS, port: {port}, tls: {{certificateRefs: [{{name: tls}}]}}}}"
        )
    };
    let listeners = format!("18080}}, {}, {}]", listener("own", 18443), listener("policy", 18444));
    let per_port =
        format!("[{{port: 18443, tls: {{validation: {{caCertificateRefs: [{REFERENCE}]}}}}}}]");
    let asks = format!(
        "tls: {{clientCertificates: {{caCertificateRefs: [{{kind: ClusterTrustBundle, name: '{NAME}'}}]}}}}"
    );
    let gateway = [
        GATEWAY.replace("18080}]", &listeners),
        format!("  tls: {{frontend: {{default: {{}}, perPort: {per_port}}}}}\n"),
        servers.issue("a.test").secret("tls"),
        policy("ListenerPolicy", "mtls", "Gateway/edge/policy", &asks),
    ];
    let site = Site::with_gateway(&gateway.concat(), &bundle(&clients.pem())).await;
    let is_served = async |port: u16, certificate: &Certificate| {
        let request = Request::get(site.address(port), "/open").tls(&servers, "a.test");
        request.showing(certificate).send().await.is_ok_and(|response| response.status == 200)
    };
    let (known, stranger) = (clients.issue("client.test"), servers.issue("client.test"));
    for port in [18443, 18444] {
        assert_eq!(
            [is_served(port, &known).await, is_served(port, &stranger).await],
            [true, false]
        );
    }
    site.change_to("# No bundle.");
    for port in [18443, 18444] {
        eventually(async || {
            anyhow::ensure!(!is_served(port, &known).await, "port {port} still serves");
            Ok(())
        })
        .await;
        assert!(!is_served(port, &stranger).await);
    }
}

#[tokio::test]
async fn a_providers_keys_are_fetched_under_a_bundle() {
    let authority = Authority::generate();
    let keys = r#"{"keys":[{"kty":"EC","crv":"P-256",
        "x":"axfR8uEsQkf4vOblY6RA8ncDfYEt6zOg9KE5RdiYwpY","y":"T-NC4v4af5uO5-tKfA-eFivOM1drMV7Oy7ZAaDe_UfU"}]}"#;
    let router = Router::new().fallback(async move || keys);
    let provider = Backend::serving_tls("keys", &authority.issue("localhost"), router).await;
    let jwt = format!(
        "jwt: {{issuer: me, jwks: {{url: 'https://localhost:{}/', \
         caCertificateRef: {{kind: ClusterTrustBundle, name: '{NAME}'}}}}}}",
        provider.port
    );
    let manifests = object("GatewayExtension", "keys", &jwt)
        + &route_with("api", "jwt: {extensionRefs: [{name: keys}]}");
    let site = Site::start(&manifests).await;
    assert_eq!(site.get("/api").status().await, 500);
    site.change_to(&(manifests + &bundle(&authority.pem())));
    site.get("/api").answers(401).await;
}
