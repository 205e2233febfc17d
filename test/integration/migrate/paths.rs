//! Which backend gets a path, and as what, on real nginx and on Envoy.
//!
//! The `location` blocks follow ingress-nginx's rules, and nginx then chooses among them:
//!
//! - `Exact` is `= path`, and `ImplementationSpecific` is a string prefix.
//! - `Prefix` is both `= path` and the prefix `path/`, unless its own Ingress uses regexes.
//! - `use-regex` or `rewrite-target` anywhere on a host makes each of these `~* ^path`.
//! - Longer paths come first, as they were written, so a `Prefix`'s two locations stay together.
//! - The oldest Ingress keeps a path that several give.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use fastrand::Rng;
use futures::{StreamExt, future::join_all, stream};

use super::nginx::Nginx;
use super::*;
use crate::support::{Authority, Backend, HTTP_PORT, Request};

const HOSTS: usize = 90;
const BACKENDS: usize = 6;
const TYPES: [&str; 3] = ["Exact", "Prefix", "ImplementationSpecific"];
const LITERALS: [&str; 9] = ["/", "/a", "/a/", "/ab", "/A", "/a/b", "/a/b/", "/a/bc", "/a-b"];
/// Each has a second group.
const REGEXES: [&str; 7] = [
    "/a(/|$)(.*)",
    "/(a|b)/(.+)",
    "/(a)/([a-c]{2})",
    "/()(.*)",
    r"/(a/)?(b\.c)$",
    "/(a)([^/]*)/",
    "/(A)(b?)$",
];
const TARGETS: [&str; 3] = ["/$2", "/new/$1/$2", "/"];
const REQUESTS: [&str; 30] = [
    "/",
    "/a",
    "/A",
    "/a/",
    "/ab",
    "/aB",
    "/abc",
    "/ab/",
    "/ab/c",
    "/a/b",
    "/A/B",
    "/a/b/",
    "/a/bc",
    "/a/bcd",
    "/a/b/c",
    "/a/b.c",
    "/a/bxc",
    "/b",
    "/b/",
    "/b/a",
    "/b.c",
    "/a-b",
    "/a-b/c",
    "/c/a",
    "/a?q=/b",
    "/a/b?q=1",
    "//a//b",
    "/c/../a/b",
    "/%61/b",
    "/a/./b",
];

/// An Ingress with one path. Its place among its host's gives its age and its backend.
#[derive(Debug)]
struct Rule {
    path: &'static str,
    kind: &'static str,
    annotation: Option<(&'static str, &'static str)>,
}

impl Rule {
    fn generate(random: &mut Rng, may_be_regex: bool) -> Self {
        let (path, kind) = (random.choice(LITERALS).unwrap(), random.choice(TYPES).unwrap());
        let (regex, target) = (random.choice(REGEXES).unwrap(), random.choice(TARGETS).unwrap());
        let (path, kind, annotation) = match random.u8(..8) {
            0 if may_be_regex => (regex, TYPES[2], Some(("use-regex", "true"))),
            1 | 2 if may_be_regex => (regex, TYPES[2], Some(("rewrite-target", target))),
            3 if may_be_regex => (path, kind, Some(("rewrite-target", "/new"))),
            _ => (path, kind, None),
        };
        Self { path, kind, annotation }
    }

    /// Each is a path, and whether it is exact.
    fn locations(&self, all: &[Self]) -> Vec<(String, bool)> {
        if self.kind != "Prefix" || self.path == "/" || self.annotation.is_some() {
            return vec![(self.path.to_owned(), self.kind == "Exact")];
        }
        let mut locations = vec![(format!("{}/", self.path.trim_end_matches('/')), false)];
        if !all.iter().any(|other| other.kind == "Exact" && other.path == self.path) {
            locations.push((self.path.to_owned(), true));
        }
        locations
    }

    fn repeats(&self, older: &[Self]) -> bool {
        older.iter().any(|other| (other.path, other.kind) == (self.path, self.kind))
    }
}

/// A host's locations, each with its rule's index. `None` if two collide: nginx refuses that, or
/// takes them in an order that nothing documents.
fn locations(rules: &[Rule]) -> Option<Vec<(String, usize)>> {
    let kept = || rules.iter().enumerate().filter(|(index, rule)| !rule.repeats(&rules[..*index]));
    let is_regex = kept().any(|(_, rule)| rule.annotation.is_some());
    let mut all = Vec::from_iter(kept().flat_map(|(index, rule)| {
        rule.locations(rules).into_iter().map(move |(path, is_exact)| (path, is_exact, index))
    }));
    all.sort_by_key(|&(.., index)| Reverse((rules[index].path.len(), rules[index].path)));
    let all = Vec::from_iter(all.into_iter().map(|(path, is_exact, index)| match is_exact {
        _ if is_regex => (format!("~* \"^{path}\""), index),
        true => (format!("= {path}"), index),
        false => (path, index),
    }));
    (BTreeSet::from_iter(all.iter().map(|it| &it.0)).len() == all.len()).then_some(all)
}

