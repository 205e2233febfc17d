//! Each filter and setting that is in effect, as it was written and with its source.
//! The translator's trace says which policy gave what; the values come from the specs.

use serde::Serialize;
use serde_json::{Value, json};

use super::{Explanation, RequestPath};
use crate::api::{OUR_GROUP, ObjectId};
use crate::gatewayapi::trace::{Attachment, Decision, FieldSource, Subject};
use crate::gatewayapi::{SocketHost, verdict::Body};
use crate::inspect::describe_rule;
use crate::inspect::sections::Section;
use crate::ir::{self, Settings};
use crate::json::items;

#[derive(Serialize)]
pub struct Setting {
    /// `listener`, `rule`, or `backend` and its name.
    pub of: String,
    pub field: String,
    pub value: Value,
    pub source: String,
    /// The weaker policies that set it too.
    pub overrides: Vec<String>,
}

impl Setting {
    fn new(of: &str, (field, value): (String, Value), source: impl ToString) -> Self {
        Self { of: of.to_owned(), field, value, source: source.to_string(), overrides: Vec::new() }
    }

    fn over(self, source: &FieldSource) -> Self {
        Self { overrides: source.losers.iter().map(ToString::to_string).collect(), ..self }
    }
}

impl RequestPath<'_> {
    pub(super) fn add_listener_settings(
        &self,
        section: Option<&Section>,
        options: &ir::ListenerOptions,
        out: &mut Explanation,
    ) {
        if let Some(section) = section {
            let subject = Subject::Listener(self.socket_host(section));
            // An XTelemetryPolicy can set `tracing` by turning it off.
            let mut fields = options.set_fields();
            fields.extend(options.tracing.is_none().then_some("tracing"));
            self.add_merged("listener", &subject, &fields, out);
            for (index, filter) in
                section.spec.filters.iter().flat_map(|it| &it.requests).enumerate()
            {
                let unit = (format!("filters.requests[{index}]"), without_blanks(json!(filter)));
                out.settings.push(Setting::new("listener", unit, &section.owner));
            }
        }
    }

    pub(super) fn add_backend_settings(&self, backend: &ir::Backend, out: &mut Explanation) {
        let Some(name) = &backend.cluster else { return };
        let options = self.proxy.clusters.get(name).and_then(|cluster| cluster.options.as_ref());
        let mut fields = options.map_or(Vec::new(), |options| options.set_fields());
        fields.extend(["validation", "tls", "failover"]);
        fields.extend(
            backend
                .filters
                .as_ref()
                .and_then(|own| own.session.as_ref())
                .map(|_| "sessionPersistence"),
        );
        self.add_merged(&format!("backend {name}"), &Subject::Cluster(name.clone()), &fields, out);
    }

    pub(super) fn add_rule_settings(
        &self,
        section: Option<&Section>,
        rule: &ir::Rule,
        out: &mut Explanation,
    ) {
        let subject = section.map(|section| Subject::rule(self.socket_host(section), rule));
        let decision = subject.and_then(|subject| self.world.translation.trace.get(&subject));
        let decision = decision.cloned().unwrap_or_default();
        out.policies.splice(..0, self.written_policies(&decision));
        if rule.action == (ir::Action::Respond { status: 500 }) && ir::is_default(&*rule.filters) {
            return;
        }
        for (policy, fields) in &decision.protection {
            let spec = self.spec(policy);
            let setting = |field: &&str| {
                Setting::new("rule", (field.to_string(), spec[field].clone()), policy)
            };
            out.settings.extend(fields.iter().map(setting));
        }
        let spec = &self.spec(&rule.origin.route)["rules"][rule.origin.rule];
        out.settings.extend(own_settings(rule, spec, &decision));
        for Attachment { policy, .. } in &decision.policies {
            let spec = self.spec(policy);
            let fields = spec.as_object().into_iter().flatten();
            for unit in fields.flat_map(|(field, value)| units(field, value)) {
                let source =
                    decision.source(&unit.0).filter(|it| it.winner.as_ref() == Some(policy));
                out.settings.extend(source.map(|it| Setting::new("rule", unit, policy).over(it)));
            }
        }
        let ir::Action::Forward(forward) = &rule.action else { return };
        for (backend, spec) in forward.backends.iter().zip(items(&spec["backendRefs"])) {
            let Some(name) = &backend.cluster else { continue };
            let setting =
                |unit| Setting::new(&format!("backend {name}"), unit, describe_rule(rule));
            out.settings.extend(filters(spec).into_iter().map(setting));
        }
    }

    /// Lists the subject's policies, and those of `fields` that one of them sets.
    fn add_merged(&self, of: &str, subject: &Subject, fields: &[&str], out: &mut Explanation) {
        let Some(decision) = self.world.translation.trace.get(subject) else { return };
        for policy in self.written_policies(decision) {
            if !out.policies.contains(&policy) {
                out.policies.push(policy);
            }
        }
        for source in fields.iter().filter_map(|field| decision.source(field)) {
            let Some(policy) = &source.winner else { continue };
            let spec = self.spec(policy);
            let Some(value) = spec.pointer(&format!("/{}", source.field.replace('.', "/"))) else {
                continue;
            };
            out.settings
                .push(Setting::new(of, (source.field.clone(), value.clone()), policy).over(source));
        }
    }

    fn socket_host(&self, section: &Section) -> SocketHost {
        let socket = ir::Socket { transport: ir::Transport::Tcp, port: self.request.port };
        SocketHost { gateway: self.gateway.clone(), socket, hostname: section.hostname() }
    }

    /// As it was written.
    fn spec(&self, id: &ObjectId) -> Value {
        let spec = self.world.snapshot.get(id).map(|it| it.spec_as_json()).unwrap_or_default();
        // In our own kinds, an empty list turns something off.
        if id.kind.info().group == OUR_GROUP { spec } else { without_blanks(spec) }
    }

    /// An Ingress's annotations are told by their settings.
    fn written_policies(&self, decision: &Decision) -> Vec<String> {
        let written = decision.policies.iter().filter(|it| !it.policy.is_made());
        written.map(|it| self.describe(it)).collect()
    }

    fn describe(&self, Attachment { policy, target, section }: &Attachment) -> String {
        let spec = self.spec(policy);
        let fields = spec.as_object().into_iter().flatten().map(|(field, _)| field.as_str());
        let fields = Vec::from_iter(
            fields.filter(|field| !["targetRefs", "targetSelectors"].contains(field)),
        )
        .join(", ");
        let section = section.as_ref().map(|name| format!(" section {name}")).unwrap_or_default();
        let fault =
            self.refusal(policy).map(|it| format!("; it is invalid: {it}")).unwrap_or_default();
        format!("{policy}, on {target}{section}: {fields}{fault}")
    }

    /// Why a policy of ours is not accepted.
    fn refusal(&self, id: &ObjectId) -> Option<&str> {
        let verdict = self.world.translation.verdicts.get(id)?;
        let Body::Own { fault: Some(fault), ancestors, .. } = &verdict.body else { return None };
        // One that only lacks a collector sets its other fields.
        (!ancestors.iter().any(|ancestor| ancestor.outcome.is_accepted())).then_some(&fault.message)
    }
}

