//! Which requests a rule catches, and how specific each of its matches is.

use std::sync::LazyLock;

use super::hosts::MatchRank;
use crate::api::Kind;
use crate::api::route::{self, GrpcMethod, Match, MatchType, MethodMatch, PathMatchType};
use crate::gatewayapi::report::fault::Fault;
use crate::gatewayapi::report::field::{Field, SPEC, method, normal_path};
use crate::ir::literal_start;
use crate::ir::{HeaderName, Matcher, Path, PathMatch, Regex, Text, ValueMatch, normal_form};

static GRPC_CONTENT_TYPE: LazyLock<(HeaderName, ValueMatch)> = LazyLock::new(|| {
    let name = HeaderName::new("content-type").expect("it is a header's name");
    (name, ValueMatch::Regex(Regex::new("application/grpc.*").expect("it is a regex")))
});

/// The first criterion of precedence. It gives HTTPRoutes and GRPCRoutes one order on a host, and
/// leaves each kind's own order as the specification has it. The last wins.
enum Class {
    /// Whatever no HTTPRoute wants, for a gRPC match that names no method.
    GrpcFallback,
    RootPrefix,
    /// Any gRPC call. It yields to longer prefixes, which a content type must not get round.
    GrpcCall,
    Prefix,
    /// Before every prefix, or a rule for `/` would always hide it.
    Regex,
    GrpcMethod,
    Exact,
}

pub fn compile(
    at: &Field,
    kind: Kind,
    matches: &[Match],
) -> Result<Vec<(MatchRank, Matcher)>, Fault> {
    if matches.is_empty() {
        return compile_one(at, kind, &Match::default());
    }
    let mut matchers = Vec::new();
    for (at, spec) in at.each("matches", matches) {
        matchers.extend(compile_one(&at, kind, spec)?);
    }
    Ok(matchers)
}

pub fn compile_one(
    at: &Field,
    kind: Kind,
    spec: &Match,
) -> Result<Vec<(MatchRank, Matcher)>, Fault> {
    if kind == Kind::GRPCRoute { grpc(at, spec) } else { Ok(vec![http(at, spec)?]) }
}

/// A cheap match that catches whatever `spec` may have been meant to, at about its rank.
pub fn widened(kind: Kind, spec: &Match) -> (MatchRank, Matcher) {
    // A condition that could not be read may have put it before its equals.
    let most = usize::MAX;
    let mut matcher = Matcher {
        path: PathMatch::Prefix(Path::root()),
        method: None,
        headers: Vec::new(),
        query: Vec::new(),
    };
    let criteria = if kind == Kind::GRPCRoute {
        if let Some(MethodMatch::Grpc(method)) = &spec.method {
            let service = method.service.as_deref().unwrap_or_default();
            matcher.path = match grpc_path(SPEC, method) {
                Ok((path @ (PathMatch::Exact(_) | PathMatch::Prefix(_)), ..)) => path,
                _ => starting_with(&format!("/{}", literal_start(service))),
            };
        }
        // With no service to go by, it must still spare its namespace's pages.
        if matcher.path == PathMatch::Prefix(Path::root()) || matcher.path == starting_with("/") {
            matcher.headers.push(GRPC_CONTENT_TYPE.clone());
        }
        match spec.method {
            Some(_) => [Class::GrpcMethod as usize, most, most, most, 0],
            None => [Class::GrpcCall as usize, 0, 0, most, 0],
        }
    } else {
        if let Some(MethodMatch::Http(name)) = &spec.method {
            matcher.method = method(name).ok();
        }
        let (class, length) = match &spec.path {
            Some(path) => {
                let read;
                (matcher.path, read) = widened_path(path);
                read
            }
            None => (Class::RootPrefix, 1),
        };
        [class as usize, length, most, most, most]
    };
    // A rule for the prefix / would tell a host that it needs none of its wildcards' rules.
    if matcher.path == PathMatch::Prefix(Path::root()) {
        matcher.path = starting_with("/");
    }
    (MatchRank::new(criteria).yielding(), matcher)
}

