//! The routes that refuse path parameters where they would hide a protected path.

use route::route_match::PathSpecifier;

use super::proto::{self, route};
use crate::ir::{GuardedPath, ParameterGuard};

pub fn route(guard: &ParameterGuard) -> route::Route {
    let mut matcher = guard.conditions.map(super::route::matcher).unwrap_or_default();
    matcher.path_specifier = Some(match &guard.path {
        GuardedPath::StartsWith(start) => PathSpecifier::Prefix(start.clone()),
        GuardedPath::Matches(regex) => {
            // Envoy tests headers before the path, so only a path with `;` costs a regex.
            let semicolon = proto::matcher::string_matcher::MatchPattern::Contains(";".to_owned());
            matcher
                .headers
                .insert(0, proto::header_matcher(":path", proto::string_matcher(semicolon)));
            PathSpecifier::SafeRegex(proto::regex(regex))
        }
    });
    route::Route {
        name: "path-parameters".to_owned(),
        r#match: Some(matcher),
        action: Some(super::route::respond(400)),
        ..Default::default()
    }
}
