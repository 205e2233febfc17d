//! Resolves references to Services and Backends into clusters.

use std::sync::Arc;

use super::cluster::{self, Backend, Tls};
use super::endpoints::{Destination, ServicePort};
use super::engine::Cx;
use super::fault::{Fault, Field, INVALID};
use super::gateway::ClientCertificates;
use super::policy::{self, Contenders, Effect, backend_config, backend_tls};
use super::reference::{Reference, not_found, resource_name};
use super::{external, secret::Source};
use crate::api::core::{self, PortProtocol, Service, ServiceType};
use crate::api::policy::{BackendRef, backend::AppProtocol};
use crate::api::{Key, Kind, ObjectId};
use crate::ir::{self, BackendProtocol};

const NOT_FOUND: &str = "BackendNotFound";
const UNSUPPORTED_PROTOCOL: &str = "UnsupportedProtocol";

/// What a route sends to a backend.
#[derive(Clone, Copy, PartialEq)]
pub enum Traffic {
    Http,
    Grpc,
    /// Questions to an HTTP authorisation service that may consent with any 2xx.
    Consent,
    /// What was inside a TLS connection that the Gateway ended.
    Decrypted,
    /// Bytes that may already be TLS, so no BackendTLSPolicy applies.
    Opaque,
}

impl Traffic {
    /// What the requests of an HTTPRoute or a GRPCRoute are.
    pub fn of(kind: Kind) -> Self {
        if kind == Kind::GRPCRoute { Self::Grpc } else { Self::Http }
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
    pub secrets: Vec<Source>,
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
        clusters.chain(self.secrets.iter().map(Source::part))
    }

    pub fn emit(&self, cx: &Cx, user: &ObjectId, gateway: &Key, parts: &mut Vec<ir::PartId>) {
        for (name, backend) in &self.backends {
            let row = (user.clone(), backend.clone());
            cx.emit::<cluster::Wanted>((gateway.clone(), name.clone()), row);
        }
        self.secrets.iter().for_each(|secret| _ = secret.want(cx, gateway));
        self.policies.iter().for_each(|(id, effect)| policy::record(cx, gateway, id, effect));
        parts.extend(self.parts());
    }
}

