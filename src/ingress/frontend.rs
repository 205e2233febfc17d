//! The listeners that take a host's requests: the Gateway's, or one with the host's own certificate.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::headers::{Content, Headers};
use super::host::Host;
use super::interface::{Level, Made, Settings};
use super::names::{made, target};
use super::reader::{Reader, Setting};
use super::values::{self, Url, non_empty};
use super::{backend, pattern, protection};
use crate::api::gateway::{Listener, Protocol};
use crate::api::policy::listener::CIPHERS;
use crate::api::{GATEWAY_GROUP, Key, Kind};
use crate::ir::{Hostname, KeyPair};

#[derive(Default)]
pub struct Frontend {
    /// Whether it is meant to be reached over HTTPS.
    pub has_tls: bool,
    /// Whether the HTTPS listener is a ListenerSet's, and so has none of the Gateway's routes.
    pub is_apart: bool,
    pub http: Option<Parent>,
    pub https: Option<Parent>,
    pub client: Option<ClientAuth>,
    /// The member whose backend ends TLS itself.
    pub passes_to: Option<usize>,
    pub objects: Vec<Made>,
}

/// A Gateway's listener, or with no name a ListenerSet.
pub struct Parent(Key, Option<String>);

impl Parent {
    pub fn reference(&self, from: &str) -> Value {
        let Self(Key { namespace, name }, section) = self;
        let namespace = (**namespace != *from).then_some(namespace);
        let (group, kind) = section.is_none().then_some((GATEWAY_GROUP, "ListenerSet")).unzip();
        json!({ "group": group, "kind": kind, "namespace": namespace, "name": name, "sectionName": section })
    }
}

pub struct ClientAuth {
    /// What an `authorization` rule must ask of the certificate, over HTTPS and over plain HTTP.
    pub tests: (Option<Value>, Option<Value>),
    pub headers: Headers,
    /// An entry of `errorResponses`.
    pub error_page: Option<Value>,
}

/// What a backend behind nginx trusts, and so no client may send.
pub const CLIENT_HEADERS: [&str; 4] =
    ["ssl-client-cert", "ssl-client-verify", "ssl-client-subject-dn", "ssl-client-issuer-dn"];

/// The Gateway's most specific listener for a host.
fn covering<'a>(settings: &'a Settings, protocol: Protocol, host: &str) -> Option<&'a Listener> {
    let port = if protocol == Protocol::Http { settings.http_port } else { settings.https_port };
    let name = |listener: &'a Listener| listener.hostname.as_deref().unwrap_or_default();
    let covers = |name: &str| {
        name.is_empty()
            || name == host
            || name.strip_prefix('*').is_some_and(|end| host.ends_with(end))
    };
    let fitting = settings
        .listeners
        .iter()
        .filter(|it| it.protocol == protocol && it.port == i32::from(port));
    fitting.filter(|it| covers(name(it))).max_by_key(|it| (name(it) == host, name(it).len()))
}

fn is_for(name: &str, host: &str) -> bool {
    let parent = host.split_once('.').map(|(_, parent)| parent);
    name.eq_ignore_ascii_case(host) || name.strip_prefix("*.").is_some_and(|it| Some(it) == parent)
}

/// The member whose `tls` counts, and its Secret for the host. The Secret may be missing.
fn certificate<'h>(host: &'h Host) -> Option<(&'h Reader<'h>, Option<&'h str>)> {
    let with_tls = host.members.iter().filter(|it| !it.source.ingress.spec.tls.is_empty());
    let mut choices = with_tls.map(|member| (member, secret(host, member)));
    let first = choices.next().filter(|_| !host.name.is_empty())?;
    Some([first].into_iter().chain(choices).find(|(_, secret)| secret.is_some()).unwrap_or(first))
}

fn secret<'h>(host: &Host, member: &Reader<'h>) -> Option<&'h str> {
    let named = || member.source.ingress.spec.tls.iter().filter(|it| !it.secret_name.is_empty());
    let listing =
        |name: &str| named().find(|it| it.hosts.iter().any(|it| it.eq_ignore_ascii_case(name)));
    let fitting = || {
        named().find(|entry| match key_pair(member, &entry.secret_name) {
            Some(pair) => pair.dns_names().iter().any(|name| is_for(name, host.name)),
            None => {
                entry.hosts.is_empty() || entry.hosts.iter().any(|name| is_for(name, host.name))
            }
        })
    };
    listing(host.name)
        .or_else(fitting)
        .or_else(|| listing(host.rules_of))
        .map(|it| it.secret_name.as_str())
}

