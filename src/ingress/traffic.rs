//! The fields of an Ingress's TrafficPolicy that shape its requests.

use serde_json::{Value, json};

use super::affinity::{Affinity, cookie_domain, cookie_path};
use super::backend;
use super::headers::{self, Content};
use super::host::Host;
use super::interface::Level;
use super::reader::{Reader, Setting};
use super::values::{self, Spec, Url, non_empty};
use crate::api::policy::traffic::LIMIT_STATUSES;
use crate::ir::{Authority, Hostname};

const IDEMPOTENT: [&str; 6] = ["GET", "HEAD", "PUT", "DELETE", "OPTIONS", "TRACE"];
const METHODS: [&str; 10] =
    ["GET", "HEAD", "POST", "PUT", "DELETE", "CONNECT", "OPTIONS", "TRACE", "PATCH", "*"];
const CORS_METHODS: [&str; 6] = ["GET", "PUT", "POST", "DELETE", "PATCH", "OPTIONS"];
const CORS_HEADERS: [&str; 9] = [
    "DNT",
    "Keep-Alive",
    "User-Agent",
    "X-Requested-With",
    "If-Modified-Since",
    "Cache-Control",
    "Content-Type",
    "Range",
    "Authorization",
];

pub fn read(host: &Host, reader: &Reader) -> Spec {
    let body =
        reader.get("proxy-body-size").and_then(|it| it.parse(values::size)).unwrap_or(1 << 20);
    let timeouts = ["proxy-read-timeout", "proxy-send-timeout"].map(|name| reader.number(name));
    let idle = timeouts[0].unwrap_or(60).max(timeouts[1].unwrap_or(0)).max(1);
    let rate = reader.number("limit-rate").filter(|kilobytes| *kilobytes > 0);
    let is_logged = reader.flag("enable-access-log") != Some(false)
        && reader.key_flag("disable-access-log") != Some(true);
    let vhost =
        reader.get("upstream-vhost").filter(|it| !matches!(it.text, "$host" | "$http_host"));
    values::spec(json!({
        "failureStatusCode": 503,
        "keepInPath": ["EscapedSlashes"],
        "maxRequestBodySize": (body > 0).then(|| values::quantity(body)),
        "maxResponseRate": rate.map(|kilobytes| values::quantity(u64::from(kilobytes) << 10)),
        "timeouts": { "idle": values::duration(idle) },
        "retry": retry(reader),
        "localRateLimit": rate_limit(reader),
        "hostRewrite": vhost.and_then(|it| it.parse(|text| host_rewrite(reader, text))),
        "cors": cors(reader),
        "compression": compression(reader),
        "cookieRewrites": non_empty(cookie_rewrites(host, reader)),
        "locationRewrites": location_rewrite(host, reader).map(|it| [it]),
        "errorResponses": error_response(reader).map(|it| [it]),
        "accessLog": { "enabled": (!is_logged).then_some(false) },
    }))
}

pub fn host_rewrite(reader: &Reader, text: &str) -> Result<String, String> {
    match Content::expand(reader, text)? {
        Content::Literal(host) => Ok(Authority::new(&host.to_ascii_lowercase())?.to_string()),
        Content::Template(_) => Err("has a variable that changes with the request".to_owned()),
    }
}

/// By default a connection that fails is tried twice more, as nginx does.
fn retry(reader: &Reader) -> Option<Value> {
    let (mut codes, mut is_off) = (Vec::new(), false);
    let mut any_method = reader.key_flag("retry-non-idempotent") == Some(true);
    if let Some(setting) = reader.get("proxy-next-upstream") {
        for case in setting.text.split_whitespace() {
            match (case, case.strip_prefix("http_").and_then(|code| code.parse::<u16>().ok())) {
                ("error" | "timeout" | "invalid_header", _) => {}
                ("off", _) => is_off = true,
                ("non_idempotent", _) => any_method = true,
                (_, Some(code @ (403 | 404 | 429 | 500 | 502..=504))) if !codes.contains(&code) => {
                    codes.push(code)
                }
                _ => setting.invalid("has a case that is repeated, or that nginx does not know"),
            }
        }
    }
    // With 0, nginx tries every endpoint.
    let tries = reader.number("proxy-next-upstream-tries").filter(|it| *it > 0).unwrap_or(3);
    match if is_off { 0 } else { (tries - 1).min(100) } {
        0 => Some(json!({ "attempts": 0 })),
        2 if codes.is_empty() && !any_method => None,
        attempts => {
            let methods = (!any_method).then_some(IDEMPOTENT);
            Some(json!({ "attempts": attempts, "codes": non_empty(codes), "methods": methods }))
        }
    }
}

