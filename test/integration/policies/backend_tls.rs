//! TLS to backends: their keys, no verification, and a client certificate for one of them.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::json;
use tempfile::TempDir;

use super::xbackends::{VALIDATION, external};
use super::{Site, object, policy, pool, route_with};
use crate::support::{Authority, Backend, GATEWAY, route, service};

const UNVERIFIED: &str = "tls: {insecureSkipVerify: true}";

/// `openssl s_server`, which has the keys and curves that rustls lacks. Its page shows the client's
/// certificate.
struct OpenSsl {
    child: Child,
    port: u16,
    /// Self-signed, for `be.test`.
    certificate: String,
    _folder: TempDir,
}

impl OpenSsl {
    fn start(key: &str, flags: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let openssl = |words: String| {
            let mut command = Command::new("openssl");
            command.args(words.split_whitespace()).current_dir(&folder).stderr(Stdio::null());
            command
        };
        let names = "-subj /CN=be.test -addext subjectAltName=DNS:be.test";
        let request = format!("req -x509 -nodes -newkey {key} -keyout key -out cert {names}");
        assert!(openssl(request).status().expect("this test needs openssl").success());
        let serve = format!("s_server -www -accept 127.0.0.1:0 -key key -cert cert {flags}");
        let mut child = openssl(serve).stdout(Stdio::piped()).spawn().unwrap();
        let mut lines =
            BufReader::new(child.stdout.as_mut().unwrap()).lines().map_while(Result::ok);
        let port = lines.find_map(|line| line.strip_prefix("ACCEPT 127.0.0.1:")?.parse().ok());
        let certificate = std::fs::read_to_string(folder.path().join("cert")).unwrap();
        Self { child, port: port.unwrap(), certificate, _folder: folder }
    }

    /// A route for `/name` to a Service of that name, and a BackendTLSPolicy that trusts it.
    fn manifests(&self, name: &str) -> String {
        let data = json!({ "ca.crt": self.certificate });
        let ca = format!(
            "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {name}}}\ndata: {data}\n"
        );
        [route(name, name), service(name, None, &[self.port]), ca, verified(name, name)].concat()
    }
}

