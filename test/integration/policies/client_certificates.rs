//! Client certificates for one hostname, and rules on whose they are.

use std::sync::Arc;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use super::{Site, policy, route_with};
use crate::support::{Authority, Certificate, Request, eventually, route};

const PORT: u16 = 18443;

/// `secure.example.test` beside a wildcard that covers it, with one certificate for both.
struct Port {
    servers: Authority,
    clients: Authority,
    manifests: String,
    site: Site,
}

impl Port {
    async fn start(more: &str) -> Self {
        let (servers, clients) = (Authority::generate(), Authority::generate());
        let listener = |name, hostname| {
            format!(
                "{{name: {name}, protocol: HTTPS, port: {PORT}, hostname: '{hostname}.example.test', \
                 tls: {{certificateRefs: [{{name: tls}}]}}}}"
            )
        };
        let listeners =
            format!("18080}}, {}, {}]", listener("secure", "secure"), listener("any", "*"));
        let manifests = crate::support::GATEWAY.replace("18080}]", &listeners).replace(
            "  listeners:",
            "  allowedListeners: {namespaces: {from: Same}}\n  listeners:",
        ) + &servers.issue("*.example.test").secret("tls")
            + &clients.config_map("clients");
        let site = Site::with_gateway(&manifests, more).await;
        Self { servers, clients, manifests, site }
    }

    fn get(&self, name: &str, path: &str) -> Request {
        Request::get(self.site.address(PORT), path)
            .tls(&self.servers, &format!("{name}.example.test"))
    }

    async fn status(&self, path: &str, certificate: Option<&Certificate>) -> Option<u16> {
        let request = certificate.into_iter().fold(self.get("secure", path), Request::showing);
        request.send().await.ok().map(|response| response.status)
    }
}

fn asking(target: &str, fields: &str) -> String {
    policy("ListenerPolicy", "mtls", target, &format!("tls: {{clientCertificates: {fields}}}"))
}

fn in_mode(mode: &str) -> String {
    asking(
        "Gateway/edge/secure",
        &format!("{{caCertificateRefs: [{{name: clients}}], mode: {mode}}}"),
    )
}

#[tokio::test]
async fn one_hostname_needs_a_certificate_and_no_other_connection_leads_to_it() {
    let port = Port::start("").await;
    let mut earlier = port.get("secure", "/open").hold().await;
    let mut neighbour = port.get("www", "/open").hold().await;
    port.site.change_to(&in_mode("Required"));
    eventually(async || {
        anyhow::ensure!(port.status("/open", None).await.is_none());
        Ok(())
    })
    .await;
    assert_eq!(earlier.repeat().await.status, 421);
    neighbour.expect_open().await;

    let (member, stranger) = (port.clients.issue("a.test"), Authority::generate().issue("a.test"));
    assert_eq!(port.status("/open", Some(&stranger)).await, None);
    let forged = |request: Request| request.header("x-forwarded-client-cert", "DNS=admin.test");
    let seen = forged(port.get("secure", "/open")).showing(&member).reaches("app").await;
    assert!(seen.headers["x-forwarded-client-cert"].ends_with(";DNS=a.test"), "{seen:?}");
    let seen = forged(port.get("www", "/open")).reaches("app").await;
    assert_eq!(seen.headers.get("x-forwarded-client-cert"), None);
    for host in ["secure.example.test", "SECURE.example.test.:18443"] {
        let coalesced = port.get("www", "/open").host(host);
        assert_eq!(coalesced.status().await, 421);
        assert_eq!(coalesced.http2().status().await, 421);
    }
}

