//! Each filter and setting that is in effect, as it was written and with its source.
//!
//! The IR keeps no sources, which every route would pay for. They are found again here, from the
//! specs and the order of precedence.

use serde::Serialize;
use serde_json::{Value, json};

use super::backends::Target;
use super::policies::{self, Level, Policy, without_blanks};
use super::{Explanation, Passage};
use crate::api::{Kind, ObjectId};
use crate::inspect::describe_rule;
use crate::inspect::sections::Section;
use crate::ir::{self, Settings};
use crate::json::items;

/// The fields of a TrafficPolicy that add up rather than merge, in the order in which they run.
const PROTECTION: [&str; 9] = [
    "csrf",
    "authenticationMode",
    "apiKey",
    "jwt",
    "basicAuth",
    "oidc",
    "externalAuth",
    "authorization",
    "globalRateLimit",
];
const WAIVERS: [&str; 2] = ["exemptions", "optOutOfInheritedProtection"];
/// Those that mean nothing to a rule that reaches no backend.
const FORWARDING: [&str; 3] = ["timeouts", "retry", "pathRewrite"];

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
}

impl Passage<'_> {
    pub(super) fn add_listener_settings(
        &self,
        section: Option<&Section>,
        options: &ir::ListenerOptions,
        out: &mut Explanation,
    ) {
        let gateway = ObjectId::gateway(self.gateway);
        // Cleartext listeners on a port share their connections, and so their settings.
        let sharing = self.sections.iter().filter(|it| {
            it.owner == gateway
                && (!self.request.is_tls || section.is_some_and(|own| own.spec == it.spec))
        });
        let names = Vec::from_iter(sharing.map(|section| section.spec.name.as_str()));
        let policies = policies::reaching(
            self.world,
            Kind::ListenerPolicy,
            &[(&gateway, &names), (&gateway, &[])],
        );
        out.add_merged("listener", &options.set_fields(), &policies);
    }

    pub(super) fn add_backend_settings(
        &self,
        target: &Target,
        name: &ir::Name,
        out: &mut Explanation,
    ) {
        let (of, cluster) = (format!("backend {name}"), self.proxy.clusters.get(name));
        let levels: [Level; 2] = [(&target.id, &[target.port_name]), (&target.id, &[])];
        let fields =
            cluster.and_then(|it| it.options.as_ref()).map_or(Vec::new(), |it| it.set_fields());
        out.add_merged(
            &of,
            &fields,
            &policies::reaching(self.world, Kind::BackendConfigPolicy, &levels),
        );
        let fields: &[_] =
            if cluster.is_some_and(|it| it.tls.is_some()) { &["validation"] } else { &[] };
        out.add_merged(
            &of,
            fields,
            &policies::reaching(self.world, Kind::BackendTLSPolicy, &levels),
        );
    }

    pub(super) fn add_rule_settings(
        &self,
        section: Option<&Section>,
        rule: &ir::Rule,
        out: &mut Explanation,
    ) {
        let (route, gateway) = (&rule.origin.route, ObjectId::gateway(self.gateway));
        let owner = section.map_or(&gateway, |section| &section.owner);
        let rule_name = Vec::from_iter(rule.origin.rule_name.as_deref());
        let listener = Vec::from_iter(section.map(|section| section.spec.name.as_str()));
        // A rule with no name has no level of its own.
        let own = (!rule_name.is_empty()).then_some((route, &rule_name[..]));
        let inherited: [Level; 4] =
            [(route, &[]), (owner, &listener), (owner, &[]), (&gateway, &[])];
        let levels = Vec::from_iter(own.into_iter().chain(inherited));
        let mut policies = policies::reaching(self.world, Kind::TrafficPolicy, &levels);
        out.policies.splice(..0, policies.iter().map(Policy::describe));
        if matches!(rule.action, ir::Action::Respond { status: 500 })
            && ir::is_default(&*rule.filters)
        {
            return;
        }
        policies.retain(|policy| policy.fault.is_none());
        let spec = self.world.snapshot.get(route).map(|it| it.spec_as_json()).unwrap_or_default();
        let spec = without_blanks(spec["rules"][rule.origin.rule].clone());
        out.settings.extend(protection(rule, &policies));
        out.settings.extend(merged(rule, &spec, &policies));
        let ir::Action::Forward(forward) = &rule.action else { return };
        for (backend, spec) in forward.backends.iter().zip(items(&spec["backendRefs"])) {
            let Some(name) = &backend.cluster else { continue };
            let setting =
                |unit| Setting::new(&format!("backend {name}"), unit, describe_rule(rule));
            out.settings.extend(filters(spec).into_iter().map(setting));
        }
    }
}

