//! `explain` against real Envoy, on what a listener does before it routes. Precedence among rules
//! is compared in `src/xds/tests/differential.rs`.

use super::*;
use crate::support::{Authority, Gatewright, Request};

/// By port. Those from 18081 on have a ListenerPolicy.
const LISTENERS: [&str; 4] = [
    "",
    "path: {normalize: false, escapedSlashes: Keep}, headers: {underscores: Drop}",
    "path: {mergeSlashes: false, escapedSlashes: Unescape}, headers: {underscores: Reject}",
    "path: {escapedSlashes: Reject}",
];
const PATHS: [&str; 19] = [
    "/a/b",
    "//a//b",
    "/a/./b",
    "/x/../a/b",
    "/a//../b",
    "/a/b/.",
    "/a/x/%2e%2E/b",
    "/%61/b",
    "/a%2Fb",
    "/a%2f%2Fb",
    "/a%5Cb",
    "/a\\b",
    "/a/b;x",
    "/../a",
    "/q?k=v&k=w",
    "/q?k=w&k=v",
    "/q?k=%76",
    "/q?%6B=v",
    "/q?k",
];
const HEADERS: [&[&str]; 4] =
    [&["x_y:1"], &["x-y:2", "x-y:1"], &["X-Y:1"], &["host:u_v.WILD.test.:1"]];

/// Each rule redirects to a hostname that has its index.
fn manifests() -> String {
    let matches = [
        "path: {type: Exact, value: /a/b}",
        "path: {value: /a/b}",
        "path: {value: /a}",
        "queryParams: [{name: k, value: v}]",
        "headers: [{name: x_y, value: '1'}]",
        "headers: [{name: x-y, value: '1,2'}]",
        "headers: [{name: x-y, value: '1'}]",
    ];
    let rule = |(index, matches)| {
        format!(
            "{{matches: [{{{matches}}}], filters: [{{type: RequestRedirect, requestRedirect: {{hostname: rule{index}}}}}]}}"
        )
    };
    let rules = Vec::from_iter(matches.iter().enumerate().map(rule)).join(", ");
    let mut all =
        object("HTTPRoute", "r", &format!("parentRefs: [{{name: edge}}], rules: [{rules}]"));
    all += &route("h", "empty").replace("  rules:", "  hostnames: ['*.wild.test']\n  rules:");
    let mut listeners = vec![https("a"), https("b")];
    for (index, fields) in LISTENERS.iter().enumerate().skip(1) {
        listeners.push(format!("{{name: l{index}, protocol: HTTP, port: {}}}", 18080 + index));
        all += &policy(
            "ListenerPolicy",
            &format!("l{index}"),
            &format!("Gateway/edge/l{index}"),
            fields,
        );
    }
    all + SERVICES
        + &route("lost", "absent")
        + &gateway(&Vec::from_iter(listeners.iter().map(|it| &**it)))
}

async fn agree(request: Request, url: &str, headers: &[&str], manifests: &str) -> u16 {
    let (mut request, mut args) = (request, vec!["explain", url]);
    for header in headers {
        request = match header.split_once(':').unwrap() {
            ("host", host) => request.host(host),
            (name, value) => request.header(name, value),
        };
        args.extend(["-H", header]);
    }
    let (response, said) = (request.send().await.unwrap(), answer(&args, manifests).1[0].take());
    assert_eq!(said["status"], response.status, "{url} {headers:?}: {said}");
    if response.status == 302 {
        let location = response.headers["location"].to_str().unwrap();
        let rule =
            format!("HTTPRoute default/r rules[{}]", &location.split_once("rule").unwrap().1[..1]);
        assert_eq!(said["rule"], rule, "{url} {headers:?}");
    }
    response.status
}

#[tokio::test]
async fn it_agrees_with_envoy_on_odd_paths_headers_and_hosts() {
    let authority = Authority::generate();
    let cleartext = manifests();
    let manifests = cleartext.clone()
        + &authority.issue("a.test").secret("a")
        + &authority.issue("b.test").secret("b");
    let (gatewright, mut statuses) =
        (Gatewright::start(&manifests), std::collections::BTreeSet::new());
    for port in (18080..).take(LISTENERS.len()) {
        let get = |path| Request::get(gatewright.address(port), path);
        get("/a").answers(302).await;
        let plain = PATHS.into_iter().chain(["/lost"]).map(|path| (path, &[][..]));
        for (path, headers) in plain.chain(HEADERS.map(|headers| ("/h", headers))) {
            let url = format!("example.test:{port}{path}");
            statuses.insert(agree(get(path), &url, headers, &cleartext).await);
        }
    }
    let secure = Request::get(gatewright.address(18443), "/a").tls(&authority, "a.test");
    secure.answers(302).await;
    for host in ["host:a.test", "host:b.test", "host:c.test"] {
        statuses.insert(agree(secure.clone(), "https://a.test:18443/a", &[host], &manifests).await);
    }
    assert_eq!(Vec::from_iter(statuses), [302, 307, 400, 404, 421, 500, 503]);
}
