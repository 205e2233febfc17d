//! Session persistence, in the shapes of Gateway API v1.7 and v1.6. Where both are given, the newer
//! counts.

use crate::api::route::{CookieLifetime, SessionPersistence, SessionType};
use crate::gatewayapi::report::fault::Fault;
use crate::gatewayapi::report::field::Field;
use crate::ir::{self, HeaderName, Millis, MutableHeader, Path};

pub fn compile(
    at: &Field,
    spec: &SessionPersistence,
    default_name: &str,
) -> Result<ir::Session, Fault> {
    let lifetime =
        at.key("absoluteTimeout").parse_optional(&spec.absolute_timeout, Millis::parse)?;
    let older_name = spec.session_name.as_deref().filter(|name| !name.is_empty());
    let older_name = ("sessionName", older_name.unwrap_or(default_name));
    match &spec.r#type {
        SessionType::Cookie => {
            at.forbid(&[("header", spec.header.is_some())], "goes only with type Header")?;
            let name = spec.cookie.as_ref().and_then(|cookie| cookie.name.as_deref());
            let (field, name) = name.map_or(older_name, |name| ("cookie.name", name));
            let path = spec.cookie.as_ref().and_then(|cookie| cookie.path.clone());
            let path = path.filter(|path| !matches!(&**path, "" | "/"));
            let permanent = is_permanent(at, spec)?;
            if permanent {
                at.key("absoluteTimeout").required(&lifetime)?;
            }
            Ok(ir::Session::Cookie {
                name: at.key(field).parse(name, HeaderName::keeping_case)?,
                path: at.key("cookie.path").parse_optional(&path, cookie_path)?,
                lifetime,
                permanent,
            })
        }
        SessionType::Header => {
            let fields = [
                ("absoluteTimeout", lifetime.is_some()),
                ("cookie", spec.cookie.is_some()),
                ("cookieConfig", spec.cookie_config.is_some()),
            ];
            at.forbid(&fields, "is supported only with type Cookie")?;
            let (field, name) =
                spec.header.as_ref().map_or(older_name, |header| ("header.name", &header.name));
            Ok(ir::Session::Header { name: at.key(field).parse(name, MutableHeader::new)? })
        }
        SessionType::Unknown(other) => {
            Err(at.key("type").refuse(other, "must be Cookie or Header"))
        }
    }
}

fn is_permanent(at: &Field, spec: &SessionPersistence) -> Result<bool, Fault> {
    let (field, lifetime) = match (&spec.cookie, &spec.cookie_config) {
        (Some(cookie), _) => ("cookie.lifetimeType", &cookie.lifetime_type),
        (None, Some(cookie)) => ("cookieConfig.lifetimeType", &cookie.lifetime_type),
        (None, None) => return Ok(false),
    };
    match lifetime {
        CookieLifetime::Session => Ok(false),
        CookieLifetime::Permanent => Ok(true),
        CookieLifetime::Unknown(other) => {
            Err(at.key(field).refuse(other, "must be Session or Permanent"))
        }
    }
}

fn cookie_path(text: &str) -> Result<Path, &'static str> {
    if text.contains(';') {
        return Err("must not contain ;, which would end the cookie's path");
    }
    Path::new(text)
}