impl Explanation {
    /// Credits each field that the config has to the strongest policy that sets it.
    fn add_merged(&mut self, of: &str, fields: &[&str], policies: &[Policy]) {
        let unlisted = Vec::from_iter(
            policies.iter().map(Policy::describe).filter(|it| !self.policies.contains(it)),
        );
        self.policies.extend(unlisted);
        for field in fields {
            let mut setters =
                policies.iter().filter_map(|policy| Some((policy.id, policy.get(field)?)));
            let Some((source, value)) = setters.next() else { continue };
            let overrides = setters.map(|(id, _)| id.to_string()).collect();
            self.settings.push(Setting {
                overrides,
                ..Setting::new(of, (field.to_string(), value.clone()), source)
            });
        }
    }
}

/// The least specific runs first.
fn protection(rule: &ir::Rule, policies: &[Policy]) -> Vec<Setting> {
    let is_on = |policy: &Policy, field| policy.get(field) == Some(&json!(true));
    let is_acme = rule.is_acme_challenge();
    let mut settings = Vec::new();
    for policy in policies.iter().rev() {
        let mut nearer = policies.iter().filter(|other| other.distance < policy.distance);
        let opts_out = nearer.any(|other| is_on(other, "optOutOfInheritedProtection"));
        if !(opts_out && is_on(policy, "exemptions.optOut")
            || is_acme && is_on(policy, "exemptions.acmeChallenges"))
        {
            let set = PROTECTION
                .iter()
                .filter_map(|field| Some((field.to_string(), policy.get(field)?.clone())));
            settings.extend(set.map(|unit| Setting::new("rule", unit, policy.id)));
        }
    }
    settings
}

/// The rule's own fields, and then whatever they leave to each policy in turn.
fn merged(rule: &ir::Rule, spec: &Value, policies: &[Policy]) -> Vec<Setting> {
    let plain = ["timeouts", "retry", "sessionPersistence"].into_iter();
    let own =
        plain.flat_map(|field| spec.get(field).map_or(Vec::new(), |value| units(field, value)));
    let mut settings = Vec::from_iter(
        own.chain(filters(spec)).map(|unit| Setting::new("rule", unit, describe_rule(rule))),
    );
    let forwards = matches!(rule.action, ir::Action::Forward(_));
    for policy in policies {
        let fields = policy
            .spec
            .as_object()
            .into_iter()
            .flatten()
            .map(|(field, value)| (field.as_str(), value));
        let merging = fields.filter(|(field, _)| {
            !PROTECTION.contains(field)
                && !WAIVERS.contains(field)
                && (forwards || !FORWARDING.contains(field))
        });
        let claimed = settings.len();
        for unit in merging.flat_map(|(field, value)| units(field, value)) {
            match settings[..claimed].iter_mut().find(|setting| claim(setting) == unit.0) {
                Some(stronger) => stronger.overrides.push(policy.id.to_string()),
                None => settings.push(Setting::new("rule", unit, policy.id)),
            }
        }
    }
    settings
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
                let change =
                    header.get("value").map_or(json!(verb), |value| json!({ verb: value }));
                (format!("{field}.{}", name.to_ascii_lowercase()), change)
            };
            changes.map(unit).collect()
        }
        _ => vec![(field.to_owned(), value.clone())],
    }
}
