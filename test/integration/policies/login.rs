//! OpenID Connect, against a real provider, one request at a time. `providers` has a real browser.

use std::collections::BTreeMap;
use std::fs::read_link;
use std::io::{BufRead, BufReader};
use std::net::{Ipv4Addr, SocketAddr};
use std::process::{Child, Command, Stdio};

use axum::{Json, Router, http::HeaderMap, routing::any};
use base64::{Engine, prelude::BASE64_STANDARD};
use cookie::Cookie;
use serde_json::json;
use time::OffsetDateTime;

use super::tokens::{JWT, Signer, issuer};
use super::{Site, object, policy, route_with, secret, stores};
use crate::support::{Authority, Backend, Certificate, HTTP_PORT, Request, Response, eventually};

pub struct Provider {
    process: Child,
    pub address: SocketAddr,
}

impl Provider {
    fn start() -> Self {
        Self::with(&[])
    }

    pub fn start_tls(certificate: &Certificate) -> Self {
        Self::with(&[BASE64_STANDARD.encode(certificate.der()), certificate.key_pem()])
    }

    fn with(arguments: &[String]) -> Self {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/test/oidc-provider/main.js");
        let mut node = Command::new("node");
        node.arg(script).args(arguments);
        node.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut process = node.spawn().expect("node must be on PATH");
        let errors = BufReader::new(process.stderr.take().unwrap()).lines().map_while(Result::ok);
        std::thread::spawn(move || errors.for_each(|line| eprintln!("provider: {line}")));
        let mut lines =
            BufReader::new(process.stdout.take().unwrap()).lines().map_while(Result::ok);
        let port = lines.find_map(|line| line.strip_prefix("port ")?.parse::<u16>().ok());
        let port = port.expect("the provider did not start; `make test` installs it");
        std::thread::spawn(move || lines.for_each(drop));
        Self { process, address: (Ipv4Addr::LOCALHOST, port).into() }
    }
}

impl Drop for Provider {
    fn drop(&mut self) {
        let _ = (self.process.kill(), self.process.wait());
    }
}

/// Node.js makes its pipes non-blocking, after which a long write by whoever shares one fails.
#[test]
fn the_provider_shares_no_output_with_the_test_run() {
    let provider = Provider::start();
    let outputs = |pid: u32| [1, 2].map(|fd| read_link(format!("/proc/{pid}/fd/{fd}")).unwrap());
    let (theirs, ours) = (outputs(provider.process.id()), outputs(std::process::id()));
    assert!(!theirs.iter().any(|output| ours.contains(output)), "{theirs:?} and {ours:?}");
}

/// One host's cookies, by name.
type Jar = BTreeMap<String, String>;

/// Cookies go only when told to, so that no test depends on the clock.
fn set_cookie(jar: &mut Jar, header: &str) {
    let cookie = Cookie::parse(header).unwrap();
    match cookie.expires_datetime() == Some(OffsetDateTime::UNIX_EPOCH) {
        true => jar.remove(cookie.name()),
        false => jar.insert(cookie.name().to_owned(), cookie.value().to_owned()),
    };
}

#[test]
fn only_its_expiry_deletes_a_cookie() {
    let mut jar = Jar::new();
    set_cookie(&mut jar, "expires=1798241970;path=/;Max-Age=3600");
    assert_eq!(jar["expires"], "1798241970");
    set_cookie(&mut jar, "expires=deleted; path=/; expires=Thu, 01 Jan 1970 00:00:00 GMT");
    assert_eq!(jar, Jar::new());
}

struct Browser {
    gateway: SocketAddr,
    /// By host.
    cookies: BTreeMap<String, Jar>,
    url: String,
}

impl Browser {
    fn new(site: &Site) -> Self {
        Self { gateway: site.address(HTTP_PORT), cookies: BTreeMap::new(), url: String::new() }
    }