fn key_pair(member: &Reader, name: &str) -> Option<KeyPair> {
    let data = &member.secret(name)?.data;
    KeyPair::new(data.get("tls.crt")?.expose(), data.get("tls.key")?.expose()).ok()
}

/// Which listener ends a host's TLS.
enum Choice<'h> {
    /// One of its own, with a member's Secret.
    Own(&'h Reader<'h>, &'h str),
    Other(Option<Parent>),
}

fn choose<'h>(host: &'h Host, settings: &Settings, has_tls: &mut bool) -> Choice<'h> {
    let on_gateway = covering(settings, Protocol::Https, host.name);
    let parent = || on_gateway.map(|it| Parent(settings.gateway.clone(), Some(it.name.clone())));
    let own = certificate(host);
    *has_tls = own.is_some();
    // So a host keeps its routes when its listener moves to the Gateway.
    if on_gateway.is_some_and(|it| it.hostname.as_deref() == Some(host.name)) {
        return Choice::Other(parent());
    }
    let is_usable = |member: &Reader, name| {
        key_pair(member, name).is_some() || member.trusts() && member.secret(name).is_none()
    };
    if let Some((member, Some(secret))) =
        own.filter(|(it, name)| name.is_some_and(|name| is_usable(it, name)))
    {
        return Choice::Own(member, secret);
    }
    let other = under_wildcard(host, on_gateway, has_tls).or_else(parent);
    match (own, &other) {
        (Some((member, Some(secret))), None) => return Choice::Own(member, secret),
        (Some((member, Some(secret))), Some(_)) => {
            let problem = format_args!(
                "Secret {secret} is missing or unusable, so {} has the default certificate",
                host.name
            );
            member.note(Level::NeedsPerson, "spec.tls", problem);
        }
        (Some((member, None)), None) if host.redirects_to.is_none() => {
            let problem = format_args!(
                "no Secret is for {}, and the Gateway has no default certificate",
                host.name
            );
            member.note(Level::NeedsPerson, "spec.tls", problem);
        }
        _ => {}
    }
    Choice::Other(other)
}

/// The ListenerSet of a wildcard Ingress, if it takes this host's connections.
fn under_wildcard(
    host: &Host,
    on_gateway: Option<&Listener>,
    has_tls: &mut bool,
) -> Option<Parent> {
    let Reader { settings, cluster, .. } = host.members.first()?;
    let limit = on_gateway.and_then(|listener| listener.hostname.as_deref());
    let name = Hostname::new(host.name).ok()?;
    let wider = name.coverers().skip(1).take_while(|it| !it.is_any());
    let wider = Vec::from_iter(wider.take_while(|name| Some(&**name) != limit));
    wider.iter().filter(|name| cluster.has_ingresses(name)).find_map(|name| {
        let wildcard = Host::new(name, settings, *cluster);
        let Choice::Own(owner, _) = choose(&wildcard, settings, &mut false) else { return None };
        *has_tls |= host.wildcard().as_deref() == Some(&**name);
        Some(Parent(Key::new(owner.namespace(), wildcard.listener_set_name(owner)), None))
    })
}

impl Frontend {
    pub fn new(host: &Host, settings: &Settings) -> Self {
        let http = covering(settings, Protocol::Http, host.name);
        let parent = http.map(|it| Parent(settings.gateway.clone(), Some(it.name.clone())));
        let mut frontend = Self { http: parent, ..Self::default() };
        let choice = choose(host, settings, &mut frontend.has_tls);
        if frontend.pass_through(host, settings) {
            return frontend;
        }
        let mut tls = values::Spec::new();
        let owner = if let Choice::Own(owner, _) = choice { Some(owner) } else { None };
        frontend.client = client_auth(host, owner, &mut tls);
        let suites = host.members.iter().find_map(|member| member.get("ssl-ciphers"));
        match suites {
            Some(it) if owner.is_some() && host.leads(it.reader) => {
                tls.extend(values::spec(json!({ "ciphers": ciphers(it) })))
            }
            Some(it) => {
                it.refuse("the host needs a certificate of its own, and to be this namespace's")
            }
            None => {}
        }
        frontend.https = match choice {
            Choice::Other(parent) => parent,
            Choice::Own(owner, secret) => {
                let certificate = json!({ "certificateRefs": [{ "name": secret }] });
                let parent = frontend.add_listener(host, owner, "HTTPS", certificate);
                if !tls.is_empty() {
                    let spec = json!({ "targetRefs": [target(Kind::ListenerSet, &parent.0.name, None)], "tls": tls });
                    let asks = |it: &&Reader| {
                        it.namespace() == owner.namespace() && it.get("auth-tls-secret").is_some()
                    };
                    let source = host.members.iter().find(asks).unwrap_or(owner);
                    frontend.objects.push(made(source, Kind::ListenerPolicy, &parent.0.name, spec));
                }
                Some(parent)
            }
        };
        frontend.is_apart = frontend.https.as_ref().is_some_and(|parent| parent.1.is_none());
        frontend
    }