fn generate(random: &mut Rng, number: usize) -> Vec<Rule> {
    loop {
        let count = random.usize(2..=BACKENDS);
        let rules = Vec::from_iter((0..count).map(|_| Rule::generate(random, number % 2 == 1)));
        if locations(&rules).is_some() {
            return rules;
        }
    }
}

fn server(host: &str, rules: &[Rule], backends: &[Backend], listen: &str) -> String {
    let locations = locations(rules).unwrap();
    let mut blocks = String::new();
    for (location, index) in &locations {
        let rewrite = match rules[*index].annotation {
            Some(("rewrite-target", to)) => {
                format!("rewrite \"(?i){}\" {to} break;", rules[*index].path)
            }
            _ => String::new(),
        };
        let port = backends[*index].port;
        blocks +=
            &format!("location {location} {{ {rewrite} proxy_pass http://127.0.0.1:{port}; }}\n");
    }
    if !locations.iter().any(|(location, _)| location == "/") {
        blocks += "location / { return 404; }\n";
    }
    format!("server {{ listen {listen}; server_name {host};\n{blocks}}}\n")
}

/// The backend and the path that it got, or else the status and where it leads.
async fn outcome(request: Request) -> String {
    let response = request.send().await.unwrap();
    // nginx forwards a path as it was sent, and Envoy as it was matched.
    let is_clean = !["//", "/.", "%"].iter().any(|part| request.path.contains(part));
    match response.seen() {
        Ok(seen) if is_clean => format!("{} {}", seen.backend, seen.path),
        Ok(seen) => seen.backend,
        Err(_) => {
            let to = response.headers.get("location").map_or("", |to| to.to_str().unwrap());
            // Envoy names a port other than 80, where nginx takes itself to be behind that one.
            format!("{} {}", response.status, to.replace(&format!(":{HTTP_PORT}"), ""))
        }
    }
}

#[tokio::test]
async fn envoy_sends_each_path_where_nginx_does() {
    let names = Vec::from_iter((0..BACKENDS).map(|index| format!("b{index}")));
    let backends = join_all(names.iter().map(|name| Backend::start(name))).await;
    let mut random = Rng::with_seed(1);
    let hosts = (0..HOSTS).map(|number| (format!("h{number}.test"), generate(&mut random, number)));
    let hosts = Vec::from_iter(hosts);
    let mut ingresses = vec![ingress("ready", "ready.test", &[], &[("/", "Prefix", "b0")])];
    for (host, rules) in &hosts {
        for (index, rule) in rules.iter().enumerate() {
            // The names sort against the ages.
            let name = format!("{host}-{}", BACKENDS - index);
            let paths = [(rule.path, rule.kind, &*names[index])];
            ingresses
                .push(made_at(ingress(&name, host, rule.annotation.as_slice(), &paths), index));
        }
    }
    let certificate = Authority::generate().issue("fallback.test");
    let services = String::from_iter(backends.iter().map(Backend::service));
    let gatewright = serve(&(documents(&ingresses) + &services + &certificate.secret("fallback")));
    let (old, new) = (gatewright.address(NGINX_PORT), gatewright.address(HTTP_PORT));
    let servers =
        hosts.iter().map(|(host, rules)| server(host, rules, &backends, &old.to_string()));
    let _nginx = Nginx::start(&String::from_iter(servers), &certificate, old).await;
    gatewright.get("/").host("ready.test").reaches("b0").await;

    let cases = hosts.iter().flat_map(|(host, rules)| REQUESTS.map(|path| (host, rules, path)));
    let outcomes = stream::iter(cases).map(|(host, rules, path)| async move {
        let ask = |address| outcome(Request::get(address, path).host(host));
        (path, rules, ask(old).await, ask(new).await)
    });
    let outcomes: Vec<_> = outcomes.buffered(8).collect().await;
    // Its log would bury the differences.
    drop(gatewright);
    let wrong = outcomes.iter().filter(|(.., nginx, envoy)| nginx != envoy);
    let wrong = Vec::from_iter(wrong.map(|(path, rules, nginx, envoy)| {
        format!("{path}: nginx {nginx}, Envoy {envoy}, of {rules:?}")
    }));
    assert!(
        wrong.is_empty(),
        "{} of {} differ:\n{}",
        wrong.len(),
        outcomes.len(),
        wrong.join("\n")
    );
    for kind in ["404", "301", "b0 /a", "b5 /", " /new/a/"] {
        assert!(outcomes.iter().any(|(.., nginx, _)| nginx.contains(kind)), "no {kind}");
    }
}