fn widened_path(spec: &route::PathMatch) -> (PathMatch, (Class, usize)) {
    let rooted = match spec.r#type {
        PathMatchType::Exact | PathMatchType::PathPrefix => {
            let value = format!("/{}", spec.value.trim().trim_start_matches('/'));
            route::PathMatch { value, ..spec.clone() }
        }
        _ => return (starting_with(literal_start(&spec.value)), (Class::Regex, spec.value.len())),
    };
    let Ok(path) = http_path(SPEC, &rooted) else {
        let start = rooted.value.split("//").next().unwrap_or_default();
        return (starting_with(literal_start(start)), (Class::Regex, 0));
    };
    let class = class(&path);
    (path, class)
}

/// `start` has nothing that a regex would read as an operator.
fn starting_with(start: &str) -> PathMatch {
    let start = &start[..start.len().min(64)];
    let pattern = Regex::new(&format!("/{}.*", start.trim_start_matches('/')));
    pattern.map_or(PathMatch::Prefix(Path::root()), PathMatch::Regex)
}

fn http(at: &Field, spec: &Match) -> Result<(MatchRank, Matcher), Fault> {
    let path = match &spec.path {
        Some(path) => http_path(&at.key("path"), path)?,
        None => PathMatch::Prefix(Path::root()),
    };
    let method = match &spec.method {
        Some(MethodMatch::Http(name)) => Some(at.key("method").parse(name, method)?),
        Some(_) => return Err(at.key("method").unsupported("must be a name, such as GET")),
        None => None,
    };
    let headers = values(at, "headers", &spec.headers, HeaderName::new)?;
    let query = values(at, "queryParams", &spec.query_params, query_name)?;
    Ok(ranked(Matcher { path, method, headers, query }))
}

pub fn exactly(path: Path) -> (MatchRank, Matcher) {
    ranked(Matcher {
        path: PathMatch::Exact(path),
        method: None,
        headers: Vec::new(),
        query: Vec::new(),
    })
}

fn ranked(matcher: Matcher) -> (MatchRank, Matcher) {
    let Matcher { path, method, headers, query } = &matcher;
    let (class, length) = class(path);
    let rank =
        MatchRank::new([class as usize, length, method.iter().len(), headers.len(), query.len()]);
    (rank, matcher)
}

fn class(path: &PathMatch) -> (Class, usize) {
    match path {
        PathMatch::Exact(path) => (Class::Exact, normal_form(path).len()),
        PathMatch::Regex(regex) => (Class::Regex, regex.len()),
        PathMatch::Prefix(path) if &**path == "/" => (Class::RootPrefix, 1),
        PathMatch::Prefix(path) => (Class::Prefix, normal_form(path).len()),
    }
}

fn http_path(at: &Field, spec: &route::PathMatch) -> Result<PathMatch, Fault> {
    let value = at.key("value");
    Ok(match &spec.r#type {
        PathMatchType::Exact => PathMatch::Exact(value.parse(&spec.value, normal_path)?),
        PathMatchType::PathPrefix => {
            let path = value.parse(&spec.value, normal_path)?;
            PathMatch::Prefix(
                path.strip_suffix('/').and_then(|p| Path::new(p).ok()).unwrap_or(path),
            )
        }
        PathMatchType::RegularExpression => PathMatch::Regex(value.parse(&spec.value, regex)?),
        PathMatchType::Unknown(other) => {
            let problem = "must be PathPrefix, Exact or RegularExpression";
            return Err(at.key("type").refuse(other, problem));
        }
    })
}

fn regex(text: &str) -> Result<Regex, String> {
    if text.is_empty() { Err("must not be empty".into()) } else { Regex::new(text) }
}

fn query_name(text: &str) -> Result<Text, &'static str> {
    match (1..=256).contains(&text.len()) && text.bytes().all(|b| b.is_ascii_graphic()) {
        true => Text::new(text),
        false => Err("must be 1 to 256 printable ASCII characters, with no spaces"),
    }
}