impl Drop for OpenSsl {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// A BackendTLSPolicy for `be.test`, with the CA in this ConfigMap.
pub fn verified(service: &str, ca: &str) -> String {
    let references = format!("[{{group: '', kind: ConfigMap, name: {ca}}}]");
    let spec = format!("validation: {{hostname: be.test, caCertificateRefs: {references}}}");
    policy("BackendTLSPolicy", service, &format!("Service/{service}"), &spec)
        .replace("gatewright.dev/v1alpha1", "gateway.networking.k8s.io/v1")
}

fn curve(name: &str) -> String {
    format!("ec -pkeyopt ec_paramgen_curve:{name}")
}

#[tokio::test]
async fn a_backend_may_have_any_key_and_curve_that_a_listener_may() {
    let servers = [
        ("p384-tls12", curve("P-384"), "-tls1_2"),
        ("p521-tls12", curve("P-521"), "-tls1_2"),
        ("p521", curve("P-521"), ""),
        ("ed25519", "ed25519".to_owned(), ""),
        ("ed25519-tls12", "ed25519".to_owned(), "-tls1_2"),
        ("rsa-tls12", "rsa:2048".to_owned(), "-tls1_2"),
        ("exchange-p384", curve("P-256"), "-groups P-384"),
        ("exchange-p521", curve("P-256"), "-groups P-521"),
    ]
    .map(|(name, key, flags)| (name, OpenSsl::start(&key, flags)));
    let manifests = String::from_iter(servers.iter().map(|(name, server)| server.manifests(name)));
    let site = Site::start(&manifests).await;
    for (name, _) in &servers {
        assert_eq!(site.get(&format!("/{name}")).status().await, 200, "{name}");
    }
}

#[tokio::test]
async fn verification_is_skipped_only_by_choice_and_never_against_a_backend_tls_policy() {
    let backend =
        Backend::start_tls("self-signed", &Authority::generate().issue("other.test")).await;
    let named = pool("be", &[backend.port], "tls: {insecureSkipVerify: true, serverName: be.test}");
    let site = Site::start(&named).await;
    let request = site.get("/be");
    assert_eq!(request.reaches("self-signed").await.server_name.as_deref(), Some("be.test"));

    site.change_to(&(named + &verified("be", "ca") + &Authority::generate().config_map("ca")));
    request.answers(503).await;
    site.change_to(&pool("be", &[backend.port], UNVERIFIED));
    assert_eq!(request.reaches("self-signed").await.server_name, None);
}

#[tokio::test]
async fn a_class_can_forbid_skipping_verification_and_a_policys_service_never_may() {
    let backend = Backend::start_tls("self-signed", &Authority::generate().issue("be.test")).await;
    let check = "externalAuth: {protocol: HTTP, backendRef: {name: be, port: 80}}";
    let manifests = |parameters: &str| {
        let class = "---
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata: {name: gatewright}
spec:
  controllerName: gatewright.dev/gateway-controller
  parametersRef: {group: gatewright.dev, kind: GatewayParameters, name: class, namespace: default}
";
        [
            pool("be", &[backend.port], UNVERIFIED),
            class.to_owned(),
            object("GatewayParameters", "class", parameters),
            object("GatewayExtension", "check", check),
            route_with("checked", "externalAuth: {extensionRef: {name: check}}"),
        ]
        .concat()
    };
    let site = Site::start(&manifests("")).await;
    assert_eq!([site.get("/be").status().await, site.get("/checked").status().await], [200, 500]);
    site.logs(&["GatewayExtension default/check", "not for a service that a policy calls"]).await;
    for (parameters, status) in [
        ("requireVerifiedBackendTLS: true", 500),
        ("requireVerifiedBackendTLS: false", 200),
        ("requireVerifiedBackendTLS: misspelt", 500),
    ] {
        site.change_to(&manifests(parameters));
        site.get("/be").answers(status).await;
    }
    site.logs(&["BackendConfigPolicy default/be", "forbidden by the GatewayClass"]).await;
}

#[tokio::test]
async fn a_backend_whose_tls_settings_are_broken_is_never_spoken_to_in_clear() {
    let backend = Backend::start("clear").await;
    let mistakes = [
        "tls: {}",
        "tls: null",
        "tls: {insecureSkipVerify: 'yes'}",
        "tls: {insecureSkipVerify: true, serverName: '*'}",
        "tls: {insecureSkipVerify: true}, connectTimeout: soon",
        "tls: {insecureSkipVerify: true, clientCertificateRef: {name: absent}}",
    ];
    let pools =
        mistakes.iter().enumerate().map(|(at, it)| pool(&format!("n{at}"), &[backend.port], it));
    let site = Site::start(&String::from_iter(pools)).await;
    for (at, mistake) in mistakes.iter().enumerate() {
        assert_eq!(site.get(&format!("/n{at}")).status().await, 500, "{mistake}");
    }
}

#[tokio::test]
async fn one_backend_is_shown_a_client_certificate_and_its_rotation() {
    let [asking, other] =
        [(); 2].map(|()| OpenSsl::start(&curve("P-256"), "-verify 1 -no_ticket -no_cache"));
    let authority = Authority::generate();
    let manifests = |client: &str| {
        let own = "tls: {clientCertificateRef: {name: client}}";
        [
            asking.manifests("asking"),
            other.manifests("other"),
            policy("BackendConfigPolicy", "asking", "Service/asking", own),
            authority.issue(client).secret("client"),
        ]
        .concat()
    };
    let site = Site::start(&manifests("first.test")).await;
    assert!(site.get("/asking").answers(200).await.body.contains("DNS:first.test"));
    assert!(site.get("/other").answers(200).await.body.contains("no client certificate"));
    site.change_to(&manifests("second.test"));
    crate::support::eventually(async || {
        anyhow::ensure!(site.get("/asking").send().await?.body.contains("DNS:second.test"));
        Ok(())
    })
    .await;
}

#[tokio::test]
async fn an_xbackend_is_shown_its_own_client_certificate_and_never_the_gateways() {
    let server = OpenSsl::start(&curve("P-256"), "-verify 1 -no_ticket -no_cache");
    let authority = Authority::generate();
    let gateway =
        format!("{GATEWAY}  tls: {{backend: {{clientCertificateRef: {{name: edge}}}}}}\n");
    let mutual = format!(
        "tls: {{mode: ClientAndServer, clientCertificateRef: {{name: own}}, {VALIDATION}}}"
    );
    let manifests = [
        server.manifests("ca"),
        authority.issue("edge.test").secret("edge"),
        authority.issue("own.test").secret("own"),
        external("mutual", server.port, &mutual),
        external("anonymous", server.port, &format!("tls: {{mode: ServerOnly, {VALIDATION}}}")),
    ];
    let site = Site::with_gateway(&gateway, &manifests.concat()).await;
    for (path, shown) in [
        ("/ca", "DNS:edge.test"),
        ("/mutual", "DNS:own.test"),
        ("/anonymous", "no client certificate"),
    ] {
        assert!(site.get(path).answers(200).await.body.contains(shown), "{path}");
    }
}