    /// It is in the namespace of its Secret, so no grant is needed.
    fn add_listener(&mut self, host: &Host, owner: &Reader, protocol: &str, tls: Value) -> Parent {
        let settings = owner.settings;
        let mut namespaces = BTreeSet::from_iter(host.members.iter().map(Reader::namespace));
        namespaces.extend(settings.default_backend.as_ref().map(|key| &*key.namespace));
        let by_name = |names: Value| {
            let test =
                json!({ "key": "kubernetes.io/metadata.name", "operator": "In", "values": names });
            json!({ "from": "Selector", "selector": { "matchExpressions": [test] } })
        };
        let on_gateway = covering(settings, Protocol::Http, host.name)
            .map(|it| json!(it.allowed_routes.namespaces));
        let allowed = match on_gateway {
            // The hosts under it have its certificate, whichever of the Gateway's tenants has them.
            Some(mut tenants)
                if host.name.starts_with('*')
                    && matches!(tenants["from"].as_str(), Some("All" | "Selector")) =>
            {
                if let Some(selector) = tenants["selector"].as_object_mut() {
                    selector.retain(|_, it| *it != json!([]) && *it != json!({}));
                }
                Some(tenants)
            }
            _ => (namespaces.len() > 1).then(|| by_name(json!(namespaces))),
        };
        let Key { namespace, name } = &settings.gateway;
        let listener = json!({
            "name": protocol.to_ascii_lowercase(),
            "hostname": host.name,
            "port": settings.https_port,
            "protocol": protocol,
            "tls": tls,
            "allowedRoutes": { "namespaces": allowed },
        });
        let spec = json!({ "parentRef": { "namespace": namespace, "name": name }, "listeners": [listener] });
        let set = made(owner, Kind::ListenerSet, &host.listener_set_name(owner), spec);
        let parent = Parent(set.id.key.clone(), None);
        self.objects.push(set);
        parent
    }

    /// Says whether the host's TLS goes to a backend as it came.
    fn pass_through(&mut self, host: &Host, settings: &Settings) -> bool {
        let root = host.locate("/");
        let is_free = covering(settings, Protocol::Https, host.name)
            .is_none_or(|it| it.hostname.as_deref() != Some(host.name));
        for (index, member) in host.members.iter().enumerate() {
            let Some(setting) = member.get("ssl-passthrough") else { continue };
            if setting.parse(values::flag) != Some(true)
                || self.passes_to.is_some()
                || host.redirects_to.is_some()
            {
                continue;
            }
            let root = root.filter(|it| host.members[it.member].namespace() == member.namespace());
            match root.filter(|_| host.leads(member) && is_free && !host.name.is_empty()) {
                Some(root) => self.passes_to = Some(root.member),
                None if index == 0 && root.is_none() => setting.refuse("needs the path /, whose Service gets the connections"),
                None => setting.refuse("needs a hostname that is this namespace's, and that no listener of the Gateway has"),
            }
        }
        self.passes_to.is_some()
    }

    /// The listener and the route of a host that is passed through, once it is known to be open.
    pub fn add_passthrough(&mut self, host: &Host, addresses: &[protection::AddressRule]) {
        let Some(owner) = self.passes_to.map(|index| &host.members[index]) else { return };
        let parent = self.add_listener(host, owner, "TLS", json!({ "mode": "Passthrough" }));
        for member in &host.members {
            for name in ["auth-type", "auth-url", "auth-tls-secret"] {
                if let Some(setting) = member.get(name) {
                    setting.note(
                        Level::NeedsPerson,
                        "does not protect what is passed through, as in ingress-nginx",
                    );
                }
            }
        }
        let service = host.locate("/").and_then(|root| backend::reference(owner, root.backend?));
        let authorization = protection::authorization(owner, addresses, None);
        let Some(service) = service.filter(|_| !owner.is_closed()) else { return };
        let name = host.name_for(owner, "tls");
        let spec = json!({
            "parentRefs": [parent.reference(owner.namespace())],
            "hostnames": [host.name],
            "rules": [{ "backendRefs": [service] }],
        });
        self.objects.push(made(owner, Kind::TLSRoute, &name, spec));
        if !authorization.is_null() {
            owner.note(
                Level::Differs,
                "ssl-passthrough",
                "the address lists apply, though nginx skips them",
            );
            let spec = json!({ "targetRefs": [target(Kind::TLSRoute, &name, None)], "authorization": authorization });
            self.objects.push(made(owner, Kind::TrafficPolicy, &name, spec));
        }
    }
}

