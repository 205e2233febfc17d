//! The filters of a rule, and of one of its backends.

use super::redirect::{self, Redirect};
use crate::api::Kind;
use crate::api::filter::{self, Filter, FilterType};
use crate::api::reference::LocalRef;
use crate::gatewayapi::policy::clusters::Resolver;
use crate::gatewayapi::policy::external_auth;
use crate::gatewayapi::policy::traffic::cors;
use crate::gatewayapi::policy::traffic::headers;
use crate::gatewayapi::report::effect::Effect;
use crate::gatewayapi::report::fault::Fault;
use crate::gatewayapi::report::field::Field;
use crate::gatewayapi::resolve::backend::Traffic;
use crate::gatewayapi::resolve::direct_response::{Response, Responses};
use crate::gatewayapi::resolve::reference::{Reference, not_found};
use crate::ir::{self, Hostname};

pub const INCOMPATIBLE: &str = "IncompatibleFilters";

#[derive(Default)]
pub struct Filters {
    pub common: ir::Filters,
    pub redirect: Option<Redirect>,
    /// Those of a rule's backends, with the index of each.
    pub backend_redirects: Vec<(usize, Redirect)>,
    pub host_rewrite: Option<Hostname>,
    pub path_rewrite: Option<ir::PathRewrite>,
    pub mirrors: Vec<ir::Mirror>,
    pub response: Option<Response>,
    /// Whether a filter that must not be skipped names something unusable.
    pub unresolved: bool,
}

/// Those of the rule or the backend at `at`. `by_prefix` is whether every match of the rule is a
/// path prefix.
pub fn compile(
    resolver: &mut Resolver,
    at: &Field,
    specs: &[Filter],
    by_prefix: bool,
) -> Result<Filters, Fault> {
    let mut filters = Filters::default();
    for (index, (at, spec)) in at.each("filters", specs).enumerate() {
        check_company(&at, resolver.from.kind, spec, &specs[..index])?;
        filters.add(resolver, &at, spec, by_prefix)?;
    }
    if filters.response.is_some() && filters.redirect.is_some() {
        let problem = "a DirectResponse cannot be combined with a redirect; remove one";
        return Err(at.key("filters").fault(INCOMPATIBLE, problem));
    }
    Ok(filters)
}

/// Checks a filter against the route's kind and the filters before it.
fn check_company(at: &Field, kind: Kind, spec: &Filter, earlier: &[Filter]) -> Result<(), Fault> {
    use FilterType::*;
    let own = &spec.r#type;
    if kind == Kind::GRPCRoute && matches!(own, RequestRedirect | UrlRewrite | Cors | ExternalAuth)
    {
        return Err(at.key("type").unsupported("is not a filter of GRPCRoute; use an HTTPRoute"));
    }
    // Settings under the wrong type would otherwise be skipped in silence.
    let strays = [
        ("requestHeaderModifier", RequestHeaderModifier, spec.request_header_modifier.is_some()),
        ("responseHeaderModifier", ResponseHeaderModifier, spec.response_header_modifier.is_some()),
        ("requestMirror", RequestMirror, spec.request_mirror.is_some()),
        ("requestRedirect", RequestRedirect, spec.request_redirect.is_some()),
        ("urlRewrite", UrlRewrite, spec.url_rewrite.is_some()),
        ("cors", Cors, spec.cors.is_some()),
        ("externalAuth", ExternalAuth, spec.external_auth.is_some()),
        ("extensionRef", ExtensionRef, spec.extension_ref.is_some()),
    ];
    if !matches!(own, Unknown(_)) {
        let strays = strays.map(|(name, of, is_set)| (name, is_set && of != *own));
        at.forbid(&strays, "does not go with this filter's type")?;
    }
    for other in earlier.iter().map(|filter| &filter.r#type) {
        let problem = match (own, other) {
            (RequestRedirect, UrlRewrite | RequestMirror)
            | (UrlRewrite | RequestMirror, RequestRedirect) => {
                "RequestRedirect cannot be combined with URLRewrite or RequestMirror; remove one"
            }
            (RequestMirror | ExternalAuth | ExtensionRef, _) => continue,
            _ if own == other => "may appear only once; merge the two filters",
            _ => continue,
        };
        return Err(at.key("type").fault(INCOMPATIBLE, problem));
    }
    Ok(())
}

impl Filters {
    /// Takes out the answer of a DirectResponse, whose headers join the others.
    pub fn take_response(&mut self) -> Option<ir::Action> {
        let response = self.response.take()?;
        // The filter that is written later wins.
        let literal = |(name, text)| (name, ir::HeaderValue::Literal(text));
        self.common.response_headers.set.splice(..0, response.headers.into_iter().map(literal));
        Some(response.action)
    }

