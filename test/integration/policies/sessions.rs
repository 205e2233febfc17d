//! Sessions across a rule's weighted backends.

use std::collections::{BTreeMap, BTreeSet};

use base64::{Engine, prelude::BASE64_STANDARD};

use super::Site;
use crate::support::{Backend, route, service};

const COOKIE: &str = "cookie: {name: s}";
const HEADER: &str = "type: Header, header: {name: s}";
const KINDS: [&str; 2] = [COOKIE, HEADER];

/// Keeps the cookies and the session header that it is given.
#[derive(Default)]
struct Client {
    cookies: BTreeMap<String, String>,
    header: Option<String>,
}

impl Client {
    /// The endpoint that answered, or else the status.
    async fn visit(&mut self, site: &Site) -> String {
        let cookies = Vec::from_iter(self.cookies.iter().map(|(name, it)| format!("{name}={it}")));
        let mut request = site.get("/shop").header("cookie", &cookies.join("; "));
        request.headers.extend(self.header.clone().map(|value| ("s".to_owned(), value)));
        let response = request.send().await.unwrap();
        for line in response.headers.get_all("set-cookie") {
            let (name, rest) = line.to_str().unwrap().split_once('=').unwrap();
            self.cookies.insert(name.to_owned(), rest.split(';').next().unwrap().to_owned());
        }
        if let Some(value) = response.headers.get("s") {
            self.header = Some(value.to_str().unwrap().to_owned());
        }
        response.seen().map_or(response.status.to_string(), |seen| seen.backend)
    }
}

/// The Services `a` and `b`, of two endpoints each, and clients with the endpoint that each is on.
struct Shop {
    kind: &'static str,
    filters_of_b: &'static str,
    site: Site,
    endpoints: Vec<Backend>,
    clients: Vec<(Client, String)>,
    edits: usize,
}

impl Shop {
    async fn open(kind: &'static str, weights: &[(&str, u32)]) -> Self {
        let mut endpoints = Vec::new();
        for name in ["a1", "a2", "b1", "b2"] {
            endpoints.push(Backend::start(name).await);
        }
        let site = Site::start("").await;
        let mut shop =
            Self { kind, filters_of_b: "", site, endpoints, clients: Vec::new(), edits: 0 };
        shop.split(weights, true).await;
        for _ in 0..40 {
            let mut client = Client::default();
            let endpoint = client.visit(&shop.site).await;
            shop.clients.push((client, endpoint));
        }
        shop
    }

    /// Returns once the proxy has the edit.
    async fn split(&mut self, weights: &[(&str, u32)], b_has_endpoints: bool) {
        self.edits += 1;
        let ports = Vec::from_iter(self.endpoints.iter().map(|it| it.port));
        let backend = |(name, weight): &(&str, u32)| {
            let filters = if *name == "b" { self.filters_of_b } else { "" };
            format!("{{name: {name}, port: 80, weight: {weight}, filters: [{filters}]}}")
        };
        let backends = Vec::from_iter(weights.iter().map(backend)).join(", ");
        let rule = format!("[{backends}]\n    sessionPersistence: {{{}}}", self.kind);
        let manifests = [
            route("shop", "a").replace("[{name: a, port: 80}]", &rule),
            route(&format!("edit-{}", self.edits), "app"),
            service("a", None, &ports[..2]),
            service("b", None, if b_has_endpoints { &ports[2..] } else { &[] }),
        ];
        self.site.change_to(&manifests.concat());
        self.site.get(&format!("/edit-{}", self.edits)).answers(200).await;
    }

    async fn expect_no_client_to_move(&mut self) {
        for (client, endpoint) in &mut self.clients {
            for _ in 0..3 {
                assert_eq!(&client.visit(&self.site).await, endpoint, "{}", self.kind);
            }
        }
    }

    fn backends_in_use(&self) -> BTreeSet<&str> {
        self.clients.iter().map(|(_, endpoint)| &endpoint[..1]).collect()
    }
}

