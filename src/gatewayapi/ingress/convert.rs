//! Runs the conversion of each host, and hands what it makes to the other stages.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Value, json};

use super::hosts::{AdmittedIngresses, IngressHosts, Member};
use super::settings::ConversionSettings;
use crate::api::{Key, Kind, MADE_PREFIX, Metadata, Object, ObjectId};
use crate::gatewayapi::engine::{Cx, MadeObjects, tables};
use crate::gatewayapi::report::fault::{Fault, INVALID};
use crate::gatewayapi::report::ingress::{Finding, IGNORED, Origins, Severity, field_of};
use crate::ingress::{self, Cluster, Conversion, Level, Made, Source};
use crate::ir::content_hash;

tables! {
    /// By Ingress, a row from each of its hosts. `None` is the operator's settings.
    pub Converted: Option<Key> => Share;
}

/// What one conversion made of one Ingress.
#[derive(Default, PartialEq)]
pub struct Share {
    pub objects: Vec<ObjectId>,
    pub findings: Vec<Finding>,
}

/// Reads through the job's context, so that a host is converted again when what it read changes.
struct Reader<'a, 'cx>(&'a Cx<'cx>);

impl Cluster for Reader<'_, '_> {
    fn ingresses(&self, host: &str) -> Vec<Source<'_>> {
        let members = members(self.0, host).iter();
        let sources = members.filter_map(|(id, object)| {
            Some(Source {
                key: &id.key,
                created: object.meta.created,
                ingress: object.spec().ok()?,
            })
        });
        sources.collect()
    }

    fn has_ingresses(&self, host: &str) -> bool {
        self.0.count::<IngressHosts>(&host.to_owned()) > 0
    }

    fn object(&self, id: &ObjectId) -> Option<&Object> {
        self.0.object(id).map(|object| &**object)
    }
}

fn members<'a>(cx: &Cx<'a>, host: &str) -> &'a [Member] {
    cx.get::<AdmittedIngresses>(&host.to_owned()).map_or(&[], Vec::as_slice)
}

#[expect(clippy::ptr_arg, reason = "a job takes its table's key")]
pub fn host(cx: &Cx, host: &String) {
    let Some((settings, fault)) = cx.get::<ConversionSettings>(&()) else { return };
    // Only a file can hold such an Ingress. Any path of the host may have been its to protect.
    let undecodable = members(cx, host).iter().find_map(|(id, object)| {
        let message = format!("the host answers 500 until {id} is corrected: {}", object.defect()?);
        Some(Finding::error(INVALID, "spec", message))
    });
    match fault.clone().or(undecodable) {
        Some(fault) => close(cx, host, &fault),
        None => publish(cx, members(cx, host), ingress::convert(host, settings, &Reader(cx))),
    }
}

#[expect(clippy::ptr_arg, reason = "a job takes its table's key")]
pub fn close_host(cx: &Cx, host: &String) {
    let fault = Fault::internal();
    close(cx, host, &Finding::error(fault.reason, "spec", fault.message));
}

/// What the operator's settings make, whatever the Ingresses.
pub fn defaults(cx: &Cx, (): &()) {
    if let Some((settings, None)) = cx.get::<ConversionSettings>(&()) {
        publish(cx, &[], ingress::convert_settings(settings, &Reader(cx)));
    }
    cx.emit::<super::judge::SettingsInUse>((), ());
}

/// A route with no backend keeps the host's requests from whatever would match next.
fn close(cx: &Cx, host: &str, finding: &Finding) {
    let Some(Key { namespace, name }) = cx.ingress().map(|settings| &settings.gateway) else {
        return;
    };
    let spec = json!({
        "parentRefs": [{ "namespace": namespace, "name": name }],
        "hostnames": Vec::from_iter(Some(host).filter(|host| !host.is_empty())),
    });
    for (id, object) in members(cx, host) {
        let name = format!("{MADE_PREFIX}{}:{host}:closed", id.key.name);
        let route =
            ObjectId { kind: Kind::HTTPRoute, key: Key::new(id.key.namespace.clone(), name) };
        let (source, spec) = (Some(id.key.clone()), spec.clone());
        let share = Share { objects: vec![route.clone()], findings: vec![finding.clone()] };
        cx.emit::<Converted>(source.clone(), share);
        adopt(cx, Made { id: route, spec, source, annotations: Vec::new() }, object.meta.created);
    }
}

fn publish(cx: &Cx, members: &[Member], Conversion { objects, findings }: Conversion) {
    let ages =
        BTreeMap::from_iter(members.iter().map(|(id, object)| (&id.key, object.meta.created)));
    let mut shares = BTreeMap::<Option<Key>, Share>::new();
    for made in objects {
        shares.entry(made.source.clone()).or_default().objects.push(made.id.clone());
        let created = made.source.as_ref().and_then(|source| *ages.get(source)?);
        adopt(cx, made, created);
    }
    for ingress::Finding { ingress, level, subject, message } in findings {
        let (severity, reason) = match level {
            Level::Ignored => (Severity::Note, IGNORED),
            Level::Differs => (Severity::Warning, "Differs"),
            Level::NeedsPerson => (Severity::Warning, "NotSupported"),
            Level::Closed => (Severity::Error, "Closed"),
        };
        let field = if ingress.is_some() { field_of(&subject) } else { format!("data.{subject}") };
        shares.entry(ingress).or_default().findings.push(Finding {
            severity,
            reason,
            field,
            message,
        });
    }
    for (source, share) in shares {
        cx.emit::<Converted>(source, share);
    }
}

/// Its generation is a hash, so it changes when the spec does and only then.
fn adopt(cx: &Cx, made: Made, creation_timestamp: Option<jiff::Timestamp>) {
    let generation = (content_hash(&made.spec) >> 1).cast_signed();
    let metadata = Metadata { generation, creation_timestamp, ..Metadata::default() };
    let object = Object::decode(made.id.kind, &metadata, &made.document());
    cx.emit::<MadeObjects>(made.id.clone(), Arc::new(object));
    cx.emit::<Origins>(made.id.clone(), Arc::new(Made { spec: Value::Null, ..made }));
}
