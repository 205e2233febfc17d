//! Closes what a protected match that cannot be read whole might have caught.
//!
//! What is left of such a match is wider than the match was, so it is never served as it stands:
//! it would take other tenants' paths. Instead, each later rule of its own namespace gets a 500
//! just before it, for the requests that the two share.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::gatewayapi::route::ranking::Ranking;
use crate::ir::{Action, Matcher, PathMatch, RankedRules, Rule, literal_start};

const CLOSED: Action = Action::Respond { status: 500 };
/// Beyond this many of one namespace on a host, they are not compared, and close every later rule.
const MAX_COMPARED: usize = 128;
/// Beyond this many before one rule, it closes whole.
const MAX_CLOSED_PARTS: usize = 8;

/// The rules that a host serves, with the closed parts among them.
pub fn resolve(Ranking { served, yielding, .. }: &Ranking) -> RankedRules {
    let mut rules = served.clone();
    let Some((first, _)) = yielding.get_min() else { return rules };
    let (mut yielding, mut earlier) = (yielding.iter().peekable(), BTreeMap::<_, Vec<_>>::new());
    for (place, rule) in served.range(first.clone()..) {
        while let Some((_, cause)) = yielding.next_if(|(its_place, _)| *its_place < place) {
            earlier.entry(&cause.origin.route.key.namespace).or_default().push(&**cause);
        }
        let causes = earlier.get(&rule.origin.route.key.namespace);
        if let Some(causes) = causes.filter(|_| rule.action != CLOSED) {
            let parts = closed_parts(rule, causes).into_iter().map(Arc::new);
            rules.extend(place.just_before().zip(parts));
        }
    }
    rules
}

fn closed_parts(rule: &Rule, yielding: &[&Rule]) -> Vec<Rule> {
    let closed = |cause: &Rule, matcher| Rule {
        origin: cause.origin.clone(),
        matcher,
        filters: Arc::default(),
        action: CLOSED,
    };
    if yielding.len() > MAX_COMPARED {
        return vec![closed(yielding[0], rule.matcher.clone())];
    }
    let mut parts: Vec<Rule> = Vec::new();
    for cause in yielding.iter().filter(|cause| !has_same_protection(rule, cause)) {
        let Some(shared) = shared(&cause.matcher, &rule.matcher) else { continue };
        if parts.iter().all(|part| part.matcher != shared) {
            parts.push(closed(cause, shared));
        }
    }
    // Each part repeats the rule's conditions, which may be large.
    let Matcher { path, headers, query, .. } = &rule.matcher;
    let is_small = headers.is_empty() && query.is_empty() && !matches!(path, PathMatch::Regex(_));
    if parts.len() > if is_small { MAX_CLOSED_PARTS } else { 1 } {
        return vec![closed(&parts[0], rule.matcher.clone())];
    }
    parts
}

/// A request that falls to such a rule skips no check.
fn has_same_protection(rule: &Rule, cause: &Rule) -> bool {
    cause.filters != Arc::default() && rule.filters.protection == cause.filters.protection
}

/// At least the requests that both match, and none that `rule` does not.
fn shared(yielding: &Matcher, rule: &Matcher) -> Option<Matcher> {
    if yielding.method.is_some() && rule.method.is_some() && yielding.method != rule.method {
        return None;
    }
    let path = shared_path(&yielding.path, &rule.path)?.clone();
    let mut shared = Matcher { path, ..rule.clone() };
    shared.method = shared.method.or_else(|| yielding.method.clone());
    shared.headers.extend(yielding.headers.iter().filter(|it| !rule.headers.contains(it)).cloned());
    Some(shared)
}

/// A regex in `yielding` is always literal text followed by `.*`.
fn shared_path<'a>(yielding: &'a PathMatch, rule: &'a PathMatch) -> Option<&'a PathMatch> {
    let (ours, theirs) = (start(yielding), start(rule));
    match (yielding, rule) {
        (_, PathMatch::Regex(_)) => {
            (ours.starts_with(theirs) || theirs.starts_with(ours)).then_some(rule)
        }
        (PathMatch::Regex(_), _) if theirs.starts_with(ours) => Some(rule),
        (PathMatch::Prefix(_), _) if is_under(theirs, ours) => Some(rule),
        (_, PathMatch::Prefix(_)) if is_under(ours, theirs) => Some(yielding),
        _ => (yielding == rule).then_some(rule),
    }
}

fn is_under(path: &str, prefix: &str) -> bool {
    let rest = path.strip_prefix(prefix.trim_end_matches('/'));
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

pub fn start(path: &PathMatch) -> &str {
    match path {
        PathMatch::Exact(path) | PathMatch::Prefix(path) => path,
        PathMatch::Regex(pattern) => literal_start(pattern),
    }
}
