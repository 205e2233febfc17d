//! Resolves a route's references to backends, for one Gateway.

use std::sync::Arc;

use crate::api::core::{self, PortProtocol, Service, ServiceType};
use crate::api::{Key, Kind, ObjectId};
use crate::gatewayapi::cluster::{self, Backend, Tls};
use crate::gatewayapi::endpoints::ServicePort;
use crate::gatewayapi::engine::Cx;
use crate::gatewayapi::fault::{Fault, Field, INVALID};
use crate::gatewayapi::gateway::ClientCertificates;
use crate::gatewayapi::policy::{self, Contenders, Effect, backend_tls};
use crate::gatewayapi::reference::{Reference, not_found, resource_name};
use crate::ir::{self, BackendProtocol};

const NOT_FOUND: &str = "BackendNotFound";
const UNSUPPORTED_PROTOCOL: &str = "UnsupportedProtocol";

/// What a route sends to a backend.
#[derive(Clone, Copy, PartialEq)]
pub enum Traffic {
    Http,
    Grpc,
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

/// What a Gateway's config needs if the route is served.
#[derive(Default)]
pub struct Needs {
    pub backends: Vec<(ir::Name, Arc<Backend>)>,
    policies: Vec<(ObjectId, Effect)>,
}

impl Needs {
    pub fn emit(&self, cx: &Cx, route: &ObjectId, gateway: &Key, parts: &mut Vec<ir::PartId>) {
        for (name, backend) in &self.backends {
            let row = (route.clone(), backend.clone());
            cx.emit::<cluster::Wanted>((gateway.clone(), name.clone()), row);
            parts.extend(backend.parts(name));
        }
        self.policies.iter().for_each(|(id, effect)| policy::record(cx, gateway, id, effect));
    }
}

/// A reference that fails gives `None`, and adds to `unresolved`.
pub struct Resolver<'a> {
    cx: &'a Cx<'a>,
    pub route: &'a ObjectId,
    gateway: &'a Key,
    pub needs: Needs,
    pub unresolved: Vec<Fault>,
}

impl<'a> Resolver<'a> {
    pub fn new(cx: &'a Cx<'a>, route: &'a ObjectId, gateway: &'a Key) -> Self {
        Self { cx, route, gateway, needs: Needs::default(), unresolved: Vec::new() }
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

    pub fn udp_port(
        &mut self,
        at: &Field,
        reference: Reference,
        port: Option<i32>,
    ) -> Option<ServicePort> {
        let result = self.service_id(at, reference).and_then(|id| {
            let port = find_port(at, &id, self.service(at, &id)?, port, PortProtocol::Udp)?;
            Ok(service_port(id, port))
        });
        result.map_err(|fault| self.unresolved.push(fault)).ok()
    }

    fn try_cluster(
        &mut self,
        at: &Field,
        reference: Reference,
        port: Option<i32>,
        traffic: Traffic,
    ) -> Result<Resolved, Fault> {
        let id = self.service_id(at, reference)?;
        let service = self.service(at, &id);
        let policies = (traffic != Traffic::Opaque)
            .then(|| Contenders::on(self.cx, Kind::BackendTLSPolicy, &id));
        let exists = |section: Option<&str>| {
            let has = |s: &Service| section.is_none_or(|n| s.ports.iter().any(|p| p.name == n));
            service.as_deref().is_ok_and(has)
        };
        self.needs.policies.extend(policies.iter().flat_map(|policies| policies.astray(exists)));

        let port = find_port(at, &id, service?, port, PortProtocol::Tcp)?;
        let policy = policies.and_then(|all| all.winner(&port.name, &mut self.needs.policies));
        let tls = policy.map(|policy| self.tls(at, policy)).transpose()?;
        let (protocol, suffix, websocket) = dialect(port, traffic, tls.is_some())
            .map_err(|problem| at.fault(UNSUPPORTED_PROTOCOL, format_args!("{id} {problem}")))?;

        let name: ir::Name = format!("{}/{}{suffix}", resource_name(&id.key), port.port).into();
        let backend = Backend { port: service_port(id, port), protocol, tls };
        if let Some(policy) = policy {
            let applied = Effect::Applied(backend.parts(&name).collect());
            self.needs.policies.push((policy.clone(), applied));
        }
        self.needs.backends.push((name.clone(), Arc::new(backend)));
        Ok(Resolved { cluster: name, websocket })
    }

    fn service_id(&self, at: &Field, reference: Reference) -> Result<ObjectId, Fault> {
        reference.permitted(self.cx, self.route, at, &[Kind::Service], "InvalidKind")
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
        let problem = match (settings, self.cx.get::<ClientCertificates>(self.gateway)) {
            (Some(settings), Some(Ok(certificate))) => {
                let tls = Tls { policy: settings.clone(), client_certificate: certificate.clone() };
                return Ok(Box::new(tls));
            }
            (None, _) => format!("{policy} is not accepted; its conditions say why"),
            _ => format!(
                "the client certificate of Gateway {} is unusable; its conditions say why",
                self.gateway
            ),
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
    port: &core::ServicePort,
    traffic: Traffic,
    tls: bool,
) -> Result<(BackendProtocol, &'static str, bool), String> {
    use BackendProtocol::{Http1, Http2, Tcp};
    match (traffic, port.app_protocol.as_deref().unwrap_or_default()) {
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
