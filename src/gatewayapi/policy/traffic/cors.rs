//! CORS, whether a policy or a route's filter asks for it.

use crate::api::filter::Cors;
use crate::api::policy::traffic as spec;
use crate::gatewayapi::report::fault::Fault;
use crate::gatewayapi::report::field::{self, Field};
use crate::ir::{self, HeaderName, Hostname, Port, Regex, Scheme, Text, ValueMatch};

pub fn compile(at: &Field, spec: &Cors) -> Result<ir::Cors, Fault> {
    let method = |text: &str| if text == "*" { Text::new(text) } else { field::method(text) };
    let header = |text: &str| HeaderName::new(text).and_then(|_| Text::new(text));
    let mut expose_headers = at.parse_each("exposeHeaders", &spec.expose_headers, header)?;
    // With credentials a browser takes `*` for a header's name.
    expose_headers.retain(|name| !spec.allow_credentials || &**name != "*");
    Ok(ir::Cors {
        origins: at.parse_each("allowOrigins", &spec.allow_origins, origin)?,
        methods: wildcard_alone(at.parse_each("allowMethods", &spec.allow_methods, method)?),
        headers: wildcard_alone(at.parse_each("allowHeaders", &spec.allow_headers, header)?),
        expose_headers: wildcard_alone(expose_headers),
        max_age_seconds: at.key("maxAge").number(spec.max_age, 1..=i32::MAX.into())?,
        credentials: spec.allow_credentials,
    })
}

fn wildcard_alone(names: Vec<Text>) -> Vec<Text> {
    names.iter().find(|name| &***name == "*").map(|any| vec![any.clone()]).unwrap_or(names)
}

/// Matches an origin as a browser writes it: in lower case, and with no default port.
fn origin(text: &str) -> Result<ValueMatch, String> {
    const PROBLEM: &str = "must be *, or an origin such as https://*.example.com:8443";
    if text == "*" {
        return Ok(ValueMatch::Exact(Text::new(text)?));
    }
    let text = text.to_ascii_lowercase();
    let (scheme, default_port, authority) = match text.split_once("://") {
        Some((name @ "http", rest)) => (name, Scheme::Http.default_port(), rest),
        Some((name @ "https", rest)) => (name, Scheme::Https.default_port(), rest),
        _ => return Err(PROBLEM.into()),
    };
    let (host, port) = match authority.split_once(':') {
        Some((host, port)) => (host, port.parse::<Port>().map_err(|_| PROBLEM)?),
        None => (authority, default_port),
    };
    if host != "*" {
        Hostname::new(host).map_err(|_| PROBLEM)?;
    }
    let port = if port == default_port { String::new() } else { format!(":{port}") };
    Ok(match host.strip_prefix('*').map(Regex::escape) {
        Some(suffix) => {
            ValueMatch::Regex(Regex::new(&format!("{scheme}://[-a-z0-9_.]+{suffix}{port}"))?)
        }
        None => ValueMatch::Exact(Text::new(&format!("{scheme}://{host}{port}"))?),
    })
}

pub fn read(at: &Field, spec: &spec::Cors) -> Result<ir::Cors, Fault> {
    let standard = Cors {
        allow_origins: at.key("allowOrigins").listed(&spec.allow_origins, 64)?.to_vec(),
        allow_credentials: spec.allow_credentials.unwrap_or(false),
        allow_methods: spec.allow_methods.clone().unwrap_or_default(),
        allow_headers: spec.allow_headers.clone().unwrap_or_default(),
        expose_headers: spec.expose_headers.clone().unwrap_or_default(),
        max_age: spec.max_age.unwrap_or(5),
    };
    compile(at, &standard)
}