    /// One request. `url` becomes the next location, if there is one.
    async fn step(&mut self, form: Option<&str>) -> Response {
        let url: http::Uri = self.url.parse().unwrap();
        let host = url.authority().unwrap().as_str();
        let jar = self.cookies.entry(host.to_owned()).or_default();
        let cookie = Vec::from_iter(jar.iter().map(|(name, value)| format!("{name}={value}")));
        let address = host.parse().unwrap_or(self.gateway);
        let mut request = Request::get(address, url.path_and_query().unwrap().as_str()).host(host);
        request = request.header("cookie", &cookie.join("; "));
        if let Some(form) = form {
            request =
                request.header("content-type", "application/x-www-form-urlencoded").post(form);
        }
        let response = request.send().await.unwrap();
        for header in response.headers.get_all("set-cookie") {
            set_cookie(jar, header.to_str().unwrap());
        }
        if let Some(location) =
            response.headers.get("location").map(|value| value.to_str().unwrap())
        {
            self.url = if location.starts_with('/') {
                format!("http://{host}{location}")
            } else {
                location.into()
            };
        }
        response
    }

    async fn follow(&mut self, mut form: Option<&str>) -> Response {
        for _ in 0..10 {
            let response = self.step(form.take()).await;
            if !(300..400).contains(&response.status) {
                return response;
            }
        }
        panic!("redirected in circles at {}", self.url);
    }

    /// Follows no redirect.
    async fn visit(&mut self, path: &str) -> Response {
        self.url = format!("http://app.test{path}");
        self.step(None).await
    }

    async fn open(&mut self, path: &str) -> Response {
        self.url = format!("http://app.test{path}");
        self.follow(None).await
    }

    async fn log_in(&mut self, user: &str, path: &str) -> Response {
        assert!(self.open(path).await.body.contains("Sign-in"), "at {}", self.url);
        self.follow(Some(&format!("prompt=login&login={user}&password=any"))).await;
        self.follow(Some("prompt=consent")).await
    }
}

#[tokio::test]
async fn a_browser_logs_in_refreshes_and_logs_out() {
    let provider = Provider::start();
    let login = "oidc: {extensionRef: {name: sso}, forwardAccessToken: true,
        claimsToHeaders: [{claim: sub, header: x-user}]},
      authorization: {rules: [{action: Deny, claims: [{name: sub, values: [eve]}]}], defaultAction: Allow}";
    let extension = format!(
        "oidc: {{issuer: 'http://{}', clientID: gateway, clientSecretRef: {{name: client}}}}",
        provider.address
    );
    let base = route_with("app", login) + &object("GatewayExtension", "sso", &extension);
    let with_secret = |value| base.clone() + &secret("client", &format!("client-secret: {value}"));
    let state = tempfile::TempDir::new().unwrap();
    let start = async |value| {
        let site =
            Site::starting(Backend::start("app").await, &with_secret(value), Some(state.path()));
        assert_eq!(eventually(async || site.get("/app").send().await).await.status, 302);
        site
    };
    let site = start("wrong-secret").await;
    assert_eq!(Browser::new(&site).log_in("ann", "/app").await.status, 401);

    let mut connection = site.get("/open").hold().await;
    site.change_to(&with_secret("right-secret"));
    let (mut browser, first) = eventually(async || {
        let mut browser = Browser::new(&site);
        let seen = browser.log_in("ann", "/app/page?a=b").await.seen()?;
        Ok((browser, seen))
    })
    .await;
    connection.expect_open().await;
    assert!(browser.cookies["app.test"].values().any(|value| value.starts_with("gcm.")));
    assert_eq!([&*first.path, &first.headers["x-user"]], ["/app/page?a=b", "ann"]);
    assert!(!first.headers.keys().any(|name| name.starts_with("x-gatewright-")), "{first:?}");
    assert_eq!(Browser::new(&site).log_in("eve", "/app").await.status, 403);
    let forged = site.get("/app").host("app.test").header("x-gatewright-id-token", "x");
    assert_eq!(forged.header("authorization", &first.headers["authorization"]).status().await, 302);

    // The token changes with no visit to the provider's pages.
    eventually(async || {
        let seen = browser.visit("/app").await.seen().unwrap();
        anyhow::ensure!(seen.headers["authorization"] != first.headers["authorization"]);
        Ok(())
    })
    .await;

    browser.visit("/oauth2/logout").await;
    assert!(
        browser.url.starts_with(&format!("http://{}/session/end", provider.address)),
        "{}",
        browser.url
    );
    assert_eq!(browser.visit("/app").await.status, 302);

    // With the provider down, a new controller still sends browsers to log in.
    stores(state.path(), "/jwks\",\"found").await;
    drop((provider, site));
    let site = start("right-secret").await;
    site.change_to(&base);
    site.get("/app").answers(500).await;
}