/// Of several entries with one name, only the first counts.
fn values<N: PartialEq>(
    at: &Field,
    field: &'static str,
    specs: &[route::ValueMatch],
    name: fn(&str) -> Result<N, &'static str>,
) -> Result<Vec<(N, ValueMatch)>, Fault> {
    let mut values: Vec<(N, ValueMatch)> = Vec::new();
    for (at, spec) in at.each(field, specs) {
        let name = at.key("name").parse(&spec.name, name)?;
        if values.iter().all(|(earlier, _)| *earlier != name) {
            let value = match is_regex(&at, &spec.r#type)? {
                true => ValueMatch::Regex(at.key("value").parse(&spec.value, regex)?),
                false => ValueMatch::Exact(at.key("value").parse(&spec.value, Text::new)?),
            };
            values.push((name, value));
        }
    }
    Ok(values)
}

fn is_regex(at: &Field, r#type: &MatchType) -> Result<bool, Fault> {
    match r#type {
        MatchType::Unknown(other) => {
            Err(at.key("type").refuse(other, "must be Exact or RegularExpression"))
        }
        known => Ok(*known == MatchType::RegularExpression),
    }
}

fn grpc(at: &Field, spec: &Match) -> Result<Vec<(MatchRank, Matcher)>, Fault> {
    let foreign = [("path", spec.path.is_some()), ("queryParams", !spec.query_params.is_empty())];
    at.forbid(&foreign, "is not a field of GRPCRoute")?;
    let (path, service, method) = match &spec.method {
        Some(MethodMatch::Grpc(method)) => grpc_path(&at.key("method"), method)?,
        Some(_) => return Err(at.key("method").unsupported("must be {type, service, method}")),
        None => (PathMatch::Prefix(Path::root()), 0, 0),
    };
    let headers = values(at, "headers", &spec.headers, HeaderName::new)?;
    let count = headers.len();
    let rank = |class: Class| MatchRank::new([class as usize, service, method, count, 0]);
    let matcher = Matcher { path, method: None, headers, query: Vec::new() };
    if spec.method.is_some() {
        return Ok(vec![(rank(Class::GrpcMethod), matcher)]);
    }
    let mut calls = matcher.clone();
    calls.headers.push(GRPC_CONTENT_TYPE.clone());
    Ok(vec![(rank(Class::GrpcCall), calls), (rank(Class::GrpcFallback), matcher)])
}

/// The path `/service/method`, and the length of each of the two.
fn grpc_path(at: &Field, spec: &GrpcMethod) -> Result<(PathMatch, usize, usize), Fault> {
    let by_regex = is_regex(at, &spec.r#type)?;
    let service = spec.service.as_deref().unwrap_or_default();
    let method = spec.method.as_deref().unwrap_or_default();
    let pattern = |name, text: &str| match text {
        "" => Ok("[^/]+".to_owned()),
        _ if by_regex => at.key(name).parse(text, regex).map(|r| format!("(?:{})", unanchored(&r))),
        _ if text.bytes().all(|b| b.is_ascii_alphanumeric() || b"._".contains(&b)) => {
            Ok(Regex::escape(text))
        }
        _ => Err(at.key(name).refuse(text, "must have only letters, digits, dots and underscores")),
    };
    let pattern = format!("/{}/{}", pattern("service", service)?, pattern("method", method)?);
    let path = match (service, method) {
        ("", "") => return Err(at.unsupported("is empty; set service, method or both")),
        _ if by_regex || service.is_empty() => PathMatch::Regex(at.parse(&pattern, regex)?),
        (_, "") => PathMatch::Prefix(at.parse(&format!("/{service}"), normal_path)?),
        _ => PathMatch::Exact(at.parse(&format!("/{service}/{method}"), normal_path)?),
    };
    Ok((path, service.len(), method.len()))
}

/// An anchor would never match in the middle of the path.
fn unanchored(pattern: &str) -> &str {
    let pattern = pattern.strip_prefix('^').unwrap_or(pattern);
    let unescaped = |rest: &&str| rest.bytes().rev().take_while(|b| *b == b'\\').count() % 2 == 0;
    pattern.strip_suffix('$').filter(unescaped).unwrap_or(pattern)
}