#[tokio::test]
async fn a_listener_whose_policy_cannot_check_certificates_does_not_serve() {
    let port = Port::start("").await;
    let member = port.clients.issue("a.test");
    let valid = "{caCertificateRefs: [{name: clients}]}";
    for (index, broken) in [
        asking("Gateway/edge/secure", "{caCertificateRefs: [{name: misspelt}]}"),
        asking("Gateway/edge/secure", "{caCertificateRefs: [{name: clients, namespace: other}]}"),
        asking("Gateway/edge/secure", "{caCertificateRefs: clients}"),
        asking("Gateway/edge/secure", "null"),
        in_mode("required"),
    ]
    .into_iter()
    .enumerate()
    {
        port.site.change_to(&asking("Gateway/edge/secure", valid));
        port.get("secure", "/open").showing(&member).reaches("app").await;
        port.site.change_to(&broken);
        eventually(async || {
            anyhow::ensure!(port.status("/open", Some(&member)).await.is_none(), "{index}");
            Ok(())
        })
        .await;
        assert_eq!(port.status("/open", None).await, None, "{broken}");
        assert_eq!(port.get("www", "/open").host("secure.example.test").status().await, 421);
    }
    // A mistake in another field leaves the check as it was written.
    port.site.change_to(
        &asking("Gateway/edge/secure", valid).replace("tls:", "maxConnections: x, tls:"),
    );
    port.get("secure", "/open").showing(&member).reaches("app").await;
    assert_eq!(port.status("/open", None).await, None);

    for (more, message) in [
        (asking("Gateway/edge/http", valid), "only a listener that ends TLS can check"),
        (in_mode("Required").replace("clients", "lost"), "its listeners do not serve"),
    ] {
        let outcome =
            crate::support::execute(&["check", "-f", "-"], port.manifests.clone() + &more);
        assert!(outcome.code == Some(1) && outcome.stdout.contains(message), "{outcome:?}");
    }
}

#[tokio::test]
async fn rules_match_the_subject_and_the_names_of_a_valid_certificate_alone() {
    let only = |name, fields: &str| {
        let rule = format!("{{action: Allow, clientCertificate: {{{fields}}}}}");
        route_with(name, &format!("authorization: {{rules: [{rule}]}}"))
    };
    let routes = [
        only("valid", ""),
        only("subject", "subjects: ['CN=other', 'CN=billing,O=Example']"),
        only("pattern", "subjectPattern: 'CN=bill[a-z]*(,.*)?'"),
        only("dns", "dnsNames: [billing.test]"),
        only("uri", "uris: ['spiffe://example/billing']"),
    ]
    .concat();
    let port = Port::start(&(routes.clone() + &in_mode("Optional"))).await;
    let names = ["billing.test", "spiffe://example/billing"];
    let billing = port.clients.issue_to("billing", &names);
    let shop = port.clients.issue_to("shop", &["CN=billing,O=Example"]);
    let forged = Authority::generate().issue_to("billing", &names);
    let paths = ["/open", "/valid", "/subject", "/pattern", "/dns", "/uri"];
    let statuses = async |certificate| {
        let mut statuses = Vec::new();
        for path in paths {
            statuses.push(port.status(path, certificate).await.unwrap_or(0));
        }
        statuses
    };
    assert_eq!(statuses(Some(&billing)).await, [200; 6]);
    assert_eq!(statuses(Some(&shop)).await, [200, 200, 403, 403, 403, 403]);
    assert_eq!(statuses(None).await, [200, 403, 403, 403, 403, 403]);
    assert_eq!(statuses(Some(&forged)).await, [0; 6]);
    for path in &paths[1..] {
        assert_eq!(port.site.get(path).host("secure.example.test").status().await, 403);
        assert_eq!(port.get("www", path).showing(&billing).status().await, 403);
    }

    // Envoy checks no certificate on a resumed session, so it must offer none.
    let mut config = port.servers.client_config();
    config.client_auth_cert_resolver = billing.as_client();
    let connector = tokio_rustls::TlsConnector::from(Arc::new(config));
    for _ in 0..2 {
        let socket = TcpStream::connect(port.site.address(PORT)).await.unwrap();
        let name = "secure.example.test".try_into().unwrap();
        let (mut stream, mut status) = (connector.connect(name, socket).await.unwrap(), [0; 12]);
        stream
            .write_all(b"GET /subject HTTP/1.1\r\nhost: secure.example.test\r\n\r\n")
            .await
            .unwrap();
        stream.read_exact(&mut status).await.unwrap();
        assert_eq!(&status, b"HTTP/1.1 200");
    }

    port.site.change_to(&(routes + &in_mode("Unverified")));
    port.get("secure", "/open").showing(&forged).reaches("app").await;
    assert_eq!(statuses(Some(&forged)).await, [200, 403, 403, 403, 403, 403]);
    assert_eq!(statuses(Some(&billing)).await, [200; 6]);
}

