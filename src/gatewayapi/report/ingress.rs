//! What a translation concluded about an Ingress, which has no conditions to say it in.

use std::borrow::Cow;
use std::sync::{Arc, LazyLock};

use regex::{Captures, Regex};

use super::verdict::Serving;
use crate::api::{Key, Kind, MADE_PREFIX, ObjectId};
use crate::gatewayapi::engine::tables;
use crate::ingress::Made;

/// The reason of every [`Severity::Note`].
pub const IGNORED: &str = "Ignored";
const ANNOTATION_PREFIX: &str = "nginx.ingress.kubernetes.io/";

tables! {
    /// The Ingress and the annotations behind each made object.
    pub Origins: ObjectId => Arc<Made>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IngressVerdict {
    pub gateway: Key,
    /// The Gateway exists, and lets it use some hostname. It may still be broken.
    pub is_admitted: bool,
    /// The gravest first.
    pub findings: Vec<Finding>,
    /// What the proxies must confirm, of the objects that were made from it.
    pub outcomes: Vec<MadeOutcome>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MadeOutcome {
    /// The part of the Ingress that the object stands for.
    pub field: String,
    pub is_route: bool,
    pub serving: Serving,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Finding {
    pub severity: Severity,
    /// An Event's reason.
    pub reason: &'static str,
    /// Such as `spec.tls[0]`, or the whole name of an annotation.
    pub field: String,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    /// Some requests fail, or are not served.
    Error,
    /// It is served, but not quite as written.
    Warning,
    /// Something is ignored that makes no difference to a request.
    Note,
}

impl Finding {
    pub fn error(reason: &'static str, field: impl ToString, message: impl ToString) -> Self {
        let (field, message) = (field.to_string(), message.to_string());
        Self { severity: Severity::Error, reason, field, message }
    }
}

impl std::fmt::Display for Finding {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: {}", self.field, self.message)
    }
}

impl IngressVerdict {
    pub fn new(gateway: &Key) -> Self {
        let gateway = gateway.clone();
        Self { gateway, is_admitted: false, findings: Vec::new(), outcomes: Vec::new() }
    }

    pub fn is_served(&self) -> bool {
        self.outcomes.iter().any(|outcome| outcome.is_route)
    }

    pub fn findings_of(&self, severity: Severity) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(move |finding| finding.severity == severity)
    }
}

/// The whole name of what the conversion calls `subject`: a field, or an annotation.
pub fn field_of(subject: &str) -> String {
    match subject.starts_with("spec") || subject.contains('/') {
        true => subject.to_owned(),
        false => format!("{ANNOTATION_PREFIX}{subject}"),
    }
}

/// The annotation or the field of the Ingress that gave a made object's `field`.
pub fn source_field(made: &Made, field: &str) -> String {
    let annotation = made.annotations_of(field).first().copied();
    if made.source.is_none() {
        return annotation.map_or("data".to_owned(), |key| format!("data.{key}"));
    }
    match (annotation, made.id.kind) {
        (Some(subject), _) => field_of(subject),
        (None, Kind::ListenerSet) => "spec.tls".to_owned(),
        (None, kind) if kind.is_route() => "spec.rules".to_owned(),
        (None, _) => match &made.annotations[..] {
            [(_, only)] => field_of(only),
            _ => "metadata.annotations".to_owned(),
        },
    }
}

/// Wherever `text` names a made object, or a rule of one, names its source instead. `origin`
/// finds the object, and `detail` may add to the name of the source.
pub fn name_sources<'a>(
    text: &str,
    origin: impl Fn(&ObjectId) -> Option<&'a Arc<Made>>,
    detail: impl Fn(&Made) -> Option<String>,
) -> String {
    static MADE: LazyLock<Regex> = LazyLock::new(|| {
        let name = format!(r"{MADE_PREFIX}(?:[\w.*:-]*[\w*])?");
        let rule = r"(?: rules\[\d+\](?: \([\w.-]+\))?)?";
        Regex::new(&format!(r"(\w+) ([a-z0-9-]+)/({name}){rule}")).expect("the pattern is fixed")
    });
    let name = |found: &Captures| {
        let kind = *Kind::ALL.iter().find(|kind| kind.info().kind == &found[1])?;
        let made = origin(&ObjectId { kind, key: Key::new(&found[2], &found[3]) })?;
        let Some(ingress) = &made.source else {
            return Some("the settings for Ingresses".to_owned());
        };
        Some(format!(
            "Ingress {ingress}{}",
            detail(made).map_or(String::new(), |it| format!(" {it}"))
        ))
    };
    let replace = |found: &Captures| name(found).unwrap_or_else(|| found[0].to_owned());
    match MADE.replace_all(text, replace) {
        Cow::Borrowed(same) => same.to_owned(),
        Cow::Owned(named) => named.replace("its conditions say why", "its findings say why"),
    }
}
