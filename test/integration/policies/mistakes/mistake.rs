//! The mistakes that are made in a case, and what each must lead to.
//!
//! Two are never made. A misspelt field name makes `run` refuse the whole file, and a Gateway that
//! does not decode gets no new config, so neither changes what a proxy serves.

use fastrand::Rng;
use serde_json::{Value, json};

use super::case::{CHALLENGE, Case, GROUP, Guard, Level};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mistake {
    LostCertificate,
    InvalidListener,
    RepeatedListener,
    BadRegex,
    BadSecondMatch,
    BadHostname,
    MisspeltParentSection,
    RenamedRule,
    MisspeltTarget,
    MalformedTargets,
    NullProtection,
    RewrittenChallenge,
    InvalidListenerPolicy,
    LostCredentials,
    // The rest are made in any one field.
    WrongType,
    /// A list is written as its first item, or a number as text.
    WrongShape,
    Null,
    Empty,
    Misspelt,
}

use Mistake::*;

pub const PARTICULAR: [Mistake; 14] = [
    LostCertificate,
    InvalidListener,
    RepeatedListener,
    BadRegex,
    BadSecondMatch,
    BadHostname,
    MisspeltParentSection,
    RenamedRule,
    MisspeltTarget,
    MalformedTargets,
    NullProtection,
    RewrittenChallenge,
    InvalidListenerPolicy,
    LostCredentials,
];
pub const GENERIC: [Mistake; 5] = [WrongType, WrongShape, Null, Empty, Misspelt];

const MATCH: &str = "/route/rules/0/matches/0";

/// A mistake that was made.
pub struct Made {
    pub mistake: Mistake,
    /// A JSON pointer into the case's parts.
    pub at: String,
    pub case: Case,
}

impl Mistake {
    /// `None` if the case has no place for it.
    pub fn make(self, valid: &Case, random: &mut Rng) -> Option<Made> {
        let (at, value) = self.edit(valid, random)?;
        let mut case = valid.clone();
        let (parent, field) = at.rsplit_once('/')?;
        match (case.parts.pointer_mut(parent)?, value) {
            (Value::Object(fields), Some(value)) => drop(fields.insert(field.to_owned(), value)),
            (Value::Object(fields), None) => drop(fields.remove(field)?),
            (Value::Array(items), Some(value)) => match items.get_mut(field.parse::<usize>().ok()?)
            {
                Some(item) => *item = value,
                None => items.push(value),
            },
            _ => return None,
        }
        let made = Made { mistake: self, at, case };
        let is_left_out = made.is_another_valid_config() || made.reaches_other_cases();
        (made.case.parts != valid.parts && !is_left_out).then_some(made)
    }

    /// Where to write, and what. No value removes what is there.
    fn edit(self, case: &Case, random: &mut Rng) -> Option<(String, Option<Value>)> {
        let set = |at: &str, value: Value| (at.to_owned(), Some(value));
        let remove = |at: &str| (at.to_owned(), None);
        let host = case.parts["listener"]["hostname"].as_str()?;
        let regex = |value| json!({ "type": "RegularExpression", "value": value });
        let bad_header = json!([{ "type": "RegularExpression", "name": "a", "value": "(?=b)" }]);
        let target = &case.parts["policy"]["targetRefs"][0];
        let choices = match self {
            LostCertificate => vec![remove("/cert"), set("/cert/tls.key", json!("lost"))],
            InvalidListener => vec![
                set("/listener/tls/mode", json!("Other")),
                set("/listener/protocol", json!("https")),
                set("/listener/hostname", json!(host.to_uppercase())),
            ],
            RepeatedListener => {
                let mut twin = case.parts["listener"].clone();
                twin["name"] = format!("{}-twin", case.name).into();
                vec![set("/twin", twin)]
            }
            BadRegex => vec![
                set(&format!("{MATCH}/headers"), bad_header),
                if case.is_grpc {
                    let method = json!({ "type": "RegularExpression", "service": "admin(?=.).+" });
                    set(&format!("{MATCH}/method"), method)
                } else {
                    set(&format!("{MATCH}/path"), regex("/admin(?=/).+"))
                },
            ],
            BadSecondMatch => {
                vec![set("/route/rules/0/matches/1", json!({ "headers": bad_header }))]
            }
            BadHostname => vec![
                set("/route/hostnames/0", json!(host.to_uppercase())),
                set("/route/hostnames/0", json!(format!("{host}:443"))),
                set("/route/hostnames/1", json!("not_a_name")),
            ],
            MisspeltParentSection => vec![set("/route/parentRefs/0/sectionName", json!("htpp"))],
            RenamedRule if case.level == Level::Rule && !target.is_null() => vec![
                set("/route/rules/0/name", json!("staff")),
                remove("/route/rules/0/name"),
                set("/policy/targetRefs/0/sectionName", json!("admn")),
            ],
            MisspeltTarget => vec![set("/policy/targetRefs/0/name", json!("admn"))],
            MalformedTargets => vec![
                set("/policy/targetRefs", target.clone()),
                set("/policy/targetRefs/1", json!({ "group": GROUP, "kind": "HTTPRoute" })),
                remove("/policy/targetRefs/0/group"),
                remove("/policy/targetRefs/0/kind"),
            ],
            NullProtection => (["basicAuth", "apiKey", "jwt", "authorization"].into_iter())
                .filter(|field| case.parts["policy"].get(field).is_some())
                .map(|field| set(&format!("/policy/{field}"), Value::Null))
                .collect(),
            // A policy on one rule does not reach the new one.
            RewrittenChallenge if !case.is_grpc && case.level != Level::Rule => {
                let path = json!({ "type": "ReplaceFullPath", "replaceFullPath": "/admin/users" });
                let rule = json!({
                    "matches": [{ "path": { "type": "Exact", "value": CHALLENGE } }],
                    "filters": [{ "type": "URLRewrite", "urlRewrite": { "path": path } }],
                    "backendRefs": [{ "name": "app", "port": 80 }],
                });
                vec![set("/route/rules/1", rule)]
            }
            InvalidListenerPolicy => vec![
                set("/balancer/clientIP/trustedCIDRs/0", json!("127.0.0.0/33")),
                set("/balancer/clientIP", Value::Null),
                set("/balancer/timeouts/streamIdle", json!("soon")),
            ],
            LostCredentials => vec![remove("/secret"), remove("/issuer"), remove("/ca")],
            RenamedRule | RewrittenChallenge => Vec::new(),
            WrongType | WrongShape | Null | Empty | Misspelt => {
                let mut fields = Vec::new();
                let in_set = if case.is_in_set { &["set", "listener"][..] } else { &[] };
                for role in ["route", "policy", "secret", "issuer", "balancer"].iter().chain(in_set)
                {
                    list_fields(&format!("/{role}"), &case.parts[role], &mut fields);
                }
                let spoil = |(at, value): (String, _)| Some(set(&at, self.spoil(value, random)?));
                fields.into_iter().filter_map(spoil).collect()
            }
        };
        random.choice(choices)
    }

