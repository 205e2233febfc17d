//! Envoy's Composite filter: a request's headers choose which one filter runs.
//!
//! Composite can also run a list of filters, but it skips the rest of the list after one that
//! waits, as for an authorisation service. So each of ours runs exactly one.

use envoy_types::pb::xds::{core::v3 as xds_core, r#type::matcher::v3 as xds};
use extensions::common::matching::v3::ExtensionWithMatcher;
use extensions::filters::http::composite::v3 as composite;
use xds::matcher::matcher_list::{FieldMatcher, Predicate, predicate};
use xds::matcher::{MatcherList, MatcherTree, MatcherType, matcher_tree, on_match};
use xds::string_matcher::MatchPattern;

pub use xds::{Matcher, matcher::OnMatch};

use crate::xds::encode::proto::{self, Any, core, extensions, matcher, pack_any};

/// A request header that starts with a prefix. With an empty prefix, it has any value.
#[derive(Clone)]
pub struct HeaderStart(pub String, pub &'static str);

/// A request header whose whole value matches a regex.
pub struct HeaderLike(pub String, pub String);

pub fn filter(matcher: Matcher) -> ExtensionWithMatcher {
    ExtensionWithMatcher {
        extension_config: Some(proto::extension("composite", composite::Composite::default())),
        xds_matcher: Some(matcher),
        ..Default::default()
    }
}

pub fn run(filter: Any) -> OnMatch {
    let filter = core::TypedExtensionConfig { name: "filter".into(), typed_config: Some(filter) };
    execute(composite::ExecuteFilterAction { typed_config: Some(filter), ..Default::default() })
}

/// Runs the filter that ECDS delivers under this name.
pub fn run_discovered(name: &str, source: core::ExtensionConfigSource) -> OnMatch {
    let config = composite::DynamicConfig { name: name.to_owned(), config_discovery: Some(source) };
    execute(composite::ExecuteFilterAction { dynamic_config: Some(config), ..Default::default() })
}

fn execute(action: composite::ExecuteFilterAction) -> OnMatch {
    let action = on_match::OnMatch::Action(extension("run", pack_any(action)));
    OnMatch { on_match: Some(action), ..Default::default() }
}

pub fn nested(matcher: Matcher) -> OnMatch {
    OnMatch { on_match: Some(on_match::OnMatch::Matcher(Box::new(matcher))), ..Default::default() }
}

/// Looks a header's value up in a map.
pub fn by_value(
    header: &str,
    cases: impl IntoIterator<Item = (String, OnMatch)>,
    otherwise: Option<OnMatch>,
) -> Matcher {
    let map = matcher_tree::MatchMap { map: cases.into_iter().collect() };
    // Envoy refuses an empty map.
    let tree = (!map.map.is_empty()).then(|| MatcherTree {
        input: Some(input(header)),
        tree_type: Some(matcher_tree::TreeType::ExactMatchMap(map)),
    });
    Matcher {
        matcher_type: tree.map(MatcherType::MatcherTree),
        on_no_match: otherwise.map(Box::new),
    }
}

/// Takes the first case whose header the request has.
pub fn by_first_header(
    cases: impl IntoIterator<Item = (HeaderStart, OnMatch)>,
    otherwise: Option<OnMatch>,
) -> Matcher {
    let case = |(HeaderStart(header, prefix), action): (HeaderStart, OnMatch)| {
        let pattern = match prefix {
            "" => regex(".+"),
            _ => MatchPattern::Prefix(prefix.to_owned()),
        };
        (test(&header, pattern), action)
    };
    by_first(cases.into_iter().map(case), otherwise)
}

/// Holds if the request has any of these headers, of which there is at least one.
pub fn any_of(headers: &[HeaderLike]) -> Predicate {
    let tests = headers.iter().map(|HeaderLike(header, pattern)| test(header, regex(pattern)));
    match <[_; 1]>::try_from(Vec::from_iter(tests)) {
        Ok([only]) => only,
        Err(predicate) => {
            let either = predicate::MatchType::OrMatcher(predicate::PredicateList { predicate });
            Predicate { match_type: Some(either) }
        }
    }
}

fn regex(pattern: &str) -> MatchPattern {
    MatchPattern::SafeRegex(xds::RegexMatcher {
        regex: pattern.to_owned(),
        engine_type: Some(xds::regex_matcher::EngineType::GoogleRe2(Default::default())),
    })
}

fn test(header: &str, pattern: MatchPattern) -> Predicate {
    let value = xds::StringMatcher { match_pattern: Some(pattern), ignore_case: false };
    let test = predicate::MatchType::SinglePredicate(predicate::SinglePredicate {
        input: Some(input(header)),
        matcher: Some(predicate::single_predicate::Matcher::ValueMatch(value)),
    });
    Predicate { match_type: Some(test) }
}

/// Acts only if the request has any of these headers.
pub fn when(headers: &[HeaderLike], action: OnMatch) -> OnMatch {
    nested(by_first([(any_of(headers), action)], None))
}

/// Takes the first case that holds.
pub fn by_first(
    cases: impl IntoIterator<Item = (Predicate, OnMatch)>,
    otherwise: Option<OnMatch>,
) -> Matcher {
    let case = |(test, action)| FieldMatcher { predicate: Some(test), on_match: Some(action) };
    let list = MatcherList { matchers: cases.into_iter().map(case).collect() };
    Matcher {
        matcher_type: Some(MatcherType::MatcherList(list)),
        on_no_match: otherwise.map(Box::new),
    }
}

fn input(header: &str) -> xds_core::TypedExtensionConfig {
    let header_name = proto::header_name(header).to_owned();
    extension("header", pack_any(matcher::HttpRequestHeaderMatchInput { header_name }))
}

pub fn extension(name: &str, config: Any) -> xds_core::TypedExtensionConfig {
    xds_core::TypedExtensionConfig { name: name.to_owned(), typed_config: Some(config) }
}

/// Ends the search with no filter to run.
pub fn skip() -> OnMatch {
    let skip = pack_any(extensions::filters::common::matcher::action::v3::SkipFilter {});
    let action = on_match::OnMatch::Action(extension("skip", skip));
    OnMatch { on_match: Some(action), ..Default::default() }
}
