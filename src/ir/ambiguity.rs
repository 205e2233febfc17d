//! Requests that a backend may read otherwise than the proxy does.
//!
//! Java servers drop `;...` from each segment of a path. To them `/admin;x` is `/admin`, though no
//! rule for `/admin` matches it. Where a less protected rule would, a host refuses such paths. It does
//! the same for `/admin%2Fx` and `//admin`, where a less protected rule would keep those, and for
//! `/caf%c3%a9` beside a rule for `/caf%C3%A9`.

mod index;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

pub use self::index::GuardIndex;
use super::normal::{any_spelling, is_unreserved};
use super::slashes::lenient_spellings;
use super::{Action, BackendFilters, Matcher, PathMatch, Regex, Rule, VirtualHost, content_hash};

/// A name or an IP address, and perhaps a port. One trailing dot has been removed by then.
pub const WELL_FORMED_HOST: &str = r"(?:[\w-]+(?:\.[\w-]+)*|\[[0-9A-Fa-f:.]+\])?(?::[0-9]{0,5})?";

/// Java servers read it as `/..`, which leaves any prefix.
pub const DOT_DOT_WITH_PARAMETERS: &str = "/..;";

/// A host with more has one guard for every odd slash, as each costs a regex.
const MAX_SLASH_GUARDS: usize = 64;

/// Paths that a host answers with 400, unless the listener first redirects them for their slashes.
pub struct PathGuard<'a> {
    /// It is tried after this many of the host's rules.
    pub position: usize,
    pub path: GuardedPath,
    /// The protected rule's match, whose conditions other than the path must hold too.
    pub conditions: Option<&'a Matcher>,
}

#[derive(Hash)]
pub enum GuardedPath {
    /// By characters, not by segments.
    StartsWith(String),
    /// It matches only paths with `;`.
    Matches(Regex),
    /// Those that it matches, if they have `%2F`, `%5C` or `//`.
    WithOddSlash(Regex),
    /// A rule's path, however its characters are escaped.
    AnySpelling(Regex),
}

impl VirtualHost {
    pub fn path_guards(&self) -> Vec<PathGuard<'_>> {
        path_guards(&self.rules)
    }
}

/// By position. There are none unless differently protected rules meet here.
pub fn path_guards(rules: &[Arc<Rule>]) -> Vec<PathGuard<'_>> {
    let is_alike = |pair: &[Arc<Rule>]| {
        refuses(&pair[0]) == refuses(&pair[1]) && checks(&pair[0]).eq(checks(&pair[1]))
    };
    if rules.windows(2).all(is_alike) {
        return Vec::new();
    }
    let mut guards = parameter_guards(rules);
    guards.extend(slash_guards(rules));
    guards.sort_by_key(|guard| guard.position);
    guards
}

fn parameter_guards(rules: &[Arc<Rule>]) -> Vec<PathGuard<'_>> {
    let takers = Takers::of(rules, |_| true);
    let (mut first, mut depth, mut guards) = (rules.len(), Some(0), Vec::new());
    for (index, rule) in rules.iter().enumerate() {
        let Some(taker) = takers.first_weaker_than(rule) else { continue };
        first = first.min(taker);
        let position = position(index, rule, taker);
        depth = depth.zip(segments(&rule.matcher.path)).map(|(most, own)| most.max(own));
        let path = in_last_segment(&rule.matcher.path);
        let conditions = Some(&rule.matcher);
        guards.extend(path.map(|path| PathGuard { position, path, conditions }));
        // This one matches the rule's own spelling too, so it comes after the rule.
        let position = taker.max(index + 1);
        let path = other_spellings(&rule.matcher.path).map(GuardedPath::AnySpelling);
        guards.extend(path.map(|path| PathGuard { position, path, conditions }));
    }
    if !guards.is_empty() {
        let guard = |path| PathGuard { position: first, path, conditions: None };
        guards.extend(before_last_segment(depth).map(guard));
    }
    guards
}

fn slash_guards(rules: &[Arc<Rule>]) -> Vec<PathGuard<'_>> {
    let keeps = |rule: &Rule| rule.filters.kept_slashes.iter().any(|kept| !kept.is_empty());
    let takers = Takers::of(rules, keeps);
    let exposed = rules.iter().enumerate().filter_map(|(index, rule)| {
        Some((position(index, rule, takers.first_weaker_than(rule)?), &rule.matcher))
    });
    let exposed = Vec::from_iter(exposed);
    let guard = |position, conditions: Option<_>| {
        let spellings = conditions.and_then(|it: &Matcher| lenient_spellings(&it.path));
        let path = GuardedPath::WithOddSlash(spellings.or_else(|| Regex::new(".*").ok())?);
        Some(PathGuard { position, path, conditions })
    };
    if exposed.len() > MAX_SLASH_GUARDS {
        let first = exposed.iter().map(|(position, _)| *position).min();
        return Vec::from_iter(first.and_then(|position| guard(position, None)));
    }
    exposed.into_iter().filter_map(|(position, rule)| guard(position, Some(rule))).collect()
}

/// Where the guard of the rule at `index` goes, if a less protected one at `taker` might stand in.
fn position(index: usize, rule: &Rule, taker: usize) -> usize {
    match rule.matcher.path {
        // A pattern may match such a path itself, and then its own rule must get it.
        PathMatch::Regex(_) => index + 1,
        _ => taker,
    }
}

/// The rules that might forward an ambiguous path, by the prefix that they match.
struct Takers<'a>(HashMap<&'a str, Taker>);

struct Taker {
    first: usize,
    /// Those that all the rules have.
    checks: BTreeSet<u64>,
}

