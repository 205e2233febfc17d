//! What happens to one request, and why.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow};
use serde::Serialize;
use serde_json::Value;

use super::{World, count_endpoints, describe_action, describe_rule, matching, troubles};
use crate::api::policy::traffic::TrafficPolicy;
use crate::api::{Key, Kind, ObjectId, gateway::Gateway};
use crate::ir::{
    self, Action, HeaderName, Hostname, Listener, Matcher, PathMatch, Text, ValueMatch,
};

const MAX_NEAR_MISSES: usize = 10;

pub struct Request {
    is_tls: bool,
    port: ir::Port,
    server_name: Hostname,
    host: Hostname,
    matcher: Matcher,
}

impl Request {
    /// Each header is `Name: value`. A `Host` among them differs from the URL's server name.
    pub fn new(method: &str, url: &str, headers: &[String]) -> Result<Self> {
        let url = if url.contains("://") { url.to_owned() } else { format!("http://{url}") };
        let url: http::Uri = url.parse().with_context(|| format!("{url} is not a URL"))?;
        let is_tls = url.scheme_str() == Some("https");
        anyhow::ensure!(
            is_tls || url.scheme_str() == Some("http"),
            "the URL must be http or https"
        );
        let port = url.port_u16().unwrap_or(if is_tls { 443 } else { 80 }).try_into()?;
        let mut values = BTreeMap::<_, Vec<_>>::new();
        for header in headers {
            let (name, value) =
                header.split_once(':').context("write a header as 'Name: value'")?;
            let name = HeaderName::new(name).map_err(|why| anyhow!("the header {name:?} {why}"))?;
            values.entry(name).or_default().push(value.trim());
        }
        let authority = url.authority().map_or("", |authority| authority.as_str());
        let host = values
            .entry(HeaderName::new("host").map_err(|why| anyhow!(why))?)
            .or_insert(vec![authority])[0];
        let text = |text: &str| Text::new(text).map_err(|why| anyhow!("{text:?} {why}"));
        let exact = |value: &str| text(value).map(ValueMatch::Exact);
        let query = url.query().unwrap_or_default().split('&').filter(|pair| !pair.is_empty());
        let query = query.map(|pair| pair.split_once('=').unwrap_or((pair, "")));
        let path =
            ir::Path::new(&normalise(url.path())).map_err(|why| anyhow!("the path {why}"))?;
        let matcher = Matcher {
            path: PathMatch::Exact(path),
            method: Some(text(method)?),
            query: query
                .map(|(name, value)| Ok((text(name)?, exact(value)?)))
                .collect::<Result<_>>()?,
            headers: values
                .into_iter()
                .map(|(name, all)| Ok((name, exact(&all.join(","))?)))
                .collect::<Result<_>>()?,
        };
        Ok(Self { is_tls, port, server_name: hostname(authority), host: hostname(host), matcher })
    }
}

/// What cannot be a route's hostname, such as an IPv6 address, matches only `*`.
fn hostname(authority: &str) -> Hostname {
    let name = authority.split(':').next().unwrap_or_default().trim_end_matches('.');
    Hostname::exact(&name.to_ascii_lowercase()).unwrap_or_else(|_| Hostname::any())
}

/// As a listener does by default.
fn normalise(path: &str) -> String {
    let mut pieces = path.split('%');
    let mut decoded = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let byte = piece.get(..2).and_then(|hex| u8::from_str_radix(hex, 16).ok());
        match byte.filter(|byte| byte.is_ascii_alphanumeric() || b"-._~".contains(byte)) {
            Some(byte) => decoded += &format!("{}{}", char::from(byte), &piece[2..]),
            None => decoded += &format!("%{piece}"),
        }
    }
    let mut segments = Vec::new();
    for segment in decoded.split('/').skip(1) {
        match segment {
            ".." => drop(segments.pop()),
            "." => {}
            segment => segments.push(segment),
        }
    }
    segments.retain(|segment| !segment.is_empty());
    let ends_in_slash =
        ["/", "/.", "/.."].iter().any(|end| decoded.ends_with(end)) && !segments.is_empty();
    format!("/{}{}", segments.join("/"), if ends_in_slash { "/" } else { "" })
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Explanation {
    pub gateway: String,
    pub listener: Option<String>,
    pub rule: Option<String>,
    /// What the proxy itself answers, if it does not forward the request.
    pub status: Option<u16>,
    pub why: String,
    pub near_misses: Vec<NearMiss>,
    /// The TrafficPolicies that name the route or the Gateway.
    pub policies: Vec<String>,
    /// The rule's filters and settings, with its policies applied.
    pub effective: Value,
    pub backends: Vec<Backend>,
}