fn rate_limit(reader: &Reader) -> Option<Value> {
    let multiplier = reader.number("limit-burst-multiplier").filter(|it| *it > 0).unwrap_or(5);
    let limit = |(name, period): (&str, &str)| {
        let requests = reader.number(name).filter(|requests| *requests > 0)?;
        // nginx's burst is what may come on top of the first request.
        let burst = requests.saturating_mul(multiplier).min(i32::MAX as u32 - 1) + 1;
        Some(json!({ "requests": requests, "period": period, "burst": burst, "by": "ClientIP" }))
    };
    let limits = [("limit-rps", "1s"), ("limit-rpm", "1m")].into_iter().filter_map(limit).collect();
    let limits = non_empty(limits)?;
    let exempt = reader.get("limit-allowlist").and_then(|setting| {
        setting.parse(|text| match values::networks(text)? {
            all if all.len() > 256 => Err("lists over 256 networks".to_owned()),
            all => Ok(all),
        })
    });
    let status = reader.key("limit-req-status-code").and_then(|setting| {
        setting.parse(|text| {
            text.parse()
                .ok()
                .filter(|it| LIMIT_STATUSES.contains(it))
                .ok_or("must be 403, 429 or 503")
        })
    });
    Some(json!({
        "scope": "Policy",
        "limits": limits,
        "exemptions": { "clientCIDRs": exempt },
        "statusCode": Some(status.unwrap_or(503)).filter(|status| *status != 429),
    }))
}

fn error_status(text: &str) -> Result<u16, &'static str> {
    text.parse()
        .ok()
        .filter(|it| (400..=599).contains(it))
        .ok_or("must have statuses from 400 to 599")
}

fn cors(reader: &Reader) -> Option<Value> {
    reader.flag("enable-cors").filter(|is_on| *is_on)?;
    let origins = reader.get("cors-allow-origin").map_or(vec!["*"], origins);
    let is_open = origins.contains(&"*");
    // Browsers refuse nginx's `*` with credentials. We echo the origin, which they would accept.
    let has_credentials = reader.flag("cors-allow-credentials") != Some(false) && !is_open;
    let methods = reader.get("cors-allow-methods").and_then(|setting| {
        setting.parse(|text| {
            let is_listed =
                |known: &&str| values::list(text).any(|it| it.eq_ignore_ascii_case(known));
            let known = Vec::from_iter(METHODS.into_iter().filter(is_listed));
            if known.len() < values::list(text).count() {
                setting.differs("a method that is repeated or not one of HTTP's own is left out");
            }
            non_empty(if known.contains(&"*") { vec!["*"] } else { known }).ok_or("lists no method")
        })
    });
    let names =
        |name| reader.get(name).and_then(|it| it.parse(values::header_names)).and_then(non_empty);
    Some(json!({
        "allowOrigins": non_empty(if is_open { vec!["*"] } else { origins })?,
        "allowCredentials": has_credentials.then_some(true),
        "allowMethods": methods.unwrap_or(CORS_METHODS.to_vec()),
        "allowHeaders": names("cors-allow-headers").unwrap_or(CORS_HEADERS.to_vec()),
        "exposeHeaders": names("cors-expose-headers"),
        "maxAge": reader.number("cors-max-age").unwrap_or(1_728_000).max(1),
    }))
}

fn origins(setting: Setting<'_>) -> Vec<&str> {
    let is_valid = |origin: &&str| {
        let named = origin.replacen("://*.", "://any.", 1);
        let is_origin =
            |url: Url| url.scheme.is_some() && url.host.is_some() && url.rest.is_empty();
        *origin == "*"
            || origin.len() <= 253
                && !origin.ends_with('.')
                && !origin.contains(".:")
                && Url::parse(&named).is_ok_and(is_origin)
    };
    let (mut valid, invalid): (Vec<_>, Vec<_>) = values::list(setting.text).partition(is_valid);
    if let Some(origin) = invalid.first().or(valid.get(64)) {
        let origin = values::shorten(origin);
        setting.refuse(format_args!(
            "{origin:?} is left out; list up to 64 such as https://app.example.com"
        ));
    }
    valid.truncate(64);
    valid
}