    fn add(
        &mut self,
        resolver: &mut Resolver,
        at: &Field,
        spec: &Filter,
        by_prefix: bool,
    ) -> Result<(), Fault> {
        match &spec.r#type {
            FilterType::RequestHeaderModifier => {
                let at = at.key("requestHeaderModifier");
                self.common.request_headers =
                    headers::compile(&at, at.required(&spec.request_header_modifier)?)?;
            }
            FilterType::ResponseHeaderModifier => {
                let at = at.key("responseHeaderModifier");
                self.common.response_headers =
                    headers::compile(&at, at.required(&spec.response_header_modifier)?)?;
            }
            FilterType::RequestMirror => {
                let at = at.key("requestMirror");
                self.mirrors.extend(mirror(resolver, &at, at.required(&spec.request_mirror)?)?);
            }
            FilterType::RequestRedirect => {
                let at = at.key("requestRedirect");
                let spec = at.required(&spec.request_redirect)?;
                self.redirect = Some(Redirect::compile(&at, spec, by_prefix)?);
            }
            FilterType::UrlRewrite => {
                let at = at.key("urlRewrite");
                let filter::UrlRewrite { hostname, path } = &**at.required(&spec.url_rewrite)?;
                self.host_rewrite = at.key("hostname").parse_optional(hostname, Hostname::exact)?;
                self.path_rewrite = redirect::path(&at, path, by_prefix)?;
            }
            FilterType::Cors => {
                let at = at.key("cors");
                self.common.cors = Some(cors::compile(&at, at.required(&spec.cors)?)?);
            }
            FilterType::ExternalAuth => {
                let at = at.key("externalAuth");
                let auth =
                    external_auth::compile(resolver, &at, at.required(&spec.external_auth)?)?;
                self.unresolved |= auth.is_none();
                self.common.external_auth.extend(auth);
            }
            FilterType::ExtensionRef => {
                let at = at.key("extensionRef");
                match direct_response(resolver, &at, at.required(&spec.extension_ref)?) {
                    Ok(_) if self.response.is_some() => {
                        return Err(at.fault(INCOMPATIBLE, "is a second DirectResponse; keep one"));
                    }
                    Ok(response) => self.response = Some(response),
                    Err(fault) => {
                        resolver.unresolved.push(fault);
                        self.unresolved = true;
                    }
                }
            }
            FilterType::Unknown(other) => {
                return Err(at.key("type").refuse(other, "is not a known filter; correct it"));
            }
        }
        Ok(())
    }
}

fn direct_response(resolver: &mut Resolver, at: &Field, to: &LocalRef) -> Result<Response, Fault> {
    let (cx, kinds) = (resolver.cx, [Kind::DirectResponse]);
    let id = Reference::from(to).permitted(cx, resolver.from, at, &kinds, "InvalidKind")?;
    cx.object(&id).ok_or_else(|| at.fault("InvalidExtensionRef", not_found(&id)))?;
    resolver.needs.policies.push((id.clone(), Effect::Applied(Vec::new())));
    let problem = || format!("{id} is not accepted; its conditions say why");
    cx.get::<Responses>(&id).cloned().ok_or_else(|| at.fault("InvalidExtensionRef", problem()))
}

/// A mirror whose backend is unusable is left out, and the request goes on.
fn mirror(
    resolver: &mut Resolver,
    at: &Field,
    spec: &filter::Mirror,
) -> Result<Option<ir::Mirror>, Fault> {
    let (numerator, denominator): (u64, u64) = match (spec.percent, &spec.fraction) {
        (None, None) => (1, 1),
        (Some(percent), None) => (at.key("percent").number(percent, 0..=100)?, 100),
        (None, Some(filter::Fraction { numerator, denominator })) => {
            let whole = at.key("fraction.denominator").number(*denominator, 1..=i32::MAX.into())?;
            (at.key("fraction.numerator").number(*numerator, 0..=(*denominator).into())?, whole)
        }
        (Some(_), Some(_)) => return Err(at.unsupported("set percent or fraction, but not both")),
    };
    let per_million = (numerator * 1_000_000 / denominator) as u32;
    let (to, traffic) = (&spec.backend_ref, Traffic::of(resolver.from.kind));
    let backend = resolver.cluster(&at.key("backendRef"), to.into(), to.port, traffic);
    Ok(backend.map(|backend| ir::Mirror { cluster: backend.cluster, per_million }))
}
