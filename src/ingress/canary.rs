//! Canaries, which take a share of the requests for another Ingress's path.

use serde_json::{Value, json};

use super::host::{Host, Location, paths};
use super::interface::Level;
use super::reader::Reader;
use super::{backend, pattern, values};
use crate::api::ingress::ServiceBackend;
use crate::ir::{HeaderName, Text};

pub struct Canary<'h> {
    pub reader: &'h Reader<'h>,
    pub backend: Value,
    /// In order, each header match with whether it leads to the canary.
    pub conditions: Vec<(Value, bool)>,
    /// Those of the main backend and of the canary.
    pub weights: (u32, u32),
}

/// The Service that a canary has for a location's path.
fn shadow<'a>(
    host: &Host<'a>,
    canary: &Reader<'a>,
    location: &Location,
) -> Option<&'a ServiceBackend> {
    let ingress = canary.source.ingress;
    if location.path_type.is_none() {
        return ingress.spec.default_backend.as_ref()?.service.as_ref();
    }
    let mut own = paths(ingress, host.rules_of);
    let found =
        own.find(|(path, it)| *path == location.path && Some(&it.path_type) == location.path_type);
    found?.1.backend.service.as_ref()
}

/// One in another namespace could take a tenant's requests, and its credentials with them.
fn rivals<'h>(
    host: &'h Host,
    location: &'h Location,
) -> impl Iterator<Item = (&'h Reader<'h>, &'h ServiceBackend)> {
    let namespace = host.members[location.member].namespace();
    let near = host.canaries.iter().filter(move |canary| canary.namespace() == namespace);
    near.filter_map(move |canary| Some((canary, shadow(host, canary, location)?)))
}

impl<'h> Canary<'h> {
    pub fn of(host: &'h Host, location: &'h Location) -> Option<Self> {
        let mut rivals = rivals(host, location);
        let (reader, service) = rivals.next()?;
        for (later, _) in rivals {
            let problem =
                format_args!("an older canary has the path {}", values::shorten(location.path));
            later.note(Level::NeedsPerson, "canary", problem);
        }
        if reader.service(&service.name).is_none() && !reader.trusts() {
            let problem =
                format_args!("Service {} was not found, so it gets no requests", service.name);
            reader.note(Level::NeedsPerson, "canary", problem);
            return None;
        }
        let backend =
            backend::reference(reader, service).filter(|_| location.backend != Some(service))?;
        let total = reader.number("canary-weight-total").unwrap_or(100).max(100);
        let weight = reader.number("canary-weight").unwrap_or(0).min(total);
        let scale = total.div_ceil(1_000_000);
        let mut conditions = by_header(reader).unwrap_or_default();
        conditions.extend(by_cookie(reader).unwrap_or_default());
        // A last `never` says nothing if the weight says the same.
        conditions.pop_if(|(_, to_canary)| !*to_canary && weight == 0);
        Some(Self {
            reader,
            backend,
            conditions,
            weights: ((total - weight) / scale, weight / scale),
        })
    }

    pub fn keeps_sessions(&self) -> bool {
        let is_sticky = |text| match text {
            "sticky" | "legacy" => Ok(text == "sticky"),
            _ => Err("must be sticky or legacy"),
        };
        self.reader.get("affinity-canary-behavior").and_then(|it| it.parse(is_sticky))
            != Some(false)
    }
}

fn by_header(reader: &Reader) -> Option<Vec<(Value, bool)>> {
    let name = reader.get("canary-by-header")?.parse(HeaderName::new)?;
    let is = |value: &str| json!({ "name": name, "value": value });
    if let Some(value) = reader.get("canary-by-header-value") {
        return Some(vec![(is(&value.parse(|it| Text::new(matchable(it)?))?), true)]);
    }
    if let Some(regex) = reader.get("canary-by-header-pattern") {
        let regex = regex.parse(|it| pattern::whole(matchable(it)?, false))?;
        return Some(vec![(matching(&name, &regex), true)]);
    }
    Some(vec![(is("always"), true), (is("never"), false)])
}

/// Gateway API takes no other text in a header's match. The limit leaves room to anchor a regex.
fn matchable(text: &str) -> Result<&str, &'static str> {
    let is_word = |word: &str| !word.is_empty() && word.bytes().all(|b| b.is_ascii_graphic());
    match text.len() <= 4000 && text.split(' ').all(is_word) {
        true => Ok(text),
        false => Err("must be at most 4,000 characters of ASCII, with single spaces between words"),
    }
}

fn by_cookie(reader: &Reader) -> Option<Vec<(Value, bool)>> {
    let name = pattern::escape(&reader.get("canary-by-cookie")?.parse(HeaderName::keeping_case)?);
    let is = |value| matching("cookie", &format!("(.*; *)?{name}={value}(;.*)?"));
    Some(vec![(is("always"), true), (is("never"), false)])
}

pub fn matching(header: &str, regex: &str) -> Value {
    json!({ "type": "RegularExpression", "name": header, "value": regex })
}

/// Reports each canary that shadows nothing.
pub fn report_strays(host: &Host) {
    for canary in &host.canaries {
        let is_near = |it: &&Location| host.members[it.member].namespace() == canary.namespace();
        for (path, spec) in paths(canary.source.ingress, host.rules_of) {
            let mut near = host.locations.iter().filter(is_near);
            if !near.any(|it| it.path == path && it.path_type == Some(&spec.path_type)) {
                let (host, path) = (host.rules_of, values::shorten(path));
                let problem = format_args!(
                    "no Ingress of this namespace serves {host}{path} with the same pathType"
                );
                canary.note(Level::NeedsPerson, "canary", problem);
            }
        }
    }
}
