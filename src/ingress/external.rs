//! The services that an Ingress names by URL: the one that authorises its requests, and its mirror.

use serde_json::{Value, json};

use super::backend;
use super::headers::{Change, Content, Headers};
use super::host::Host;
use super::interface::{Level, Made};
use super::names::target;
use super::reader::{Reader, Setting};
use super::snippet::{self, Context};
use super::values::{self, Url};
use crate::api::{Kind, OUR_GROUP};
use crate::ir::{CONTROL_HEADERS, Hostname};

/// A TrafficPolicy's `externalAuth`. `told` are headers for the service, beside nginx's usual ones.
pub fn auth(host: &Host, reader: &Reader, told: &Headers, needs: &mut Vec<Made>) -> Option<Value> {
    let setting = reader.get("auth-url")?;
    if setting.is_global && reader.flag("enable-global-auth") == Some(false) {
        return None;
    }
    // The operator's service is asked in the operator's way, and a tenant's in the tenant's.
    let option = |name| {
        let row = super::table::annotation(name)?;
        if !setting.is_global {
            return reader.written(row);
        }
        if let Some(own) = reader.written(row) {
            own.note(Level::Ignored, "does nothing for the global-auth-url, as in ingress-nginx");
        }
        reader.global(row.key?, row.protects)
    };
    let url = setting.parse(|text| match Url::parse(text)? {
        _ if !Url::is_absolute(text) => Err("must be an http or https URL"),
        url => Ok(url),
    })?;
    let (path, path_prefix) = setting.parse(|_| auth_path(host, url.rest))?;
    let method = option("auth-method").and_then(|it| it.parse(auth_method));
    let copied = option("auth-response-headers").and_then(|it| it.parse(copied_headers));

    let mut headers = told.clone();
    let way_back = option("auth-request-redirect")
        .and_then(|it| it.parse(|text| Content::expand(reader, text)));
    headers.set("x-auth-request-redirect", way_back.unwrap_or(Content::variable("uri")));
    if method.is_some() {
        headers.set("x-original-uri", Content::variable("uri"));
        headers.set("x-scheme", Content::variable("scheme"));
    }
    if let Some(listed) = option("auth-proxy-set-headers") {
        headers.set_listed(listed, |text| Content::expand(reader, text));
    }
    headers.extend(&snippet::read(option("auth-snippet"), Context::Auth, host).request);
    let is_sendable = |(name, change): (&String, &Change)| {
        *change != Change::Remove && !CONTROL_HEADERS.contains(&name.as_str())
    };
    if !headers.fits() || !headers.0.iter().all(is_sendable) {
        setting.refuse("its request would lose a header, or get over 32, or one that frames it");
        return None;
    }

    let mut service = json!({
        "protocol": "HTTP",
        "backendRef": backend_ref(host, setting, &url, "auth", needs)?,
        "host": url.host,
        "path": path,
        "pathPrefix": path_prefix,
        "method": method.unwrap_or("GET"),
        "allowAny2xx": true,
        "requestHeaders": ["*"],
        "setHeaders": headers.to_json()["set"],
        "responseHeaders": copied.and_then(values::non_empty),
        "timeout": "60s",
    });
    let parameter = option("auth-signin-redirect-param").and_then(|it| it.parse(parameter_name));
    let page = option("auth-signin").and_then(|it| it.parse(|text| sign_in(text, parameter)));
    for (field, value) in values::spec(page.unwrap_or_default()) {
        service[field] = value;
    }
    let extension =
        host.shared(reader, Kind::GatewayExtension, "auth", json!({ "externalAuth": service }));
    let reference = json!({ "extensionRef": { "name": extension.id.key.name } });
    needs.push(extension);
    Some(reference)
}

/// The path to ask for, or else what to put before the request's.
fn auth_path(host: &Host, rest: &str) -> Result<(Option<String>, Option<String>), &'static str> {
    let rest = match Hostname::exact(host.name) {
        Ok(name) => rest.replace("${host}", &name).replace("$host", &name),
        Err(_) => rest.to_owned(),
    };
    match rest.strip_suffix("$request_uri") {
        Some("") => Ok((None, None)),
        Some(prefix)
            if !prefix.contains('$')
                && super::pattern::literal(prefix).as_deref() == Ok(prefix) =>
        {
            Ok((None, Some(prefix.to_owned())))
        }
        _ if rest.contains(['$', '#']) || rest.len() > 1000 => {
            Err("has a variable in its path or query; the service is sent X-Original-URL")
        }
        _ => Ok((Some(format!("/{}", rest.trim_start_matches('/'))), None)),
    }
}

fn auth_method(text: &str) -> Result<&str, &'static str> {
    let known = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"].contains(&text);
    known.then_some(text).ok_or("must be GET, HEAD, POST, PUT, PATCH, DELETE or OPTIONS")
}

fn copied_headers(text: &str) -> Result<Vec<&str>, &'static str> {
    let names = values::header_names(text)?;
    match names.iter().any(|name| CONTROL_HEADERS.contains(&&*name.to_ascii_lowercase())) {
        true => Err("has a header that frames or directs a message; remove it"),
        false => Ok(names),
    }
}

fn parameter_name(text: &str) -> Result<&str, &'static str> {
    let is_plain = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._~-".contains(&byte));
    (is_plain && (1..=256).contains(&text.len()))
        .then_some(text)
        .ok_or("must be a parameter's name")
}

