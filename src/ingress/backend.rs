//! References to Services, and how proxies speak to them and choose among their endpoints.

use serde_json::{Value, json};

use super::host::{Host, field};
use super::interface::{Level, Made};
use super::names::target;
use super::reader::{Reader, Setting};
use super::values::{self, Spec};
use crate::api::Kind;
use crate::api::ingress::ServiceBackend;
use crate::ir::{HeaderName, Hostname};

/// A `backendRef`. It has a number, so a named port needs its Service.
pub fn reference(reader: &Reader, backend: &ServiceBackend) -> Option<Value> {
    let ServiceBackend { name, port } = backend;
    let by_name = || {
        let ports = &reader.service(name)?.ports;
        Some(ports.iter().find(|it| Some(&it.name) == port.name.as_ref())?.port)
    };
    let number = port.number.filter(|number| (1..=65535).contains(number)).or_else(by_name);
    if number.is_none() {
        let port = port.name.as_deref().unwrap_or_default();
        let problem = match reader.service(name) {
            Some(_) => format!("Service {name} has no port named {port:?}"),
            None => format!("Service {name} was not found, and so neither was its port {port:?}"),
        };
        let field = field(reader.source.ingress, |it| it.backend.service.as_ref() == Some(backend));
        reader.note(Level::NeedsPerson, &field, format_args!("{problem}; its paths get 503"));
    }
    Some(json!({ "name": name, "port": number? }))
}

/// The first port of a Service that is named with none.
pub fn first_port(reader: &Reader, subject: &str, name: &str) -> Option<Value> {
    let port = reader.service(name).and_then(|service| service.ports.first()).map(|it| it.port);
    if port.is_none() {
        let outcome =
            if reader.trusts() { "its first port is taken to be 80" } else { "it is not used" };
        reader.note(
            Level::NeedsPerson,
            subject,
            format_args!("Service {name} was not found, so {outcome}"),
        );
    }
    Some(json!({ "name": name, "port": port.or(reader.trusts().then_some(80))? }))
}

/// The annotation `default-backend`.
pub fn fallback(reader: &Reader) -> Option<Value> {
    first_port(reader, "default-backend", reader.get("default-backend")?.local_name()?)
}

#[derive(Clone, Default)]
pub struct Upstream {
    /// The fields of a BackendConfigPolicy.
    pub config: Spec,
    /// A BackendTLSPolicy's CA, and the name to verify if that is not the Service's.
    verification: Option<(String, Option<Hostname>)>,
}

impl Upstream {
    pub fn read(reader: &Reader, is_passed_through: bool) -> Self {
        let protocol = reader.get("backend-protocol").and_then(|setting| {
            // Plain HTTP to a port that expects another protocol would serve nobody.
            setting.protecting().parse(|text| match &*text.to_ascii_uppercase() {
                "HTTP" => Ok((false, false)),
                "HTTPS" => Ok((true, false)),
                "GRPC" => Ok((false, true)),
                "GRPCS" => Ok((true, true)),
                _ => Err("is not supported; use HTTP, HTTPS, GRPC or GRPCS"),
            })
        });
        let (is_tls, is_grpc) = protocol.unwrap_or_default();
        let seconds = |it: Setting| it.parse(values::number).filter(|seconds| *seconds > 0);
        let connect = reader.get("proxy-connect-timeout").and_then(seconds).filter(|it| *it != 5);
        let buffer = reader.get("proxy-buffer-size").and_then(|it| it.parse(values::size));
        let buffer = buffer.filter(|bytes| *bytes > 60 << 10).map(|bytes| bytes.min(8 << 20));
        let config = values::spec(json!({
            "httpVersion": is_grpc.then_some("HTTP2"),
            "connectTimeout": connect.map(values::duration),
            "idleTimeout": reader.key("upstream-keepalive-timeout").and_then(seconds).map(values::duration),
            "responseHeaders": { "maxSize": buffer.map(values::quantity) },
            "loadBalancer": balancer(reader),
            "failover": { "backendRef": fallback(reader) },
        }));
        let mut upstream = Self { config, verification: None };
        if is_tls || is_passed_through {
            upstream.read_tls(reader);
        } else if let Some(setting) = reader.get("proxy-ssl-secret") {
            setting.note(Level::Ignored, "does nothing unless backend-protocol is HTTPS or GRPCS");
        }
        upstream
    }