#[derive(Serialize)]
pub struct NearMiss {
    pub rule: String,
    pub why: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Backend {
    /// `None` is an invalid backend.
    pub name: Option<ir::Name>,
    pub weight: u32,
    pub ready_endpoints: usize,
}

/// One for each Gateway that listens on the request's port with its scheme.
pub fn explain(world: &World, request: &Request) -> Vec<(Key, Explanation)> {
    let socket = ir::Socket { transport: ir::Transport::Tcp, port: request.port };
    let on_gateway = |(gateway, proxy): (&Key, &ir::Proxy)| {
        let mut explanation = Explanation { gateway: gateway.to_string(), ..Default::default() };
        let chain = match (&**proxy.listeners.get(&socket)?, request.is_tls) {
            (Listener::Http(_), false) => None,
            (Listener::Tls(chains), true) => {
                let name = request.server_name.coverers().find(|name| chains.contains_key(name));
                let Some(name) = name.filter(|name| matches!(chains[name], ir::Chain::Https(_)))
                else {
                    explanation.why = "no HTTPS listener has this server name".to_owned();
                    return Some((gateway.clone(), explanation));
                };
                Some(name)
            }
            _ => return None,
        };
        explanation.listener = listener_name(world, gateway, request);
        route(world, (gateway, proxy), request, chain, &mut explanation);
        Some((gateway.clone(), explanation))
    };
    world.proxies().filter_map(on_gateway).collect()
}

/// The listener of the Gateway, or of one of its ListenerSets, that is the most specific for the host.
fn listener_name(world: &World, gateway: &Key, request: &Request) -> Option<String> {
    use crate::api::gateway::{ListenerSet, Protocol};
    let owners = world.snapshot.iter().filter_map(|(id, object)| match id.kind {
        Kind::Gateway if id.key == *gateway => {
            Some((id, &object.spec::<Gateway>().ok()?.listeners))
        }
        Kind::ListenerSet => {
            let ListenerSet { parent_ref: parent, listeners } = object.spec().ok()?;
            let namespace = parent.namespace.as_deref().unwrap_or(&id.key.namespace);
            (Key::new(namespace, &*parent.name) == *gateway).then_some((id, listeners))
        }
        _ => None,
    });
    let protocol = if request.is_tls { Protocol::Https } else { Protocol::Http };
    let listeners: Vec<_> = (owners
        .flat_map(|(id, listeners)| listeners.iter().map(move |one| (id, one))))
    .filter(|(_, listener)| {
        listener.port == i32::from(request.port.get()) && listener.protocol == protocol
    })
    .collect();
    request.host.coverers().find_map(|name| {
        let (id, listener) =
            listeners.iter().find(|(_, l)| l.hostname.as_deref().unwrap_or("*") == &*name)?;
        Some(format!("{} of {id}", listener.name))
    })
}

fn route(
    world: &World,
    (gateway, proxy): (&Key, &ir::Proxy),
    request: &Request,
    chain: Option<Hostname>,
    out: &mut Explanation,
) {
    let mut answer = |status, why: String| (out.status, out.why) = (Some(status), why);
    let Some((name, host)) = matching::host(proxy, request.port, &request.host) else {
        return answer(404, "no listener on this port has the host".to_owned());
    };
    if host.chain != chain {
        return answer(
            421,
            "the host belongs to another listener than the server name does".to_owned(),
        );
    }
    let winner = matching::first(host, &request.matcher);
    if winner.is_none() {
        answer(
            404,
            format!("none of the {} matches for the hostname {name} takes it", host.rules.len()),
        );
    }
    let others =
        host.rules.iter().filter(|rule| winner.is_none_or(|winner| winner.origin != rule.origin));
    let near = others.filter(|rule| {
        winner.is_none() || matching::covers_path(&rule.matcher.path, &request.matcher.path)
    });
    let near_miss = |rule: &std::sync::Arc<ir::Rule>| NearMiss {
        rule: describe_rule(rule),
        why: matching::miss(&rule.matcher, &request.matcher)
            .unwrap_or("it matches too, but is less specific or newer".to_owned()),
    };
    out.near_misses = near.take(MAX_NEAR_MISSES).map(near_miss).collect();
    winner.into_iter().for_each(|rule| act(world, (gateway, proxy), rule, out));
}

fn act(
    world: &World,
    (gateway, proxy): (&Key, &ir::Proxy),
    rule: &ir::Rule,
    out: &mut Explanation,
) {
    out.rule = Some(describe_rule(rule));
    out.policies = policies(world, gateway, rule);
    out.effective = serde_json::to_value(&rule.filters).unwrap_or_default();
    out.why = format!(
        "it matches {}, and gets {}",
        matching::describe(&rule.matcher),
        describe_action(&rule.action)
    );
    match &rule.action {
        Action::Forward(forward) => {
            json_patch::merge(
                &mut out.effective,
                &serde_json::to_value(forward).unwrap_or_default(),
            );
            out.effective.as_object_mut().and_then(|fields| fields.remove("backends"));
            out.backends = Vec::from_iter(forward.backends.iter().map(|backend| Backend {
                name: backend.cluster.clone(),
                weight: backend.weight,
                ready_endpoints:
                    backend.cluster.as_ref().map_or(0, |name| count_endpoints(proxy, name)),
            }));
            if out
                .backends
                .iter()
                .all(|backend| backend.weight == 0 || backend.ready_endpoints == 0)
            {
                (out.status, out.why) =
                    (Some(503), "no backend of the rule has a ready endpoint".to_owned());
            }
        }
        Action::Redirect(redirect) => out.status = Some(redirect.status as u16),
        Action::RespondWith { status, .. } => out.status = Some(*status),
        Action::Respond { status } => {
            let faults = Vec::from_iter(
                troubles(&world.status(&rule.origin.route)).into_iter().map(|t| t.message),
            );
            out.status = Some(*status);
            out.why = if faults.is_empty() {
                "the rule has no backend".to_owned()
            } else {
                faults.join(". ")
            };
        }
    }
}

fn policies(world: &World, gateway: &Key, rule: &ir::Rule) -> Vec<String> {
    let gateway = ObjectId { kind: Kind::Gateway, key: gateway.clone() };
    let mut found = Vec::new();
    for target in [&rule.origin.route, &gateway] {
        let in_reach = |id: &ObjectId| {
            id.kind == Kind::TrafficPolicy && id.key.namespace == target.key.namespace
        };
        for (id, object) in world.snapshot.iter().filter(|(id, _)| in_reach(id)) {
            let Some(spec) = object.addressing::<TrafficPolicy>() else { continue };
            let named = spec
                .target_refs
                .iter()
                .filter(|to| to.kind == target.kind.info().kind && to.name == *target.key.name);
            let mut fields = serde_json::to_value(spec).unwrap_or_default();
            let fields =
                fields.as_object_mut().into_iter().flat_map(|fields| fields.keys().cloned());
            let fields = Vec::from_iter(fields.filter(|field| field != "targetRefs")).join(", ");
            for section in named.map(|to| to.section_name.as_deref()) {
                if target.kind == Kind::Gateway
                    || section.is_none()
                    || section == rule.origin.rule_name.as_deref()
                {
                    let section = section.map_or(String::new(), |name| format!(" section {name}"));
                    found.push(format!("{id}, on {target}{section}: {fields}"));
                }
            }
        }
    }
    found
}

#[test]
fn a_path_is_normalised_as_a_listener_does() {
    for (path, normal) in [
        ("//a", "/a"),
        ("/a/../%62/", "/b/"),
        ("/a/%2e%2e", "/"),
        ("/a/.", "/a/"),
        ("/%20%", "/%20%"),
    ] {
        assert_eq!(normalise(path), normal);
    }
}
