//! The names of the objects that are made, and where each came from.

use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

use super::host::{Host, rule_hosts};
use super::interface::{Made, Purpose, id};
use super::reader::Reader;
use super::{table, values};
use crate::api::{Kind, MADE_PREFIX};

impl Host<'_> {
    /// For an object that serves this host alone. An Ingress's first host has the plain name.
    pub fn name_for(&self, owner: &Reader, suffix: &str) -> String {
        let is_first =
            !owner.is_operator && rule_hosts(owner.source.ingress).next() == Some(self.name);
        let host = match owner.settings.purpose {
            Purpose::Print if is_first => "",
            _ => self.name,
        };
        let parts = [&*owner.source.key.name, host, suffix];
        name(owner, &parts, self.hashes_names.then(|| hash(&json!([self.name, parts]))))
    }

    /// An object that each host of its Ingress may make again, with the same name.
    pub fn shared(&self, owner: &Reader, kind: Kind, suffix: &str, spec: Value) -> Made {
        let is_hashed = self.hashes_names || owner.settings.purpose == Purpose::Serve;
        let parts = [&*owner.source.key.name, suffix];
        made(
            owner,
            kind,
            &name(owner, &parts, is_hashed.then(|| hash(&json!([parts, spec])))),
            spec,
        )
    }

    /// Other hosts refer to a wildcard's, so it depends on the hostname alone.
    pub fn listener_set_name(&self, owner: &Reader) -> String {
        match (owner.settings.purpose, self.name.strip_prefix("*.")) {
            (Purpose::Serve, _) => format!("{MADE_PREFIX}{}", self.name),
            (Purpose::Print, Some(domain)) => format!("{domain:.244}-wildcard"),
            (Purpose::Print, None) => self.name.to_owned(),
        }
    }
}

/// Colons keep a served object's name apart from every real one.
pub fn name(owner: &Reader, parts: &[&str], hashed: Option<String>) -> String {
    if owner.settings.purpose == Purpose::Serve {
        let parts = Vec::from_iter(parts.iter().copied().chain(hashed.as_deref()));
        return format!("{MADE_PREFIX}{}", parts.join(":").trim_end_matches(':'));
    }
    let name = slug(&parts.join("-").replace('*', "wildcard"));
    match hashed.or_else(|| (name.len() > 200).then(|| hash(&json!(parts)))) {
        Some(hash) => format!("{name:.200}-{hash}"),
        None => name,
    }
}

/// Its letters and digits, with hyphens between the runs of them.
pub fn slug(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    Vec::from_iter(words).join("-").to_ascii_lowercase()
}

fn hash(value: &Value) -> String {
    format!("{:010x}", xxh3_64(value.to_string().as_bytes()) >> 24)
}

pub fn made(owner: &Reader, kind: Kind, name: &str, spec: Value) -> Made {
    let spec = Value::from(values::spec(spec));
    let rows = owner.own.keys().filter_map(|written| {
        let row = table::annotation(written)?;
        let field = row.field.strip_prefix(kind.info().kind)?.trim_start_matches('.');
        let first = field.split('.').next().filter(|first| !first.is_empty());
        let name = row.names().find(|name| name == written)?;
        first.is_none_or(|first| spec.get(first).is_some()).then_some((field, name))
    });
    Made {
        id: id(kind, owner.namespace(), name),
        source: (!owner.is_operator).then(|| owner.source.key.clone()),
        annotations: rows.collect(),
        spec,
    }
}

/// A policy's reference to its target.
pub fn target(kind: Kind, name: &str, section: Option<&str>) -> Value {
    json!({ "group": kind.info().group, "kind": kind.info().kind, "name": name, "sectionName": section })
}
