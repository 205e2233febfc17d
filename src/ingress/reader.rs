//! Reads one Ingress's annotations, with the ConfigMap's defaults, and keeps what is found wrong.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::sync::LazyLock;

use super::interface::{Cluster, Finding, Level, Purpose, Settings, Source, id};
use super::table::{self, Row};
use super::values;
use crate::api::core::{ConfigMap, Secret, Service};
use crate::api::ingress::Ingress;
use crate::api::{Key, Kind, SpecType};

pub const PREFIX: &str = "nginx.ingress.kubernetes.io/";
/// Lists the annotations without which the Ingress may be served.
pub const WAIVER: &str = "gatewright.dev/waive";
/// The same for keys of the ConfigMap, which cannot have a slash.
pub const WAIVER_KEY: &str = "gatewright-waive";

pub struct Reader<'a> {
    pub source: Source<'a>,
    pub settings: &'a Settings,
    pub cluster: &'a dyn Cluster,
    /// Its annotations that have the prefix, without it.
    pub own: BTreeMap<&'a str, &'a str>,
    /// It stands for the operator's settings, and for no Ingress.
    pub is_operator: bool,
    findings: RefCell<BTreeSet<Finding>>,
}

/// An annotation, or a key of the ConfigMap, that is set.
#[derive(Clone, Copy)]
pub struct Setting<'r> {
    pub reader: &'r Reader<'r>,
    pub name: &'r str,
    pub text: &'r str,
    pub is_global: bool,
    pub protects: bool,
}

impl<'a> Reader<'a> {
    pub fn new(source: Source<'a>, settings: &'a Settings, cluster: &'a dyn Cluster) -> Self {
        let written = source.ingress.metadata.annotations.iter();
        let own =
            written.filter_map(|(name, text)| Some((name.strip_prefix(PREFIX)?, text.trim())));
        let (own, findings) = (own.collect(), RefCell::default());
        Self { source, settings, cluster, own, is_operator: false, findings }
    }

    /// What it makes is named after `key`, and is in its namespace.
    pub fn operator(key: &'a Key, settings: &'a Settings, cluster: &'a dyn Cluster) -> Self {
        static EMPTY: LazyLock<Ingress> = LazyLock::new(Ingress::default);
        let source = Source { key, created: None, ingress: &EMPTY };
        Self { is_operator: true, ..Self::new(source, settings, cluster) }
    }

    pub fn namespace(&self) -> &'a str {
        &self.source.key.namespace
    }

    /// The annotation, or else its default in the ConfigMap. One that is empty is not set.
    pub fn get(&self, name: &str) -> Option<Setting<'_>> {
        let row = table::annotation(name);
        debug_assert!(row.is_some(), "{name} is not in the table");
        self.written(row?).or_else(|| self.global(row?.key?, row?.protects))
    }

    pub fn written(&self, row: &Row) -> Option<Setting<'_>> {
        let is_set = |name| Some((name, *self.own.get(name).filter(|text| !text.is_empty())?));
        let (name, text) = row.names().find_map(is_set)?;
        Some(Setting { reader: self, name, text, is_global: false, protects: row.protects })
    }

    /// A key of the ConfigMap that is no annotation's default.
    pub fn key(&self, name: &'static str) -> Option<Setting<'_>> {
        debug_assert!(table::key(name).is_some(), "{name} is not in the table");
        let setting = self.global(name, false)?;
        Some(Setting { protects: table::key(name)?.protects, ..setting })
    }

    pub fn global(&self, name: &'static str, protects: bool) -> Option<Setting<'_>> {
        let text = Some(self.settings.config.get(name)?.trim()).filter(|text| !text.is_empty())?;
        Some(Setting { reader: self, name, text, is_global: true, protects })
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        self.get(name)?.parse(values::flag)
    }

    pub fn key_flag(&self, name: &'static str) -> Option<bool> {
        self.key(name)?.parse(values::flag)
    }

    pub fn number(&self, name: &str) -> Option<u32> {
        self.get(name)?.parse(values::number)
    }

    pub fn service(&self, name: &str) -> Option<&'a Service> {
        self.object(Kind::Service, self.namespace(), name)
    }

    pub fn secret(&self, name: &str) -> Option<&'a Secret> {
        self.object(Kind::Secret, self.namespace(), name)
    }

    pub fn object<T: SpecType>(&self, kind: Kind, namespace: &str, name: &str) -> Option<&'a T> {
        self.cluster.object(&id(kind, namespace, name))?.spec().ok()
    }

    /// Whether an object that cannot be found may yet exist.
    pub fn trusts(&self) -> bool {
        self.settings.purpose == Purpose::Print
    }

    pub fn note(&self, level: Level, subject: &str, message: impl Display) {
        let ingress = (!self.is_operator).then(|| self.source.key.clone());
        let (subject, message) = (values::shorten(subject), message.to_string());
        self.findings.borrow_mut().insert(Finding { ingress, level, subject, message });
    }

    /// Closes the Ingress, unless its owner has waived `subject`.
    pub fn close(&self, subject: &str, problem: impl Display) {
        let waiver = self.source.ingress.metadata.annotations.get(WAIVER);
        if is_waived(waiver, subject) {
            return self.note(Level::Differs, subject, format_args!("{problem}. It is waived"));
        }
        let fix = format!("list {} in the annotation {WAIVER}", values::shorten(subject));
        let message = format_args!("{problem}. Requests get 503; to go without it, {fix}");
        self.note(Level::Closed, subject, message);
    }

    pub fn is_closed(&self) -> bool {
        self.is_closed_by("")
    }

    /// Whether an annotation whose name starts so has closed it.
    pub fn is_closed_by(&self, start: &str) -> bool {
        let findings = self.findings.borrow();
        findings.iter().any(|it| it.level == Level::Closed && it.subject.starts_with(start))
    }

    pub fn findings(&self) -> BTreeSet<Finding> {
        self.findings.take()
    }
}