fn compression(reader: &Reader) -> Option<Value> {
    let known = [("enable-brotli", "Brotli"), ("use-gzip", "Gzip")].into_iter();
    let on = known.filter(|(key, _)| reader.key_flag(key) == Some(true)).map(|(_, name)| name);
    let least = reader.key("gzip-min-length").and_then(|it| it.parse(values::number));
    Some(json!({ "algorithms": non_empty(on.collect())?, "minSize": least.unwrap_or(256).max(1) }))
}

/// The text with the host's own name for `$host`, unless it has a regex or another variable.
fn plain(host: &Host, text: &str) -> Result<String, &'static str> {
    let mut text = text.trim_matches(['"', '\'']).to_owned();
    if Hostname::exact(host.name).is_ok() {
        text = text.replace("$http_host", host.name).replace("$host", host.name);
    }
    match text.starts_with('~') || text.contains('$') {
        true => Err("has a regex or a variable, which is not supported here"),
        false
            if text.is_empty()
                || text.len() > 1024
                || !text.bytes().all(|it| it.is_ascii_graphic()) =>
        {
            Err("must be 1 to 1,024 printable ASCII characters, with no space")
        }
        false => Ok(text),
    }
}

fn cookie_rewrites(host: &Host, reader: &Reader) -> Vec<Value> {
    let pair = |name, read: fn(&str) -> Result<String, &'static str>| {
        reader.get(name).filter(|it| it.text != "off")?.parse(|text| {
            let [from, to] = Vec::from_iter(text.split_whitespace())[..] else {
                return Err("must be off, or what to replace and then its replacement");
            };
            Ok(json!({ "from": read(&plain(host, from)?)?, "to": read(&plain(host, to)?)? }))
        })
    };
    let domain = pair("proxy-cookie-domain", |text| Ok(cookie_domain(text)?.to_string()));
    let path = pair("proxy-cookie-path", |text| Ok(cookie_path(text)?.to_string()));
    let is_set = domain.is_some() || path.is_some();
    let own = is_set.then(|| json!({ "domain": domain, "path": path }));
    let session = Affinity::read(host, reader).and_then(|it| it.cookie_rewrite());
    own.into_iter().chain(session).collect()
}

fn location_rewrite(host: &Host, reader: &Reader) -> Option<Value> {
    let from = reader.get("proxy-redirect-from").filter(|it| it.text != "off")?;
    let Some(to) =
        reader.get("proxy-redirect-to").filter(|it| it.text != "off" && from.text != "default")
    else {
        from.note(Level::Ignored, "changes no redirect without a URL here and proxy-redirect-to");
        return None;
    };
    let to = to.parse(|text| match Url::parse(text) {
        // A path keeps the client on its own host and scheme.
        Ok(Url { scheme: None, host: None, port: None, rest }) if rest.starts_with('/') => {
            plain(host, rest)
        }
        _ => plain(host, text),
    });
    Some(json!({ "from": from.parse(|text| plain(host, text))?, "to": to? }))
}

fn error_response(reader: &Reader) -> Option<Value> {
    let setting = reader.get("custom-http-errors")?;
    let codes = values::list(setting.text).map(error_status);
    let codes = setting.parse(|_| codes.collect::<Result<std::collections::BTreeSet<_>, _>>())?;
    let only_own = reader.flag("disable-proxy-intercept-errors") == Some(true);
    let mut entry = json!({ "codes": non_empty(Vec::from_iter(codes))?, "source": only_own.then_some("Proxy") });
    let backend = backend::fallback(reader).or_else(|| {
        let key = reader.settings.default_backend.as_ref()?;
        let operator = Reader::operator(key, reader.settings, reader.cluster);
        let mut backend = backend::first_port(&operator, "", &key.name)?;
        if *key.namespace != *reader.namespace() {
            backend["namespace"] = json!(key.namespace);
            if reader.trusts() {
                setting.note(
                    Level::NeedsPerson,
                    format_args!("Service {key} needs a ReferenceGrant from TrafficPolicy"),
                );
            }
        }
        Some(backend)
    });
    let Some(backend) = backend else {
        // It is there to hide the backend's own page, if nothing else.
        setting.differs("there is no default backend, so these errors get an empty body");
        entry["body"] = json!("");
        return Some(entry);
    };
    let told = ["namespace", "ingress_name", "service_name", "service_port"]
        .into_iter()
        .filter_map(|name| {
            let value = headers::constant(reader, name).ok()?;
            Some(json!({ "name": format!("x-{}", name.replace('_', "-")), "value": value }))
        });
    entry["page"] =
        json!({ "backendRef": backend, "headers": Vec::from_iter(told), "setsStatus": true });
    Some(entry)
}
