//! Replacing error responses.

use crate::api::policy::traffic as spec;
use crate::gatewayapi::policy::clusters::Resolver;
use crate::gatewayapi::report::fault::Fault;
use crate::gatewayapi::report::field::{Field, some_text};
use crate::gatewayapi::resolve::{backend::Traffic, reference::resource_name};
use crate::ir::{self, ErrorContent, MAX_BODY_BYTES, MutableHeader, Path, Text};

const REDIRECTS: [u16; 5] = [301, 302, 303, 307, 308];

/// A page whose backend is missing costs only its own entry.
pub fn read(
    resolver: &mut Resolver,
    at: &Field,
    specs: &Option<Vec<spec::ErrorResponse>>,
) -> Result<Option<ir::ErrorResponses>, Fault> {
    let list = at.key("errorResponses");
    let listed = list.optional_list(specs, 16)?;
    let bytes: usize = listed.iter().flat_map(|it| &it.body).map(String::len).sum();
    if bytes > MAX_BODY_BYTES as usize {
        return Err(list.unsupported("has over 64 KiB of bodies; serve them as a backend's page"));
    }
    let mut items = Vec::new();
    for (at, spec) in at.each("errorResponses", listed) {
        items.extend(replacement(resolver, &at, spec)?);
    }
    let policy = resource_name(&resolver.from.key).into();
    let replacements = ir::PolicyList { policy, items: items.into() };
    Ok(specs.is_some().then_some(ir::ErrorResponses { replacements, spares_refusals: false }))
}

fn replacement(
    resolver: &mut Resolver,
    at: &Field,
    spec: &spec::ErrorResponse,
) -> Result<Option<ir::Replacement>, Fault> {
    let codes = at.each("codes", at.key("codes").listed(&spec.codes, 200)?);
    let codes = codes.map(|(at, code)| at.number(*code, 400..=599)).collect::<Result<_, _>>()?;
    let status = status(&at.key("statusCode"), spec)?;
    let is_stray = spec.content_type.is_some() && spec.body.is_none();
    at.forbid(&[("contentType", is_stray)], "goes with body")?;
    let content = match (&spec.body, &spec.redirect_url, &spec.page) {
        (Some(text), None, None) if text.contains('\0') => {
            return Err(at.key("body").unsupported("must be text, with no NUL character"));
        }
        (Some(text), None, None) => {
            let content_type = spec.content_type.as_deref().unwrap_or("text/plain; charset=utf-8");
            let content_type = at.key("contentType").parse(content_type, some_text)?;
            Some(ErrorContent::Body { text: text.as_str().into(), content_type })
        }
        (None, Some(url), None) => {
            Some(ErrorContent::Redirect(at.key("redirectURL").parse(url, location)?))
        }
        (None, None, Some(spec)) => page(resolver, &at.key("page"), spec)?,
        _ => return Err(at.unsupported("set exactly one of body, redirectURL and page")),
    };
    Ok(content.map(|content| ir::Replacement { codes, source: spec.source, status, content }))
}

fn status(at: &Field, spec: &spec::ErrorResponse) -> Result<Option<u16>, Fault> {
    let status = spec.status_code.map(|code| at.number(code, 200..=599)).transpose()?;
    match (status, spec.redirect_url.is_some()) {
        (None, true) => Ok(Some(302)),
        (Some(status), true) if !REDIRECTS.contains(&status) => {
            Err(at.unsupported("must be 301, 302, 303, 307 or 308 for a redirect"))
        }
        (Some(204 | 205 | 304), _) => Err(at.unsupported("must be a status that has a body")),
        _ => Ok(status),
    }
}

fn location(text: &str) -> Result<Text, &'static str> {
    let is_url = ["/", "http://", "https://"].iter().any(|start| text.starts_with(start));
    if is_url && text.bytes().all(|byte| byte.is_ascii_graphic()) {
        Text::new(text)
    } else {
        Err(
            "must be an http or https URL or a path, with spaces and non-ASCII text percent-encoded",
        )
    }
}

fn page(
    resolver: &mut Resolver,
    at: &Field,
    spec: &spec::ErrorPage,
) -> Result<Option<ErrorContent>, Fault> {
    let path = at.key("path").parse_optional(&spec.path, Path::new)?.unwrap_or_else(Path::root);
    let mut headers = Vec::new();
    for (at, header) in at.each("headers", at.key("headers").optional_list(&spec.headers, 8)?) {
        let name = at.key("name").parse(&header.name, page_header)?;
        headers.push((name, at.key("value").parse(&header.value, Text::new)?));
    }
    let cluster = resolver.own(at, &spec.backend_ref, Traffic::Http);
    let sets_status = spec.sets_status == Some(true);
    Ok(cluster.map(|cluster| ErrorContent::Page { cluster, path, headers, sets_status }))
}

/// The request shares its connections with the backend's other traffic, so it must stay a plain one.
fn page_header(text: &str) -> Result<MutableHeader, &'static str> {
    let name = MutableHeader::new(text)?;
    let frames = ["connection", "content-length", "transfer-encoding", "upgrade"].contains(&&*name);
    if frames || name.starts_with("x-envoy-") { Err("is the proxy's to set") } else { Ok(name) }
}