fn is_waived(waiver: Option<&String>, name: &str) -> bool {
    let listed = waiver.into_iter().flat_map(|list| values::list(list));
    listed.map(|it| it.strip_prefix(PREFIX).unwrap_or(it)).any(|it| it == name)
}

impl<'r> Setting<'r> {
    /// The error completes the sentence "the value …".
    pub fn parse<T, E: Display>(self, read: impl FnOnce(&'r str) -> Result<T, E>) -> Option<T> {
        read(self.text).map_err(|problem| self.invalid(problem)).ok()
    }

    pub fn invalid(self, problem: impl Display) {
        self.refuse(format_args!("the value {:?} {problem}", values::shorten(self.text)));
    }

    /// Says that it is not honoured, and closes the Ingress if it might protect.
    pub fn refuse(self, problem: impl Display) {
        let reader = self.reader;
        if !self.protects {
            self.note(Level::NeedsPerson, problem);
        } else if !self.is_global {
            reader.close(self.name, problem);
        } else if is_waived(reader.settings.config.get(WAIVER_KEY), self.name) {
            self.note(Level::Differs, format_args!("{problem}. It is waived"));
        } else {
            let fix = format!("the operator can list {} in the key {WAIVER_KEY}", self.name);
            let message =
                format!("in the controller's ConfigMap: {problem}. Requests get 503; {fix}");
            reader.note(Level::Closed, self.name, message);
        }
    }

    /// A key of the ConfigMap is reported once, and not on every Ingress.
    pub fn note(self, level: Level, message: impl Display) {
        if !self.is_global || self.reader.is_operator {
            self.reader.note(level, self.name, message);
        }
    }

    pub fn differs(self, message: impl Display) {
        self.note(Level::Differs, message);
    }

    /// The same, where going without it could expose something.
    pub fn protecting(self) -> Self {
        Self { protects: true, ..self }
    }

    /// The name of the object that it names, which must be in the Ingress's namespace.
    pub fn local_name(self) -> Option<&'r str> {
        self.parse(|text| match values::reference(text, self.reader.namespace())? {
            (namespace, name) if namespace == self.reader.namespace() => Ok(name),
            _ => Err("is in another namespace; copy the object to this one"),
        })
    }

    /// The data of the ConfigMap that it names. Only the operator may name another namespace's.
    pub fn config_map(self) -> Option<&'r BTreeMap<String, String>> {
        let (namespace, name) = match self.is_global {
            true => {
                self.parse(|it| values::reference(it, &self.reader.settings.gateway.namespace))?
            }
            false => (self.reader.namespace(), self.local_name()?),
        };
        let found = self.reader.object::<ConfigMap>(Kind::ConfigMap, namespace, name);
        if found.is_none() {
            self.refuse(format_args!("ConfigMap {namespace}/{name} was not found"));
        }
        found.map(|map| &map.data)
    }
}
