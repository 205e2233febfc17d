//! The keys of the ConfigMap that are settings of the Gateway's listeners.

use serde_json::{Value, json};

use super::frontend::ciphers;
use super::reader::{Reader, Setting};
use super::values;
use crate::ir::HeaderName;

/// The fields of a ListenerPolicy.
pub fn policy(reader: &Reader) -> values::Spec {
    let positive =
        |name| reader.key(name).and_then(|it| it.parse(values::number)).filter(|it| *it > 0);
    let buffers = reader.key("large-client-header-buffers").and_then(|it| it.parse(header_bytes));
    let underscores = reader.key_flag("enable-underscores-in-headers");
    let (least, most) = reader.key("ssl-protocols").and_then(versions).unzip();
    values::spec(json!({
        // It changes nothing for a route that does not ask.
        "path": { "routesMayKeep": ["EscapedSlashes"] },
        "clientIP": client_ip(reader),
        "proxyProtocol": reader.key_flag("use-proxy-protocol").filter(|is_on| *is_on),
        "headers": {
            "maxSize": buffers.filter(|bytes| *bytes > 60 << 10).map(|it| values::quantity(it.min(8 << 20))),
            "underscores": (underscores == Some(false)).then_some("Drop"),
        },
        "http2": { "maxConcurrentStreams": positive("http2-max-concurrent-streams") },
        "timeouts": {
            "connectionIdle": positive("keep-alive").map(values::duration),
            "requestHeaders": positive("client-header-timeout").map(values::duration),
        },
        "tls": {
            "minVersion": least.filter(|it| *it != "1.2"),
            "maxVersion": most.filter(|it| *it != "1.3"),
            "ciphers": reader.key("ssl-ciphers").and_then(ciphers),
            "alpn": (reader.key_flag("use-http2") == Some(false)).then_some(["http/1.1"]),
        },
    }))
}

fn client_ip(reader: &Reader) -> Option<Value> {
    let is_on = ["use-forwarded-headers", "enable-real-ip"].map(|key| reader.key_flag(key));
    // With the PROXY protocol, nginx takes the address from there and from no header.
    if !is_on.contains(&Some(true)) || reader.key_flag("use-proxy-protocol") == Some(true) {
        return None;
    }
    let header = reader.key("forwarded-for-header").and_then(|it| it.parse(HeaderName::new));
    let header = header.filter(|name| &**name != "x-forwarded-for");
    let networks = match reader.key("proxy-real-ip-cidr") {
        Some(setting) => Some(setting.parse(values::networks)?),
        None => None,
    };
    Some(match networks.filter(|all| all.iter().all(|network| !network.ends_with("/0"))) {
        Some(networks) => json!({ "trustedCIDRs": networks, "header": header }),
        None => json!({ "trustedHops": 1, "header": header }),
    })
}

fn header_bytes(text: &str) -> Result<u64, &'static str> {
    let (count, size) = text.split_once(' ').ok_or("must be a count and a size, such as 4 8k")?;
    Ok(values::size(size.trim())?.saturating_mul(values::number(count)?.into()))
}

/// The lowest and the highest.
fn versions(setting: Setting) -> Option<(&'static str, &'static str)> {
    let listed = Vec::from_iter(setting.text.split_whitespace());
    let known = [("TLSv1.2", "1.2"), ("TLSv1.3", "1.3")].into_iter();
    let known = Vec::from_iter(known.filter(|(name, _)| listed.contains(name)).map(|it| it.1));
    if known.len() < listed.len() {
        setting.differs("nothing below TLS 1.2 is spoken");
    }
    known.first().copied().zip(known.last().copied())
}