/// Our types for Gateway API serialise the fields that are unset too.
fn without_blanks(value: Value) -> Value {
    let is_blank = |value: &Value| value.is_null() || value.as_array().is_some_and(Vec::is_empty);
    match value {
        Value::Array(items) => items.into_iter().map(without_blanks).collect(),
        Value::Object(fields) => {
            let set = fields.into_iter().filter(|(_, value)| !is_blank(value));
            set.map(|(name, value)| (name, without_blanks(value))).collect()
        }
        scalar => scalar,
    }
}

/// The rule's own fields and filters.
fn own_settings(rule: &ir::Rule, spec: &Value, decision: &Decision) -> Vec<Setting> {
    let plain = ["timeouts", "retry", "sessionPersistence"].into_iter();
    let own =
        plain.flat_map(|field| spec.get(field).map_or(Vec::new(), |value| units(field, value)));
    let setting = |unit| {
        let setting = Setting::new("rule", unit, describe_rule(rule));
        match decision.source(claim(&setting)) {
            Some(source) => setting.over(source),
            None => setting,
        }
    };
    own.chain(filters(spec)).map(setting).collect()
}

/// The field of a policy that a setting leaves no room for.
fn claim(setting: &Setting) -> &str {
    match &*setting.field {
        "timeouts.backendRequest" => "retry.perTryTimeout",
        "urlRewrite" if setting.value.get("path").is_some() => "pathRewrite",
        field => field,
    }
}

fn filters(holder: &Value) -> Vec<(String, Value)> {
    let fields = items(&holder["filters"]).iter().filter_map(Value::as_object).flatten();
    let unit = |(field, value): (&String, &Value)| match field.strip_suffix("HeaderModifier") {
        Some(side) => units(&format!("{side}Headers"), value),
        None => units(field, value),
    };
    fields.filter(|(field, _)| *field != "type").flat_map(unit).collect()
}

/// The parts of a field that are won and lost separately.
fn units(field: &str, value: &Value) -> Vec<(String, Value)> {
    let entries = value.as_object().into_iter().flatten();
    match field {
        "timeouts" => {
            entries.map(|(name, limit)| (format!("{field}.{name}"), limit.clone())).collect()
        }
        "retry" => {
            let (each_try, rest): (Vec<_>, Vec<_>) =
                entries.partition(|(name, _)| *name == "perTryTimeout");
            let rest =
                (field.to_owned(), rest.into_iter().map(|(name, it)| (name, it.clone())).collect());
            let each_try =
                each_try.into_iter().map(|(name, it)| (format!("{field}.{name}"), it.clone()));
            std::iter::once(rest).chain(each_try).collect()
        }
        "requestHeaders" | "responseHeaders" => {
            let changes =
                entries.flat_map(|(verb, headers)| items(headers).iter().map(move |it| (verb, it)));
            let unit = |(verb, header): (&String, &Value)| {
                let name = header["name"].as_str().or(header.as_str()).unwrap_or_default();
                let template = header.get("template").map(|it| json!({ "template": it }));
                let value = header.get("value").cloned().or(template);
                let change = value.map_or(json!(verb), |value| json!({ verb: value }));
                (format!("{field}.{}", name.to_ascii_lowercase()), change)
            };
            changes.map(unit).collect()
        }
        _ => vec![(field.to_owned(), value.clone())],
    }
}
