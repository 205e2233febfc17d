//! Makes a backend reference into a cluster, with the policies on that backend applied.

use std::sync::Arc;

use super::attach::AttachedPolicies;
use super::{backend_config, backend_tls};
use crate::api::core::PortProtocol;
use crate::api::policy::BackendRef;
use crate::api::{Key, Kind, ObjectId};
use crate::gatewayapi::engine::{Cx, tables};
use crate::gatewayapi::report::effect::{self, Effect};
use crate::gatewayapi::report::fault::{Fault, INVALID};
use crate::gatewayapi::report::field::Field;
use crate::gatewayapi::report::trace::{self, Decision, FieldSource, Subject};
use crate::gatewayapi::resolve::backend::{self, Target, Traffic, UNSUPPORTED_PROTOCOL, dialect};
use crate::gatewayapi::resolve::endpoints::Destination;
use crate::gatewayapi::resolve::reference::Reference;
use crate::gatewayapi::resolve::secret::{ClientCertificates, SecretId};
use crate::ir;

tables! {
    /// A row from each route that uses a cluster. They all agree on its backend.
    pub WantedClusters: (Key, ir::Name) => (ObjectId, Arc<Backend>);
}

#[derive(PartialEq)]
pub struct Backend {
    pub destination: Destination,
    pub protocol: ir::BackendProtocol,
    pub tls: Option<Box<Tls>>,
    pub options: Option<Box<ir::ClusterOptions>>,
}

#[derive(PartialEq)]
pub struct Tls {
    pub policy: Arc<backend_tls::Settings>,
    pub client_certificate: Option<SecretId>,
}

impl Backend {
    pub fn parts(&self, name: &ir::Name) -> impl Iterator<Item = ir::PartId> {
        let secrets = self.tls.iter().flat_map(|t| [&t.policy.ca_bundle, &t.client_certificate]);
        secrets.flatten().map(SecretId::part).chain([ir::Part::Cluster(name).id()])
    }
}

pub struct Resolved {
    pub cluster: ir::Name,
    pub websocket: bool,
}

/// What a Gateway's config needs if a route, or a policy, is served.
#[derive(Default, PartialEq)]
pub struct Needs {
    pub backends: Vec<(ir::Name, Arc<Backend>)>,
    pub secrets: Vec<SecretId>,
    pub policies: Vec<(ObjectId, Effect)>,
}

impl Needs {
    pub fn extend(&mut self, more: &Self) {
        self.backends.extend_from_slice(&more.backends);
        self.secrets.extend_from_slice(&more.secrets);
        self.policies.extend_from_slice(&more.policies);
    }

    pub fn parts(&self) -> impl Iterator<Item = ir::PartId> {
        let clusters = self.backends.iter().flat_map(|(name, backend)| backend.parts(name));
        clusters.chain(self.secrets.iter().map(SecretId::part))
    }

    pub fn emit(&self, cx: &Cx, user: &ObjectId, gateway: &Key, parts: &mut Vec<ir::PartId>) {
        for (name, backend) in &self.backends {
            let row = (user.clone(), backend.clone());
            cx.emit::<WantedClusters>((gateway.clone(), name.clone()), row);
        }
        for secret in &self.secrets {
            secret.want(cx, gateway);
        }
        effect::record_all(cx, gateway, &self.policies);
        parts.extend(self.parts());
    }
}

/// A reference that fails gives `None`, and adds to `unresolved`.
pub struct Resolver<'a> {
    pub cx: &'a Cx<'a>,
    /// The object whose references these are.
    pub from: &'a ObjectId,
    gateway: Option<&'a Key>,
    pub needs: Needs,
    pub unresolved: Vec<Fault>,
}

impl<'a> Resolver<'a> {
    pub fn new(cx: &'a Cx<'a>, route: &'a ObjectId, gateway: &'a Key) -> Self {
        Self { gateway: Some(gateway), ..Self::for_any_gateway(cx, route) }
    }

    /// For the services that policies call. No Gateway's client certificate is shown to them.
    pub fn for_any_gateway(cx: &'a Cx<'a>, from: &'a ObjectId) -> Self {
        Self { cx, from, gateway: None, needs: Needs::default(), unresolved: Vec::new() }
    }

    pub fn cluster(
        &mut self,
        at: &Field,
        reference: Reference,
        port: Option<i32>,
        traffic: Traffic,
    ) -> Option<Resolved> {
        let result = self.try_cluster(at, reference, port, traffic);
        result.map_err(|fault| self.unresolved.push(fault)).ok()
    }

    /// The cluster of the `backendRef` under `at`, in one of our own kinds.
    pub fn required(
        &mut self,
        at: &Field,
        to: &BackendRef,
        traffic: Traffic,
    ) -> Result<ir::Name, Fault> {
        Ok(self.try_cluster(&at.key("backendRef"), to.into(), to.port, traffic)?.cluster)
    }