    fn spoil(self, value: &Value, random: &mut Rng) -> Option<Value> {
        Some(match (self, value) {
            (WrongType, _) if random.bool() => json!([value]),
            (WrongType, _) => json!(0.5),
            (WrongShape, Value::Array(items)) => items.first()?.clone(),
            (WrongShape, Value::Number(_) | Value::Bool(_)) => json!(value.to_string()),
            (Null, _) => Value::Null,
            (Empty, Value::Array(_)) => json!([]),
            (Empty, Value::Object(_)) => json!({}),
            (Empty, Value::String(_)) => json!(""),
            (Misspelt, Value::String(text)) => json!(format!("{text}x")),
            _ => return None,
        })
    }
}

fn list_fields<'a>(at: &str, value: &'a Value, fields: &mut Vec<(String, &'a Value)>) {
    let items = value.as_array().into_iter().flatten().enumerate();
    let items = items.map(|(index, item)| (index.to_string(), item));
    let entries = value.as_object().into_iter().flatten().map(|(name, it)| (name.clone(), it));
    for (name, child) in items.chain(entries) {
        let at = format!("{at}/{name}");
        list_fields(&at, child, fields);
        fields.push((at, child));
    }
}

impl Made {
    /// Whether the mistake replaced this field, or something that holds it.
    fn replaces(&self, field: &str) -> bool {
        format!("{field}/").starts_with(&format!("{}/", self.at))
    }

    /// Nothing can tell these from what was meant, so they are left out.
    fn is_another_valid_config(&self) -> bool {
        let (at, guard) = (&self.at, self.case.guard);
        let selects = at.starts_with(MATCH) || at.starts_with("/route/hostnames");
        match self.mistake {
            // The route now names other hosts or requests.
            Misspelt => selects && !at.ends_with("/type") && !at.ends_with("/0/method"),
            // So it does here. And the API server drops a null in a Gateway API kind unseen.
            Null | Empty => {
                selects
                    || self.replaces(MATCH)
                    || guard == Guard::AuthFilter && at == "/route/rules/0/filters"
                    || self.mistake == Null && at == "/listener/tls/frontendValidation"
            }
            _ => false,
        }
    }

    /// A policy that loses its listener's name covers the whole Gateway, and would hide their holes.
    fn reaches_other_cases(&self) -> bool {
        let is_on_listener = self.case.level == Level::Listener || self.at.starts_with("/balancer");
        is_on_listener
            && !self.case.is_in_set
            && self.at.ends_with("/targetRefs/0/sectionName")
            && self.mistake != Misspelt
    }

    /// Whether it took away the only word of what to close. Then `check` must report it instead.
    pub fn leaves_nothing_to_close(&self) -> bool {
        let mut addresses = vec![
            "/route/parentRefs/0/name",
            "/route/hostnames/0",
            "/policy/targetRefs/0/name",
            "/balancer/targetRefs/0/name",
            "/balancer/targetRefs/0/sectionName",
            "/set/parentRef/name",
            "/listener/hostname",
            "/listener/port",
            "/route/rules/0/filters/0",
        ];
        if self.case.level == Level::Listener {
            addresses.extend(["/policy/targetRefs/0/sectionName", "/listener/name"]);
        }
        if self.case.is_in_set {
            // A parent with no kind is a Gateway.
            addresses.push("/route/parentRefs/0/kind");
        }
        let names_another_kind = matches!(self.mistake, Misspelt | Empty)
            && (self.at.ends_with("/kind") || self.at.ends_with("/group"))
            && (self.at.contains("/parentRef") || self.at.contains("/targetRefs"));
        matches!(self.mistake, MisspeltTarget | WrongType | Null | Empty | Misspelt)
            && (names_another_kind || addresses.iter().any(|field| self.replaces(field)))
    }
}