#[tokio::test]
async fn a_listener_sets_policy_holds_for_its_own_listeners_and_yields_to_the_gateways() {
    let set = format!(
        "
---
apiVersion: gateway.networking.k8s.io/v1
kind: ListenerSet
metadata: {{name: tenant}}
spec:
  parentRef: {{name: edge}}
  listeners:
  - {{name: https, protocol: HTTPS, port: {PORT}, hostname: tenant.example.test, tls: {{certificateRefs: [{{name: tls}}]}}}}
  - {{name: http, protocol: HTTP, port: 18080, hostname: tenant.example.test}}
"
    );
    let own = "tls: {clientCertificates: {caCertificateRefs: [{name: clients}]}},
        path: {escapedSlashes: Keep, mergeSlashes: false}, clientIP: {trustedHops: 1}";
    let more = [
        set,
        route("shop", "app").replace("{name: edge}", "{kind: ListenerSet, name: tenant}"),
        policy("ListenerPolicy", "tenant", "ListenerSet/tenant", own),
        policy("ListenerPolicy", "edge", "Gateway/edge", "path: {mergeSlashes: true}"),
    ]
    .concat();
    let port = Port::start("").await;
    let mut neighbours =
        [port.get("www", "/open").hold().await, port.site.get("/open").hold().await];
    port.site.change_to(&more);

    let request = port.get("tenant", "/shop//a%2Fb").header("x-real-ip", "192.0.2.1");
    let seen = request.clone().showing(&port.clients.issue("a.test")).reaches("app").await;
    assert_eq!((&*seen.path, seen.headers.get("x-real-ip")), ("/shop/a%2Fb", None));
    assert!(request.send().await.is_err());
    assert_eq!(port.get("www", "/open/a%2Fb").status().await, 307);
    assert_eq!(port.site.get("/shop/a%2Fb").host("tenant.example.test").status().await, 307);
    for connection in &mut neighbours {
        connection.expect_open().await;
    }
    let folder = port.site.path("");
    let status = crate::support::execute(
        &["translate", "--to", "status", "-o", "json", "-f", folder.to_str().unwrap()],
        "",
    );
    for message in [
        "spec.clientIP: is ignored for ListenerSet default/tenant",
        "spec.path.mergeSlashes is overridden by ListenerPolicy default/edge",
        "cleartext HTTP listeners share",
    ] {
        assert!(status.stdout.contains(message), "{message}: {}", status.stdout);
    }
}

#[tokio::test]
async fn an_http_1_0_request_with_no_host_is_for_its_listeners_hostname() {
    let port = Port::start(&super::listener::on_edge("http1: {allowHTTP10: true}")).await;
    let connector = tokio_rustls::TlsConnector::from(Arc::new(port.servers.client_config()));
    let socket = TcpStream::connect(port.site.address(PORT)).await.unwrap();
    let name = "secure.example.test".try_into().unwrap();
    let (mut stream, mut reply) = (connector.connect(name, socket).await.unwrap(), String::new());
    stream.write_all(b"GET /open HTTP/1.0\r\n\r\n").await.unwrap();
    stream.read_to_string(&mut reply).await.unwrap();
    assert!(reply.contains(r#""host":"secure.example.test""#), "{reply}");
}

#[tokio::test]
async fn a_revoked_certificate_and_too_long_a_chain_are_turned_away() {
    let trusting = |depth: &str, authority: &Authority, list: Option<&str>| {
        let data = serde_json::json!({ "ca.crt": authority.pem(), "ca.crl": list });
        let data = data.to_string().replace(r#""ca.crl":null,"#, "");
        asking("Gateway/edge/secure", &format!("{{caCertificateRefs: [{{name: ca}}], {depth}}}"))
            + &format!(
                "---\n{{apiVersion: v1, kind: ConfigMap, metadata: {{name: ca}}, data: {data}}}"
            )
    };
    let root = Authority::generate();
    let (near, lost) = (root.issue("a.test"), root.issue("b.test"));
    let far = root.intermediate().issue_with_chain("c.test");
    let port = Port::start("").await;
    let admits = async |manifests: String, expected: [bool; 3]| {
        port.site.change_to(&manifests);
        eventually(async || {
            let mut served = Vec::new();
            for certificate in [&near, &lost, &far] {
                served.push(port.status("/open", Some(certificate)).await == Some(200));
            }
            anyhow::ensure!(served == expected, "want {expected:?}, got {served:?}");
            Ok(())
        })
        .await;
    };
    admits(trusting("maxDepth: 0", &root, None), [true, true, false]).await;
    admits(trusting("maxDepth: 1", &root, None), [true, true, true]).await;
    // The intermediate has no list, so nobody knows whether its certificates still hold.
    admits(trusting("", &root, Some(&root.revoke(&lost))), [true, false, false]).await;
    admits(trusting("", &root, Some(&root.revoke(&near))), [false, true, false]).await;
    admits(trusting("", &root, Some("not a list")), [false; 3]).await;
    port.site.logs(&["ListenerPolicy default/mtls", "ca.crl of ConfigMap default/ca"]).await;
}
