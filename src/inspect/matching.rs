//! Which rule takes a request. A request is a matcher whose values are all exact, so the same
//! test also says whether one rule hides another.

use std::ops::Deref;

use crate::ir::{self, HostKey, Hostname, Matcher, PathMatch, Port, ValueMatch};

pub fn host<'a>(
    proxy: &'a ir::Proxy,
    port: Port,
    name: &Hostname,
) -> Option<(Hostname, &'a ir::VirtualHost)> {
    name.coverers().find_map(|hostname| {
        let host = proxy.hosts.get(&HostKey { port, hostname: hostname.clone() })?;
        Some((hostname, &**host))
    })
}

pub fn first<'a>(host: &'a ir::VirtualHost, requests: &Matcher) -> Option<&'a ir::Rule> {
    host.rules.iter().map(|rule| &**rule).find(|rule| miss(&rule.matcher, requests).is_none())
}

/// Why `rule` does not take all of `requests`, or `None` if it does.
pub fn miss(rule: &Matcher, requests: &Matcher) -> Option<String> {
    if !covers_path(&rule.path, &requests.path) {
        return Some(format!("it wants {}", describe_path(&rule.path)));
    }
    if let Some(method) = rule.method.as_ref().filter(|_| rule.method != requests.method) {
        return Some(format!("it wants the method {method}"));
    }
    let header = unmet("header", &rule.headers, &requests.headers);
    header.or_else(|| unmet("query parameter", &rule.query, &requests.query))
}

pub fn covers_path(rule: &PathMatch, requests: &PathMatch) -> bool {
    match (rule, requests) {
        (PathMatch::Prefix(prefix), PathMatch::Exact(path) | PathMatch::Prefix(path)) => {
            let rest = path.strip_prefix(prefix.trim_end_matches('/'));
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        }
        (PathMatch::Prefix(prefix), PathMatch::Regex(_)) => &**prefix == "/",
        (PathMatch::Regex(regex), PathMatch::Exact(path)) => regex.is_full_match(path),
        _ => rule == requests,
    }
}

fn unmet<N: Deref<Target = str>>(
    what: &str,
    wanted: &[(N, ValueMatch)],
    given: &[(N, ValueMatch)],
) -> Option<String> {
    let is_met = |(name, wanted): &&(N, ValueMatch)| {
        given.iter().find(|(other, _)| **other == **name).is_some_and(|(_, given)| {
            match (wanted, given) {
                (ValueMatch::Regex(regex), ValueMatch::Exact(text)) => regex.is_full_match(text),
                _ => wanted == given,
            }
        })
    };
    let (name, value) = wanted.iter().find(|condition| !is_met(condition))?;
    Some(format!("it wants the {what} {}", describe_value(name, value)))
}

fn describe_path(path: &PathMatch) -> String {
    match path {
        PathMatch::Exact(path) => format!("the path {path}"),
        PathMatch::Prefix(path) => format!("the prefix {path}"),
        PathMatch::Regex(regex) => format!("a path matching {}", &**regex),
    }
}

fn describe_value(name: &str, value: &ValueMatch) -> String {
    match value {
        ValueMatch::Exact(text) => format!("{name}={text}"),
        ValueMatch::Regex(regex) => format!("{name} matching {}", &**regex),
    }
}

pub fn describe(matcher: &Matcher) -> String {
    let mut parts = vec![describe_path(&matcher.path)];
    parts.extend(matcher.method.iter().map(|method| format!("method {method}")));
    parts.extend(matcher.headers.iter().map(|(n, v)| format!("header {}", describe_value(n, v))));
    parts.extend(matcher.query.iter().map(|(n, v)| format!("query {}", describe_value(n, v))));
    parts.join(", ")
}