#[tokio::test]
async fn a_session_keeps_its_endpoint_whatever_becomes_of_the_weights() {
    for kind in KINDS {
        let mut shop = Shop::open(kind, &[("a", 50), ("b", 50)]).await;
        assert_eq!(shop.backends_in_use(), ["a", "b"].into());
        shop.expect_no_client_to_move().await;
        for weights in [[("b", 99), ("a", 1)], [("a", 1), ("b", 0)]] {
            shop.split(&weights, true).await;
            shop.expect_no_client_to_move().await;
        }
        for _ in 0..20 {
            assert!(Client::default().visit(&shop.site).await.starts_with('a'));
        }

        // The end of a canary: it has no weight and no pods, and then it is removed.
        shop.split(&[("a", 1), ("b", 0)], false).await;
        for (client, endpoint) in shop.clients.iter_mut().filter(|(_, it)| it.starts_with('b')) {
            *endpoint = client.visit(&shop.site).await;
        }
        assert_eq!(shop.backends_in_use(), ["a"].into());
        shop.split(&[("a", 1)], false).await;
        shop.expect_no_client_to_move().await;
    }
}

#[tokio::test]
async fn a_session_from_before_a_canary_stays_where_it_is() {
    for kind in KINDS {
        let mut shop = Shop::open(kind, &[("a", 1)]).await;
        // As an earlier release wrote the header.
        let bare = BASE64_STANDARD.encode(format!("127.0.0.1:{}", shop.endpoints[1].port));
        let older = (Client { header: Some(bare), ..Client::default() }, "a2".to_owned());
        shop.clients.extend((kind == HEADER).then_some(older));
        shop.expect_no_client_to_move().await;
        shop.split(&[("b", 40), ("a", 60)], true).await;
        shop.expect_no_client_to_move().await;
    }
}

#[tokio::test]
async fn a_failed_first_request_starts_no_session() {
    for kind in KINDS {
        let mut shop = Shop::open(kind, &[("a", 1), ("b", 1)]).await;
        shop.split(&[("a", 1), ("b", 1)], false).await;
        for _ in 0..10 {
            let (mut client, mut tries) = (Client::default(), 0);
            while client.visit(&shop.site).await == "503" {
                tries += 1;
                assert!(tries < 60, "{kind}: it is held to the backend that has no endpoint");
            }
        }
    }
}

#[tokio::test]
async fn a_session_outlives_the_renaming_of_its_fields_and_a_backends_new_filter() {
    for (older, newer) in [("sessionName: s", COOKIE), ("sessionName: s, type: Header", HEADER)] {
        let mut shop = Shop::open(older, &[("a", 1), ("b", 1)]).await;
        assert_eq!(shop.backends_in_use(), ["a", "b"].into());
        shop.kind = newer;
        shop.split(&[("a", 1), ("b", 1)], true).await;
        shop.expect_no_client_to_move().await;

        shop.filters_of_b =
            "{type: URLRewrite, urlRewrite: {path: {type: ReplaceFullPath, replaceFullPath: /b}}}";
        shop.split(&[("a", 1), ("b", 1)], true).await;
        for _ in 0..40 {
            let mut client = Client::default();
            let endpoint = client.visit(&shop.site).await;
            shop.clients.push((client, endpoint));
        }
        shop.split(&[("a", 1), ("b", 0)], true).await;
        shop.expect_no_client_to_move().await;
    }
}

#[tokio::test]
async fn a_cookie_with_a_path_is_set_only_under_it() {
    let kind =
        "absoluteTimeout: 1m, cookie: {name: s, path: /shop/100%25, lifetimeType: Permanent}";
    let shop = Shop::open(kind, &[("a", 1), ("b", 1)]).await;
    let cookies = async |path| {
        let response = shop.site.get(path).answers(200).await;
        let lines = response.headers.get_all("set-cookie").iter();
        Vec::from_iter(lines.map(|line| line.to_str().unwrap().to_owned()))
    };
    for outside in ["/shop", "/shop/100%25x"] {
        assert_eq!(cookies(outside).await, [""; 0]);
    }
    for inside in ["/shop/100%25", "/shop/100%25?a", "/shop/100%25/a"] {
        let lines = cookies(inside).await;
        let is_scoped = |line: &String| line.contains("; Max-Age=60; Path=/shop/100%25;");
        assert!(lines.len() == 2 && lines.iter().all(is_scoped), "{lines:?}");
        let pairs = Vec::from_iter(lines.iter().map(|line| line.split(';').next().unwrap()));
        let again = shop.site.get(inside).header("cookie", &pairs.join("; "));
        assert_eq!(super::answers(&again).await.len(), 1);
    }
}
