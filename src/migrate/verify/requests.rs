//! The requests that show how a proxy serves some Ingresses. They come from the Ingresses as they
//! were written, so a mistake of the conversion cannot hide itself.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Serialize, Serializer};

use super::address::{Address, Scheme};
use super::samples;
use crate::api::{Key, ingress::Ingress};
use crate::ingress::{self, Source};

/// Stands for a wildcard's label, and for a path that no rule has.
const FILLER: &str = "gatewright-verify";
const UNKNOWN_HOST: &str = "gatewright-verify.invalid";

/// Its method is safe, and it has no body and no credential.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Request {
    pub host: String,
    pub scheme: Scheme,
    pub path: String,
    pub method: &'static str,
    pub headers: BTreeMap<String, String>,
}

impl Request {
    fn url(&self) -> String {
        format!("{}://{}{}", self.scheme, self.host, self.path)
    }

    fn with(mut self, name: &str, value: &str) -> Self {
        self.headers.insert(name.to_owned(), value.to_owned());
        self
    }
}

impl fmt::Display for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.method, self.url())?;
        self.headers.iter().try_for_each(|(name, value)| write!(f, " -H '{name}: {value}'"))
    }
}

impl Serialize for Request {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serde_json::json!({ "method": self.method, "url": self.url(), "headers": self.headers })
            .serialize(serializer)
    }
}

#[derive(Default)]
pub struct Plan {
    /// Each with the Ingresses that it comes from.
    pub requests: BTreeMap<Request, BTreeSet<Key>>,
    pub warnings: Vec<String>,
}

impl Plan {
    pub fn new(sources: &[Source], [old, new]: [&Address; 2]) -> anyhow::Result<Self> {
        let offered = |scheme: &Scheme| old.0.contains_key(scheme) && new.0.contains_key(scheme);
        let (has_http, has_https) = (offered(&Scheme::Http), offered(&Scheme::Https));
        anyhow::ensure!(has_http || has_https, "one address is for HTTP and the other for HTTPS");
        let secure = BTreeSet::from_iter(sources.iter().flat_map(|it| secure_hosts(it.ingress)));
        let (mut plan, mut untried) = (Self::default(), BTreeSet::new());
        for Source { key, ingress, .. } in sources {
            for host in ingress::hosts(ingress) {
                let wildcard = host.split_once('.').map(|(_, rest)| format!("*.{rest}"));
                let is_secure =
                    secure.contains(&host) || wildcard.is_some_and(|it| secure.contains(&it));
                let schemes: &[Scheme] = match (has_http, has_https && is_secure) {
                    (true, true) => &[Scheme::Https, Scheme::Http],
                    (true, false) => &[Scheme::Http],
                    (false, _) => &[Scheme::Https],
                };
                for request in of_host(ingress, &host, schemes) {
                    plan.requests.entry(request).or_default().insert(Key::clone(key));
                }
                if is_secure && !has_https {
                    untried.insert(host);
                }
            }
        }
        if let Some(host) = untried.first() {
            plan.warnings.push(format!(
                "HTTPS was not tried, though {} of the hosts have TLS, such as {host}; \
                 give each address as http://HOST:PORT,https://HOST:PORT",
                untried.len()
            ));
        }
        Ok(plan)
    }
}

fn annotation<'a>(ingress: &'a Ingress, name: &str) -> Option<&'a str> {
    let name = format!("nginx.ingress.kubernetes.io/{name}");
    ingress.metadata.annotations.get(&name).map(|value| value.trim())
}

/// Those that clients reach by HTTPS.
fn secure_hosts(ingress: &Ingress) -> BTreeSet<String> {
    let mut hosts = BTreeSet::from_iter(ingress.spec.tls.iter().flat_map(|it| &it.hosts).cloned());
    let is_on = |name| annotation(ingress, name) == Some("true");
    if is_on("ssl-passthrough") || ingress.spec.tls.iter().any(|tls| tls.hosts.is_empty()) {
        hosts.extend(ingress::hosts(ingress));
    }
    hosts
}

/// The first of `schemes` gets the edge cases, and the other only each path.
fn of_host(ingress: &Ingress, host: &str, schemes: &[Scheme]) -> Vec<Request> {
    let name =
        if host.is_empty() { UNKNOWN_HOST.to_owned() } else { host.replacen('*', FILLER, 1) };
    let get = |path: &str| Request {
        host: name.clone(),
        scheme: schemes[0],
        path: path.to_owned(),
        method: "GET",
        headers: BTreeMap::new(),
    };
    // An alias has no rule of its own.
    let is_alias = ingress.spec.rules.iter().all(|rule| rule.host != host);
    let rules = ingress.spec.rules.iter().filter(|rule| is_alias || rule.host == host);
    let paths = rules.flat_map(|rule| &rule.http.paths).flat_map(|path| samples::of(&path.path));
    let paths = Vec::from_iter(paths);
    let first = paths.first().map_or("/", String::as_str);

    let mut requests = vec![get(&format!("/{FILLER}"))];
    for path in paths.iter().map(String::as_str).chain(["/"]) {
        requests.extend(schemes.iter().map(|&scheme| Request { scheme, ..get(path) }));
    }
    for path in &paths {
        requests.extend(samples::around(path).map(|path| get(&path)));
        requests.extend(with_headers(ingress, &get(path)));
    }
    requests.extend(samples::unclean(first).map(|path| get(&path)));
    if host.starts_with('*') {
        // A wildcard stands for one label. No certificate covers two, so this may be in clear.
        let scheme = schemes[schemes.len() - 1];
        requests.push(Request { host: format!("x.{name}"), scheme, ..get(first) });
    }
    requests
}

/// The request with each header to which an annotation gives a meaning.
fn with_headers(ingress: &Ingress, request: &Request) -> Vec<Request> {
    let with = |name: &str, value: &str| request.clone().with(name, value);
    let mut requests = Vec::new();
    if let Some(header) = annotation(ingress, "canary-by-header") {
        let values = ["always", "never"].into_iter();
        let values = values.chain(annotation(ingress, "canary-by-header-value"));
        requests.extend(values.map(|value| with(header, value)));
    }
    if let Some(cookie) = annotation(ingress, "canary-by-cookie") {
        requests.extend(["always", "never"].map(|it| with("cookie", &format!("{cookie}={it}"))));
    }
    if annotation(ingress, "enable-cors") == Some("true") {
        let allowed = annotation(ingress, "cors-allow-origin").and_then(|it| it.split(',').next());
        let allowed =
            allowed.filter(|it| it.contains("://")).map(|it| it.trim().replace('*', FILLER));
        for origin in allowed.into_iter().chain([format!("https://{UNKNOWN_HOST}")]) {
            let simple = with("origin", &origin);
            let preflight = simple.clone().with("access-control-request-method", "GET");
            requests.extend([simple, Request { method: "OPTIONS", ..preflight }]);
        }
    }
    requests
}