    /// The same, where the rest of the object works without it.
    pub fn own(&mut self, at: &Field, to: &BackendRef, traffic: Traffic) -> Option<ir::Name> {
        self.required(at, to, traffic).map_err(|fault| self.unresolved.push(fault)).ok()
    }

    pub fn udp_port(
        &mut self,
        at: &Field,
        reference: Reference,
        port: Option<i32>,
    ) -> Option<Destination> {
        let id = backend::target_id(self.cx, self.from, at, reference);
        let result = id.and_then(|id| self.target(at, &id, port, PortProtocol::Udp));
        result.map(|target| target.destination).map_err(|fault| self.unresolved.push(fault)).ok()
    }

    fn try_cluster(
        &mut self,
        at: &Field,
        reference: Reference,
        port: Option<i32>,
        traffic: Traffic,
    ) -> Result<Resolved, Fault> {
        let id = backend::target_id(self.cx, self.from, at, reference)?;
        let tls_policies = (traffic != Traffic::Opaque)
            .then(|| AttachedPolicies::on(self.cx, Kind::BackendTLSPolicy, &id));
        let config_policies = AttachedPolicies::on(self.cx, Kind::BackendConfigPolicy, &id);
        let exists = |section: Option<&str>| backend::has_section(self.cx, &id, section);
        for policies in tls_policies.iter().chain([&config_policies]) {
            self.needs.policies.extend(policies.astray(exists));
        }

        let target = self.target(at, &id, port, PortProtocol::Tcp)?;
        let policy = tls_policies
            .as_ref()
            .and_then(|all| all.winner(target.section, &mut self.needs.policies));
        let tls = policy.map(|policy| self.tls(at, policy)).transpose()?;
        let (protocol, suffix, websocket) = dialect(target.app_protocol, traffic, tls.is_some())
            .map_err(|problem| at.fault(UNSUPPORTED_PROTOCOL, format_args!("{id} {problem}")))?;

        let anonymous = if tls.is_some() && self.gateway.is_none() { "/anonymous" } else { "" };
        let consent = if traffic == Traffic::Consent { "/2xx" } else { "" };
        let name: ir::Name = format!("{}{suffix}{consent}{anonymous}", target.cluster).into();
        let (part, effects) = (ir::Part::Cluster(&name).id(), &mut self.needs.policies);
        let merge =
            backend_config::merged(self.cx, &config_policies, target.section, part, effects);
        trace::record(self.cx, || {
            let mut decision = Decision { fields: merge.sources(), ..Decision::default() };
            decision.policies.extend(config_policies.traced(&[target.section]));
            let rivals = tls_policies.iter().flat_map(|all| all.traced(&[target.section]));
            let rivals = Vec::from_iter(rivals);
            let losers = rivals.iter().skip(1).map(|rival| rival.policy.clone()).collect();
            let field = "validation".to_owned();
            decision.fields.extend(policy.map(|it| FieldSource {
                field,
                winner: Some(it.clone()),
                losers,
            }));
            decision.policies.extend(rivals);
            (Subject::Cluster(name.clone()), decision)
        });
        let mut options = (!ir::is_default(&merge.settings)).then(|| Box::new(merge.settings));
        if traffic == Traffic::Consent {
            options.get_or_insert_default().any_2xx = Some(true);
        }
        let backend = Backend { destination: target.destination, protocol, tls, options };
        if let Some(policy) = policy {
            let applied = Effect::Applied(backend.parts(&name).collect());
            self.needs.policies.push((policy.clone(), applied));
        }
        self.needs.backends.push((name.clone(), Arc::new(backend)));
        Ok(Resolved { cluster: name, websocket })
    }

    fn target(
        &mut self,
        at: &Field,
        id: &ObjectId,
        port: Option<i32>,
        protocol: PortProtocol,
    ) -> Result<Target<'a>, Fault> {
        // A Backend reports to the Gateways that name it, usable or not.
        if id.kind == Kind::Backend && self.cx.object(id).is_some() {
            self.needs.policies.push((id.clone(), Effect::Applied(Vec::new())));
        }
        backend::target(self.cx, at, id, port, protocol)
    }

    fn tls(&mut self, at: &Field, policy: &ObjectId) -> Result<Box<Tls>, Fault> {
        let settings = self.cx.get::<backend_tls::BackendTlsSettings>(policy);
        let certificate = match self.gateway {
            Some(gateway) => {
                self.cx.get::<ClientCertificates>(gateway).and_then(|c| c.as_ref().ok())
            }
            None => Some(&None),
        };
        let problem = match (settings, certificate) {
            (Some(settings), Some(certificate)) => {
                let tls = Tls { policy: settings.clone(), client_certificate: certificate.clone() };
                return Ok(Box::new(tls));
            }
            (None, _) => format!("{policy} is not accepted; its conditions say why"),
            _ => "the Gateway's client certificate is unusable; its conditions say why".to_owned(),
        };
        self.needs.policies.push((policy.clone(), Effect::Idle(Fault::new(INVALID, &problem))));
        Err(at.fault("InvalidBackendTLS", problem))
    }
}