    fn read_tls(&mut self, reader: &Reader) {
        let secret = reader.get("proxy-ssl-secret").and_then(client_secret);
        let option = |name| reader.get(name).filter(|_| secret.is_some());
        let is_on = |name| option(name).and_then(|it| it.parse(values::on_or_off)) == Some(true);
        let name = option("proxy-ssl-name").and_then(|it| it.parse(Hostname::exact));
        let (verifies, tells_name) = (is_on("proxy-ssl-verify"), is_on("proxy-ssl-server-name"));
        // The Secret may hold only a CA.
        let has_key =
            |name: &&str| reader.secret(name).is_none_or(|it| it.data.contains_key("tls.key"));
        let tls = json!({
            "insecureSkipVerify": (!verifies).then_some(true),
            "serverName": name.as_ref().filter(|_| tells_name && !verifies),
            "clientCertificateRef": { "name": secret.filter(has_key) },
        });
        self.config.extend(values::spec(json!({ "tls": tls })));
        self.verification = secret.filter(|_| verifies).map(|secret| (secret.to_owned(), name));
    }

    /// The policies for one Service's port.
    pub fn policies(&self, host: &Host, reader: &Reader, backend: &Value) -> Vec<Made> {
        let name = backend["name"].as_str().unwrap_or_default();
        let mut config = self.config.clone();
        if config.get("failover").is_some_and(|it| it["backendRef"] == *backend) {
            config.remove("failover");
        }
        if config.is_empty() && self.verification.is_none() {
            return Vec::new();
        }
        let service = reader.service(name);
        let ports = service.map_or(&[][..], |service| &service.ports);
        let port = ports.iter().find(|port| ports.len() > 1 && backend["port"] == port.port);
        let section = port.map(|port| port.name.as_str());
        let changes_protocol = config.contains_key("tls")
            || config.contains_key("httpVersion")
            || self.verification.is_some();
        if service.is_none() && reader.trusts() && changes_protocol {
            let problem =
                format_args!("Service {name} was not found, so it holds for all of its ports");
            reader.note(Level::Differs, "backend-protocol", problem);
        }
        let targets = json!([target(Kind::Service, name, section)]);
        let is_namesake = *name == *reader.source.key.name;
        let suffix =
            format!("{}-{}", if is_namesake { "" } else { name }, section.unwrap_or_default());
        let (suffix, mut policies) = (suffix.trim_matches('-'), Vec::new());
        if let Some((secret, hostname)) = &self.verification {
            let usual = format!("{name}.{}.svc", reader.namespace());
            let validation = json!({
                "hostname": hostname.as_deref().unwrap_or(&usual),
                "caCertificateRefs": [{ "group": "", "kind": "Secret", "name": secret }],
            });
            let spec = json!({ "targetRefs": targets, "validation": validation });
            policies.push(host.shared(reader, Kind::BackendTLSPolicy, suffix, spec));
        }
        if !config.is_empty() {
            config.insert("targetRefs".into(), targets);
            policies.push(host.shared(reader, Kind::BackendConfigPolicy, suffix, config.into()));
        }
        policies
    }
}

/// A policy that named a missing Secret would close every route to the Service, and not just ours.
fn client_secret(setting: Setting<'_>) -> Option<&str> {
    let (reader, name) = (setting.reader, setting.local_name()?);
    if reader.secret(name).is_none() {
        if !reader.trusts() {
            setting.refuse(format_args!("Secret {name} does not exist"));
            return None;
        }
        setting.differs(format_args!("Secret {name} was not found, so it is taken to hold a key"));
    }
    Some(name)
}

pub fn balancer(reader: &Reader) -> Option<Value> {
    if let Some(key) = reader.get("upstream-hash-by").and_then(|it| it.parse(hash_key)) {
        return Some(json!({ "algorithm": "ConsistentHash", "hashOn": key }));
    }
    let setting = reader.get("load-balance")?;
    let is_ewma = setting.parse(|text| match text {
        "round_robin" | "ewma" => Ok(text == "ewma"),
        _ => Err("must be round_robin or ewma"),
    })?;
    is_ewma.then(|| {
        setting
            .differs("the endpoint with the fewest open requests is chosen, and not the fastest");
        json!({ "algorithm": "LeastRequest" })
    })
}

fn hash_key(text: &str) -> Result<Value, &'static str> {
    const PROBLEM: &str = "must be $request_uri, $host, $remote_addr, or one header or cookie";
    let name = text.strip_prefix('$').filter(|name| !name.contains('$')).ok_or(PROBLEM)?;
    let (kind, name) = match name.trim_matches(['{', '}']).split_once('_') {
        Some(("request", "uri")) => ("URI", None),
        Some(("remote", "addr") | ("binary", "remote_addr")) => ("ClientIP", None),
        Some(("http", header)) => ("Header", Some(header.replace('_', "-"))),
        Some(("cookie", cookie)) => ("Cookie", Some(cookie.to_owned())),
        None if name == "host" => ("Header", Some(name.to_owned())),
        _ => return Err(PROBLEM),
    };
    name.as_deref().map(HeaderName::keeping_case).transpose()?;
    Ok(json!({ "type": kind, "name": name }))
}