/// The parameter that holds the request's URI is taken out, since the proxy adds it.
fn sign_in<'a>(text: &'a str, mut parameter: Option<&'a str>) -> Result<Value, &'static str> {
    let url = Url::parse(text)?;
    let (path, query) = url.rest.split_once('?').unwrap_or((url.rest, ""));
    let (mut kept, mut value) = (Vec::new(), None);
    for pair in query.split('&').filter(|pair| !pair.is_empty()) {
        match pair.split_once('=') {
            Some((name, way_back))
                if way_back.ends_with("request_uri") && way_back.contains('$') =>
            {
                parameter = Some(parameter_name(name)?);
                value =
                    matches!(way_back, "$request_uri" | "$escaped_request_uri").then_some("Path");
            }
            _ => kept.push(pair),
        }
    }
    let query = if kept.is_empty() { String::new() } else { format!("?{}", kept.join("&")) };
    let origin = match (&url.host, url.port) {
        (Some(host), Some(port)) => format!("{}://{host}:{port}", url.scheme.unwrap_or("https")),
        (Some(host), None) => format!("{}://{host}", url.scheme.unwrap_or("https")),
        (None, _) => String::new(),
    };
    match format!("{origin}/{}{query}", path.trim_start_matches('/')) {
        page if page.contains(['$', '#']) => {
            Err("has a variable other than the host and the request's URI")
        }
        page => {
            Ok(json!({ "signInURL": page, "signInParameter": parameter, "signInValue": value }))
        }
    }
}

/// A rule's filter.
pub fn mirror(host: &Host, reader: &Reader, needs: &mut Vec<Made>) -> Option<Value> {
    let setting = reader.get("mirror-target")?;
    let url = setting.parse(|text| match Url::parse(text)? {
        url if url.host.is_some() && url.rest.trim_start_matches('/') == "$request_uri" => Ok(url),
        _ => Err("must be a URL whose whole path is $request_uri"),
    })?;
    let backend = backend_ref(host, setting, &url, "mirror", needs)?;
    setting.differs("the copy has the request's Host, and not the target's");
    Some(json!({ "type": "RequestMirror", "requestMirror": { "backendRef": backend } }))
}

/// A tenant reaches no further than a route of its own could: another namespace's Service needs a
/// grant, and any other host a Backend.
fn backend_ref(
    host: &Host,
    setting: Setting,
    url: &Url,
    purpose: &str,
    needs: &mut Vec<Made>,
) -> Option<Value> {
    let reader = setting.reader;
    let is_tls = url.scheme == Some("https");
    let port = url.port.unwrap_or(if is_tls { 443 } else { 80 });
    let in_namespace = |mut reference: Value, namespace: &str| {
        if namespace != reader.namespace() {
            reference["namespace"] = namespace.into();
            if reader.trusts() {
                let problem =
                    format_args!("its Service needs a ReferenceGrant in namespace {namespace}");
                setting.note(Level::NeedsPerson, problem);
            }
        }
        Some(reference)
    };
    let Some(name) = url.host.as_deref().filter(|name| *name != host.name) else {
        return own_path(host, setting, url)
            .and_then(|(it, namespace)| in_namespace(it, namespace));
    };
    if let [service, namespace, "svc", ..] = Vec::from_iter(name.split('.'))[..]
        && !is_tls
        && (namespace == reader.namespace() || !reader.settings.backends_enabled)
    {
        return in_namespace(json!({ "name": service, "port": port }), namespace);
    }
    if !reader.settings.backends_enabled {
        setting.refuse("its host takes a Backend, and the operator has not set enableBackends");
        return None;
    }
    let spec = json!({ "endpoints": [{ "host": name, "port": port }] });
    let backend = host.shared(reader, Kind::Backend, purpose, spec);
    if is_tls {
        setting.differs("its certificate is verified, against the system's roots");
        let validation = json!({ "hostname": name, "wellKnownCACertificates": "System" });
        let targets = [target(Kind::Backend, &backend.id.key.name, None)];
        let spec = json!({ "targetRefs": targets, "validation": validation });
        needs.push(host.shared(reader, Kind::BackendTLSPolicy, purpose, spec));
    }
    let reference = json!({ "group": OUR_GROUP, "kind": "Backend", "name": backend.id.key.name });
    needs.push(backend);
    Some(reference)
}

/// nginx would come back to itself for a URL on the same host. We ask that path's Service.
fn own_path<'a>(host: &Host<'a>, setting: Setting, url: &Url) -> Option<(Value, &'a str)> {
    let path = url.rest.split(['?', '$']).next().unwrap_or_default();
    let found = host.locate(path).and_then(|location| {
        let holder = &host.members[location.member];
        // Its own application would allow everyone.
        let is_apart = holder.source.key != setting.reader.source.key;
        let is_plain =
            ["rewrite-target", "auth-url"].iter().all(|name| !holder.own.contains_key(name));
        let is_meant = location.path != "/";
        let service = location.backend.filter(|_| is_apart && is_plain && is_meant)?;
        Some((backend::reference(holder, service)?, holder.namespace()))
    });
    // Whether the operator's URL leads anywhere depends on the host.
    if found.is_none() && !setting.reader.is_operator {
        setting.refuse("no other Ingress of this host serves its path as it is; name the Service");
    }
    found
}