impl<'a> Takers<'a> {
    fn of(rules: &'a [Arc<Rule>], forwards_it: impl Fn(&Rule) -> bool) -> Self {
        let mut takers = HashMap::<_, Taker>::new();
        for (first, rule) in rules.iter().enumerate() {
            let Some(prefix) = taken_prefix(rule).filter(|_| forwards_it(rule)) else { continue };
            let own = BTreeSet::from_iter(checks(rule));
            let taker =
                takers.entry(prefix).or_insert_with(|| Taker { first, checks: own.clone() });
            taker.checks.retain(|check| own.contains(check));
        }
        Self(takers)
    }

    fn first_weaker_than(&self, rule: &Rule) -> Option<usize> {
        if !is_protected(rule) {
            return None;
        }
        let weaker = |taker: &Taker| {
            let lacks_a_check = checks(rule).any(|check| !taker.checks.contains(&check));
            (refuses(rule) || lacks_a_check).then_some(taker.first)
        };
        match parents(&rule.matcher.path) {
            Some(parents) => parents.filter_map(|parent| weaker(self.0.get(parent)?)).min(),
            None => self.0.values().filter_map(weaker).min(),
        }
    }
}

/// The prefix under which a rule might forward an ambiguous path.
fn taken_prefix(rule: &Rule) -> Option<&str> {
    match &rule.matcher.path {
        _ if !matches!(rule.action, Action::Forward(_)) => None,
        PathMatch::Exact(path) | PathMatch::Prefix(path) if path.contains(';') => Some(""),
        PathMatch::Regex(_) => Some(""),
        PathMatch::Prefix(path) => Some(path.trim_end_matches('/')),
        PathMatch::Exact(_) => None,
    }
}

/// The shorter prefixes of the paths that it matches, if those are known.
fn parents(path: &PathMatch) -> Option<impl Iterator<Item = &str>> {
    let path: &str = match path {
        PathMatch::Regex(_) => return None,
        PathMatch::Prefix(path) => path.trim_end_matches('/'),
        PathMatch::Exact(path) => path,
    };
    Some(path.match_indices('/').map(move |(slash, _)| &path[..slash]))
}

fn is_protected(rule: &Rule) -> bool {
    refuses(rule) || checks(rule).next().is_some()
}

/// A rule that is closed, or that blocks a path with a fixed error.
fn refuses(rule: &Rule) -> bool {
    matches!(
        rule.action,
        Action::Respond { status: 400.. } | Action::RespondWith { status: 400.., .. }
    )
}

/// A hash of each thing that may turn a request away.
fn checks(rule: &Rule) -> impl Iterator<Item = u64> {
    let filters = &rule.filters;
    let limit = filters.shaping.iter().flat_map(|shaping| &shaping.local_rate_limit);
    // Only a rule with the very same backends has the checks that some of them have.
    let of_backends = rule.backend_filters().any(BackendFilters::may_refuse);
    (filters.protection.iter().map(|set| content_hash(&set.name)))
        .chain(filters.external_auth.iter().map(content_hash))
        .chain(limit.map(content_hash))
        .chain(of_backends.then(|| content_hash(&rule.action)))
}

/// How many segments decide a match, if that is known.
fn segments(path: &PathMatch) -> Option<usize> {
    match path {
        PathMatch::Exact(path) | PathMatch::Prefix(path) => Some(path.matches('/').count()),
        PathMatch::Regex(_) => None,
    }
}

/// Such as `/a/b;x` for `/a/b`.
fn in_last_segment(path: &PathMatch) -> Option<GuardedPath> {
    match path {
        PathMatch::Exact(path) => Some(GuardedPath::StartsWith(format!("{path};"))),
        PathMatch::Prefix(path) => {
            Some(GuardedPath::StartsWith(format!("{};", path.trim_end_matches('/'))))
        }
        PathMatch::Regex(regex) => {
            // Nothing can follow a pattern that is anchored at its end.
            let open = regex.strip_suffix('$').unwrap_or(regex);
            let extended = Regex::new(&format!("(?:{open});[^/]*")).ok();
            let is_anchored = open.contains('$') || open.contains(r"\z");
            extended.filter(|_| !is_anchored).or(Regex::new(".*;.*").ok()).map(GuardedPath::Matches)
        }
    }
}

/// `None` if the listener leaves the path only one spelling.
fn other_spellings(path: &PathMatch) -> Option<Regex> {
    let is_plain = |path: &str| path.bytes().all(|byte| byte == b'/' || is_unreserved(byte));
    let pattern = match path {
        PathMatch::Exact(path) | PathMatch::Prefix(path) if is_plain(path) => return None,
        PathMatch::Exact(path) => any_spelling(path) + "(?:;.*)?",
        PathMatch::Prefix(path) => any_spelling(path.trim_end_matches('/')) + "(?:[;/].*)?",
        PathMatch::Regex(regex) if regex.contains('%') => format!("(?i:{})", &**regex),
        PathMatch::Regex(_) => return None,
    };
    Regex::new(&pattern).or_else(|_| Regex::new(".*%.*")).ok()
}

/// Such as `/a;x/b` and `/;x/a`. One regex does for all of a host's rules, since session IDs
/// travel in the last segment.
fn before_last_segment(depth: Option<usize>) -> Option<GuardedPath> {
    let repeat = depth.filter(|depth| *depth <= 8).map_or("+".to_owned(), |n| format!("{{1,{n}}}"));
    Regex::new(&format!("(?:/[^/;]*){repeat};[^/]*/.*")).ok().map(GuardedPath::Matches)
}