/// A Service's port, or a Backend.
struct Target<'a> {
    /// What a policy's `sectionName` must be to name it.
    section: &'a str,
    app_protocol: &'a str,
    cluster: String,
    destination: Destination,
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
        let id = self.target_id(at, reference);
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
        let id = self.target_id(at, reference)?;
        let tls_policies = (traffic != Traffic::Opaque)
            .then(|| Contenders::on(self.cx, Kind::BackendTLSPolicy, &id));
        let config_policies = Contenders::on(self.cx, Kind::BackendConfigPolicy, &id);
        let object = self.cx.object(&id);
        let ports =
            object.and_then(|object| object.spec::<Service>().ok()).map_or(&[][..], |s| &s.ports);
        let exists = |section: Option<&str>| {
            object.is_some() && section.is_none_or(|name| ports.iter().any(|p| p.name == name))
        };
        for policies in tls_policies.iter().chain([&config_policies]) {
            self.needs.policies.extend(policies.astray(exists));
        }

        let target = self.target(at, &id, port, PortProtocol::Tcp)?;
        let policy =
            tls_policies.and_then(|all| all.winner(target.section, &mut self.needs.policies));
        let tls = policy.map(|policy| self.tls(at, policy)).transpose()?;
        let (protocol, suffix, websocket) = dialect(target.app_protocol, traffic, tls.is_some())
            .map_err(|problem| at.fault(UNSUPPORTED_PROTOCOL, format_args!("{id} {problem}")))?;

        let anonymous = if tls.is_some() && self.gateway.is_none() { "/anonymous" } else { "" };
        let consent = if traffic == Traffic::Consent { "/2xx" } else { "" };
        let name: ir::Name = format!("{}{suffix}{consent}{anonymous}", target.cluster).into();
        let (part, effects) = (ir::Part::Cluster(&name).id(), &mut self.needs.policies);
        let mut options =
            backend_config::merged(self.cx, &config_policies, target.section, part, effects);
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

    fn target_id(&self, at: &Field, reference: Reference) -> Result<ObjectId, Fault> {
        reference.permitted(self.cx, self.from, at, &[Kind::Service, Kind::Backend], "InvalidKind")
    }

    fn target(
        &mut self,
        at: &Field,
        id: &ObjectId,
        port: Option<i32>,
        protocol: PortProtocol,
    ) -> Result<Target<'a>, Fault> {
        if id.kind == Kind::Backend {
            return self.external(at, id);
        }
        let port = find_port(at, id, self.service(at, id)?, port, protocol)?;
        Ok(Target {
            section: &port.name,
            app_protocol: port.app_protocol.as_deref().unwrap_or_default(),
            cluster: format!("{}/{}", resource_name(&id.key), port.port),
            destination: Destination::Service(service_port(id.clone(), port)),
        })
    }

    fn external(&mut self, at: &Field, id: &ObjectId) -> Result<Target<'a>, Fault> {
        let backend = self
            .cx
            .get::<external::Backends>(id)
            .ok_or_else(|| at.fault(NOT_FOUND, not_found(id)))?;
        self.needs.policies.push((id.clone(), Effect::Applied(Vec::new())));
        let app_protocol = match backend {
            Ok(AppProtocol::Http) => "",
            Ok(AppProtocol::H2c) => "kubernetes.io/h2c",
            Ok(AppProtocol::WebSocket) => "kubernetes.io/ws",
            Err(fault) => {
                return Err(
                    at.fault(NOT_FOUND, format_args!("{id} is unusable: {}", fault.message))
                );
            }
        };
        let (cluster, destination) =
            (external::cluster_name(id), Destination::External(id.clone()));
        Ok(Target { section: "", app_protocol, cluster, destination })
    }

    fn service(&self, at: &Field, id: &ObjectId) -> Result<&'a Service, Fault> {
        let object = self.cx.object(id).ok_or_else(|| at.fault(NOT_FOUND, not_found(id)))?;
        let unusable = |defect| at.fault(NOT_FOUND, format_args!("{id} is unusable: {defect}"));
        let service = object.spec::<Service>().map_err(unusable)?;
        if service.r#type == ServiceType::ExternalName {
            let problem = format!("{id} is an ExternalName; use a Service that has endpoints");
            return Err(at.fault("InvalidKind", problem));
        }
        Ok(service)
    }

    fn tls(&mut self, at: &Field, policy: &ObjectId) -> Result<Box<Tls>, Fault> {
        let settings = self.cx.get::<backend_tls::Usable>(policy);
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

fn find_port<'s>(
    at: &Field,
    id: &ObjectId,
    service: &'s Service,
    number: Option<i32>,
    protocol: PortProtocol,
) -> Result<&'s core::ServicePort, Fault> {
    let at = at.key("port");
    let number = *at.required(&number).map_err(|fault| fault.because(NOT_FOUND))?;
    let mut ports = service.ports.iter().filter(|port| port.port == number).peekable();
    if ports.peek().is_none() {
        let problem = format!("{id} has no port {number}; use one of its spec.ports[].port");
        return Err(at.fault(NOT_FOUND, problem));
    }
    ports.find(|port| port.protocol == protocol).ok_or_else(|| {
        let wanted = if protocol == PortProtocol::Udp { "UDP" } else { "TCP" };
        let problem = format!("port {number} of {id} is not {wanted}; use one that is");
        at.fault(UNSUPPORTED_PROTOCOL, problem)
    })
}

fn service_port(id: ObjectId, port: &core::ServicePort) -> ServicePort {
    ServicePort {
        service: id.key,
        name: port.name.as_str().into(),
        protocol: port.protocol.clone(),
    }
}

/// How to speak to a port, the suffix of the cluster that does so, and whether WebSockets pass.
fn dialect(
    app_protocol: &str,
    traffic: Traffic,
    tls: bool,
) -> Result<(BackendProtocol, &'static str, bool), String> {
    use BackendProtocol::{Http1, Http2, Tcp};
    match (traffic, app_protocol) {
        (Traffic::Consent, _) => dialect(app_protocol, Traffic::Http, tls),
        (Traffic::Opaque | Traffic::Decrypted, _) => {
            Ok((Tcp, if tls { "/tls" } else { "/tcp" }, false))
        }
        (_, "kubernetes.io/h2c" | "grpc") => Ok((Http2, "", false)),
        (Traffic::Http, "kubernetes.io/wss") if !tls => {
            Err("has appProtocol kubernetes.io/wss; attach a BackendTLSPolicy to it".into())
        }
        (Traffic::Http, "kubernetes.io/ws" | "kubernetes.io/wss") => Ok((Http1, "", true)),
        (_, other) if other.starts_with("kubernetes.io/") => {
            Err(format!("has appProtocol {other:?}, which this route cannot speak; change it"))
        }
        (Traffic::Http, _) => Ok((Http1, "", false)),
        (Traffic::Grpc, _) => Ok((Http2, "/h2", false)),
    }
}