/// TLS asks for a certificate before there is a path, so the oldest Ingress that wants one decides.
fn client_auth(host: &Host, owner: Option<&Reader>, tls: &mut values::Spec) -> Option<ClientAuth> {
    let mut chosen: Option<(Setting, Value, ClientAuth)> = None;
    for member in host.members.iter().filter(|_| host.redirects_to.is_none()) {
        let Some(setting) = member.get("auth-tls-secret") else { continue };
        let Some((policy, auth)) = read_client_auth(setting) else { continue };
        if owner.is_none_or(|owner| owner.namespace() != member.namespace()) || !host.leads(member)
        {
            setting.refuse(
                "the host must be this namespace's, with a certificate of its own in spec.tls",
            );
        } else if chosen
            .as_ref()
            .is_some_and(|(_, first, its)| *first != policy || its.tests != auth.tests)
        {
            setting.refuse(
                "an older Ingress of the host asks for other certificates; make them agree",
            );
        } else if chosen.is_none() {
            chosen = Some((setting, policy, auth));
        }
    }
    let (_, policy, auth) = chosen?;
    tls.insert("clientCertificates".into(), policy);
    Some(auth)
}

fn read_client_auth(setting: Setting) -> Option<(Value, ClientAuth)> {
    let reader = setting.reader;
    let mode = reader.get("auth-tls-verify-client").and_then(|setting| {
        setting.parse(|text| match text {
            "on" | "off" | "optional" | "optional_no_ca" => Ok(text),
            _ => Err("must be on, off, optional or optional_no_ca"),
        })
    });
    let mode = Some(mode.unwrap_or("on")).filter(|mode| *mode != "off")?;
    let name = setting.local_name()?;
    match reader.secret(name).map(|secret| &secret.data) {
        Some(data) if data.contains_key("ca.crl") => {
            setting.refuse("its ca.crl is not checked, so a revoked certificate would pass")
        }
        Some(data) if data.contains_key("ca.crt") => {}
        None if reader.trusts() => {}
        _ => {
            setting.refuse(format_args!("Secret {name} is missing, or has no ca.crt"));
            return None;
        }
    }
    let subject =
        reader.get("auth-tls-match-cn").and_then(|it| it.parse(|text| pattern::whole(text, false)));
    let page = reader.get("auth-tls-error-page").filter(|_| mode == "on").and_then(|setting| {
        setting.parse(|text| match Url::parse(text)? {
            _ if text.contains('$') => Err("must have no variable"),
            _ => Ok(json!({ "codes": [403], "source": "Proxy", "redirectURL": text })),
        })
    });
    let any = (mode == "on").then(|| json!({}));
    let test = subject.map(|pattern| json!({ "subjectPattern": pattern }));
    let over_https = test.clone().or(any.clone().filter(|_| page.is_some()));

    let mut headers = Headers::default();
    headers.set("ssl-client-subject-dn", Content::variable("clientCertSubject"));
    headers.set("ssl-client-issuer-dn", Content::variable("clientCertIssuer"));
    if reader.flag("auth-tls-pass-certificate-to-upstream") == Some(true) {
        headers.set("ssl-client-cert", Content::variable("clientCert"));
    }
    match mode {
        "on" => headers.set("ssl-client-verify", Content::Literal("SUCCESS".to_owned())),
        _ => reader.note(
            Level::Differs,
            "auth-tls-verify-client",
            "the backend gets no ssl-client-verify",
        ),
    }
    let mode = match mode {
        "on" if page.is_none() => "Required",
        "optional_no_ca" => "Unverified",
        _ => "Optional",
    };
    let policy = json!({ "caCertificateRefs": [{ "kind": "Secret", "name": name }], "mode": mode });
    Some((policy, ClientAuth { tests: (over_https, test.or(any)), headers, error_page: page }))
}

/// The suites of an OpenSSL list that we have.
pub fn ciphers(setting: Setting<'_>) -> Option<Vec<&str>> {
    let mut known = Vec::new();
    for name in
        setting.text.split([':', ',', ' ']).filter(|it| !it.is_empty() && !it.starts_with("TLS_"))
    {
        if !CIPHERS.contains(&name) {
            setting
                .differs("a group of suites, an exclusion or a suite that Envoy lacks is left out");
        } else if !known.contains(&name) {
            known.push(name);
        }
    }
    non_empty(known)
}
