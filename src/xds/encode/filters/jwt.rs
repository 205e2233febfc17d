//! JSON Web Tokens. The keys come with the config, so a proxy never calls an issuer for them.

use extensions::filters::http::jwt_authn::v3 as jwt;
use jwt::jwt_requirement::RequiresType;

use crate::ir::{Issuer, Tokens};
use crate::xds::encode::proto::{self, extensions, route};

/// Where a verified token's claims are, in the request's metadata.
pub const CLAIMS: (&str, &str) = ("envoy.filters.http.jwt_authn", "claims");

/// Takes the token from `authorization`, and leaves it there for the backend.
pub fn bearer(tokens: &Tokens) -> jwt::JwtAuthentication {
    filter(tokens, "authorization", "Bearer ", true)
}

/// Takes the token from a header of ours, and removes it.
pub fn internal(tokens: &Tokens, header: &str) -> jwt::JwtAuthentication {
    filter(tokens, header, "", false)
}

fn filter(tokens: &Tokens, header: &str, prefix: &str, forward: bool) -> jwt::JwtAuthentication {
    let to_header = |(claim, header): &(_, _)| jwt::JwtClaimToHeader {
        claim_name: ToString::to_string(claim),
        header_name: ToString::to_string(header),
        ..Default::default()
    };
    let provider = |issuer: &Issuer| jwt::JwtProvider {
        issuer: issuer.name.to_string(),
        audiences: issuer.audiences.iter().map(ToString::to_string).collect(),
        jwks_source_specifier: proto::inline(&issuer.keys)
            .map(jwt::jwt_provider::JwksSourceSpecifier::LocalJwks),
        from_headers: vec![jwt::JwtHeader { name: header.into(), value_prefix: prefix.into() }],
        forward,
        payload_in_metadata: CLAIMS.1.to_owned(),
        normalize_payload_in_metadata: Some(jwt::jwt_provider::NormalizePayload {
            space_delimited_claims: vec!["scope".to_owned()],
        }),
        claim_to_headers: tokens.claims_to_headers.iter().map(to_header).collect(),
        ..Default::default()
    };
    let names = || (0..tokens.issuers.len()).map(|index| index.to_string());
    let requiring = |requires| jwt::JwtRequirement { requires_type: Some(requires) };
    let requirements: Vec<_> = names().map(RequiresType::ProviderName).map(requiring).collect();
    let requirement = match &requirements[..] {
        [only] => only.clone(),
        _ => requiring(RequiresType::RequiresAny(jwt::JwtRequirementOrList { requirements })),
    };
    let everything = route::route_match::PathSpecifier::Prefix(String::new());
    jwt::JwtAuthentication {
        providers: names().zip(tokens.issuers.iter().map(provider)).collect(),
        rules: vec![jwt::RequirementRule {
            r#match: Some(route::RouteMatch {
                path_specifier: Some(everything),
                ..Default::default()
            }),
            requirement_type: Some(jwt::requirement_rule::RequirementType::Requires(requirement)),
        }],
        ..Default::default()
    }
}
