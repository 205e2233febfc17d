//! What is compared of a response, in a spelling in which equal meanings are equal.

use std::collections::{BTreeMap, BTreeSet};

use http::{HeaderName, Uri, response::Parts};
use rustls::pki_types::{CertificateDer, ServerName};
use rustls::{client::verify_server_name, server::ParsedCertificate};

use super::address::Scheme;
use super::requests::Request;

/// `status`, `certificate`, and headers by their names.
pub type Answer = BTreeMap<String, String>;

pub const STATUS: &str = "status";
pub const CERTIFICATE: &str = "certificate";
pub const LOCATION: &str = "location";

const HEADERS: &[&str] = &[
    LOCATION,
    "access-control-allow-credentials",
    "access-control-allow-headers",
    "access-control-allow-methods",
    "access-control-allow-origin",
    "access-control-expose-headers",
    "access-control-max-age",
    "set-cookie",
    "strict-transport-security",
    "www-authenticate",
    "x-content-type-options",
    "x-frame-options",
];
/// These are compared only for content: each proxy has error pages of its own.
const CONTENT_HEADERS: &[&str] = &["cache-control", "content-type"];

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Failure {
    #[error("no answer in time")]
    TimedOut,
    #[error("{0}")]
    Broken(String),
}

/// `ports` are the proxy's own, which stand for 80 and 443 in its redirects.
pub fn read(request: &Request, head: &Parts, chosen: &[HeaderName], ports: &[u16]) -> Answer {
    let has_content = head.status == 200 && request.method == "GET";
    let usual = HEADERS.iter().chain(CONTENT_HEADERS.iter().filter(|_| has_content)).copied();
    let mut answer = Answer::from([(STATUS.to_owned(), head.status.as_str().to_owned())]);
    for name in usual.chain(chosen.iter().map(HeaderName::as_str)) {
        let values = head.headers.get_all(name).iter();
        let values = Vec::from_iter(values.map(|value| String::from_utf8_lossy(value.as_bytes())));
        let value = match name {
            _ if values.is_empty() => continue,
            LOCATION => location(&values[0], request, ports),
            "set-cookie" => sorted(values.iter().map(|value| cookie(value)), ", "),
            _ if name.starts_with("access-control-") => {
                sorted(values.join(",").split(',').map(|it| it.trim().to_lowercase()), ", ")
            }
            _ => values.join(", "),
        };
        answer.entry(name.to_owned()).or_insert(value);
    }
    answer
}

fn sorted(items: impl Iterator<Item = String>, separator: &str) -> String {
    Vec::from_iter(BTreeSet::from_iter(items)).join(separator)
}

/// The whole URL to which a browser would go.
fn location(value: &str, request: &Request, ports: &[u16]) -> String {
    if value.starts_with('/') && !value.starts_with("//") {
        return format!("{}://{}{value}", request.scheme, request.host);
    }
    let Ok(url) = value.parse::<Uri>() else { return value.to_owned() };
    let (Some(scheme), Some(host), Some(port)) = (url.scheme_str(), url.host(), url.port_u16())
    else {
        return value.to_owned();
    };
    let default = if scheme == "https" { Scheme::Https } else { Scheme::Http }.default_port();
    match port == default || ports.contains(&port) {
        true => value.replacen(&format!("{host}:{port}"), host, 1),
        false => value.to_owned(),
    }
}

/// Its name and attributes. Its value is a session, and its date moves with the clock.
fn cookie(value: &str) -> String {
    let mut parts = value.split(';').map(str::trim).filter(|part| !part.is_empty());
    let name = parts.next().and_then(|pair| pair.split('=').next()).unwrap_or_default();
    let attributes = parts.map(str::to_lowercase).filter(|it| !it.starts_with("expires="));
    format!("{name} ({})", sorted(attributes, "; "))
}

/// What a client would hold against it. Two certificates of one issuer for the name are alike.
pub fn describe_certificate(leaf: &CertificateDer, name: &ServerName) -> String {
    let parsed = ParsedCertificate::try_from(leaf);
    let has_name = parsed.and_then(|parsed| verify_server_name(&parsed, name)).is_ok();
    match x509_parser::parse_x509_certificate(leaf) {
        Ok((_, certificate)) if has_name => {
            let state = if certificate.validity().is_valid() { "" } else { ", out of date" };
            format!("for this host, from {}{state}", certificate.issuer())
        }
        _ => "not for this host".to_owned(),
    }
}