/// The documents of a provider that is wherever the request found it.
pub fn discovery(scheme: &'static str, jwks: String) -> Router {
    let describe = async move |headers: HeaderMap| {
        let issuer = format!("{scheme}://{}", headers["host"].to_str().unwrap());
        let at = |path| format!("{issuer}/{path}");
        Json(json!({
            "issuer": issuer, "authorization_endpoint": at("in"), "token_endpoint": at("token"), "jwks_uri": at("keys"),
        }))
    };
    Router::new()
        .route("/.well-known/openid-configuration", any(describe))
        .route("/keys", any(async move || jwks))
}

/// The provider here only stands in for one that has a private certificate authority.
#[tokio::test]
async fn a_private_authority_vouches_for_a_provider_and_a_session_outlives_it() {
    let (authority, signer) = (Authority::generate(), Signer::new());
    let grant = async || Json(json!({ "access_token": "granted", "expires_in": 3600 }));
    let documents = discovery("https", signer.jwks()).route("/token", any(grant));
    let provider = Backend::serving_tls("sso", &authority.issue("localhost"), documents).await;
    let (url, trust) =
        (format!("https://localhost:{}", provider.port), "caCertificateRef: {name: ca}");
    let client =
        format!("issuer: '{url}', clientID: a, clientSecretRef: {{name: client}}, scopes: [email]");
    let manifests = [
        route_with(
            "app",
            "oidc: {extensionRef: {name: sso}, callbackPath: /back, logoutPath: /out}",
        ),
        route_with("api", JWT),
        route_with("twice", "oidc: {extensionRef: {name: sso}}"),
        policy("TrafficPolicy", "again", "HTTPRoute/twice", "oidc: {extensionRef: {name: sso}}"),
        route_with("untrusted", "oidc: {extensionRef: {name: untrusted}}"),
        object("GatewayExtension", "sso", &format!("oidc: {{{client}, {trust}}}")),
        object("GatewayExtension", "untrusted", &format!("oidc: {{{client}}}")),
        issuer(&format!("url: '{url}/keys', {trust}")),
        secret("client", "client-secret: two"),
        authority.config_map("ca"),
        // These make the host a large one, whose routes Envoy loads from a matcher tree.
        (0..70).map(|number| crate::support::route(&format!("other-{number}"), "app")).collect(),
    ];
    let site = Site::start(&manifests.concat()).await;
    let with_token = site.get("/api").header("authorization", &signer.bearer(json!({})));
    assert_eq!([with_token.status().await, site.get("/untrusted").status().await], [200, 500]);
    assert_eq!(site.get("/twice").status().await, 500);

    let mut browser = Browser::new(&site);
    browser.visit("/app").await;
    for part in [&format!("{url}/in?"), "scope=openid%20email", "app.test%2Fback"] {
        assert!(browser.url.contains(part), "{part} is not in {}", browser.url);
    }
    let state = browser.url.split(['?', '&']).find(|pair| pair.starts_with("state=")).unwrap();
    let back = format!("/back?code=any&{state}");
    assert_eq!(browser.open(&back).await.seen().unwrap().path, "/app");
    drop(provider);
    assert_eq!(browser.visit("/app").await.status, 200);
    browser.visit("/out").await;
    assert_eq!(browser.visit("/app").await.status, 302);
}
