//! Destinations outside the cluster: Backends and ExternalName Services.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use super::{reference, remote};
use crate::api::core::Service;
use crate::api::policy::backend::{AppProtocol, Backend};
use crate::api::{Object, ObjectId};
use crate::gatewayapi::engine::{Cx, tables};
use crate::gatewayapi::report::effect::{self, Evaluation};
use crate::gatewayapi::report::fault::{Fault, INVALID};
use crate::gatewayapi::report::field::{Field, SPEC};
use crate::ir::{Hostname, Port};

tables! {
    /// What routes need to know of each Backend. It does not change when the addresses do.
    pub Backends: ObjectId => Result<AppProtocol, Fault>;
    /// The IP addresses of each Backend, external XBackend and GatewayExtension.
    pub Addresses: ObjectId => Vec<SocketAddr>;
}

pub fn cluster_name(id: &ObjectId) -> String {
    format!("{}/{}", id.kind, reference::resource_name(&id.key))
}

pub fn translate(cx: &Cx, id: &ObjectId, object: &Arc<Object>) {
    let mut unresolved = None;
    let backend = effect::decoded::<Backend>(object)
        .and_then(|spec| resolve(cx, id, spec, &mut unresolved))
        .map_err(|fault| effect::as_refusal(&fault));
    publish(cx, id, backend, unresolved);
}

pub fn refuse(cx: &Cx, id: &ObjectId, _: &Arc<Object>) {
    publish(cx, id, Err(Fault::internal()), None);
}

fn publish(cx: &Cx, id: &ObjectId, backend: Result<AppProtocol, Fault>, unresolved: Option<Fault>) {
    effect::evaluate(cx, id, Evaluation { refusal: backend.clone().err(), unresolved });
    cx.emit::<Backends>(id.clone(), backend);
}

fn resolve(
    cx: &Cx,
    id: &ObjectId,
    spec: &Backend,
    unresolved: &mut Option<Fault>,
) -> Result<AppProtocol, Fault> {
    check_switch(cx, "Backends")?;
    let mut addresses = Vec::new();
    for (at, endpoint) in SPEC.each("endpoints", SPEC.key("endpoints").listed(&spec.endpoints, 64)?)
    {
        let (port, at) = (at.key("port").port(endpoint.port)?, at.key("host"));
        let is_address = endpoint.host.parse::<IpAddr>().is_ok();
        check_host(&at, &endpoint.host)?;
        match look_up(cx, id, &at, &endpoint.host, port) {
            Ok(found) => addresses.extend(found),
            Err(fault) if is_address => return Err(fault.because(INVALID)),
            Err(fault) if unresolved.is_none() => *unresolved = Some(fault),
            Err(_) => {}
        }
    }
    cx.emit::<Addresses>(id.clone(), addresses);
    Ok(spec.app_protocol.unwrap_or_default())
}

pub fn check_switch(cx: &Cx, what: &str) -> Result<(), Fault> {
    if cx.reach().backends {
        return Ok(());
    }
    let problem = "are switched off; the operator can set the chart's enableBackends";
    Err(Fault::new("BackendsDisabled", format_args!("{what} {problem}")))
}

/// Where a port of an ExternalName Service leads. Only a name that is in use is looked up.
pub fn external_name(cx: &Cx, id: &ObjectId, port: Port) -> Result<Vec<SocketAddr>, Fault> {
    let at = SPEC.key("externalName");
    let host = cx.object(id).and_then(|it| it.spec::<Service>().ok()?.external_name.clone());
    let host = at.required(&host)?;
    check_host(&at, host)?;
    look_up(cx, id, &at, host, port)
}

fn check_host(at: &Field, host: &str) -> Result<(), Fault> {
    if host.parse::<IpAddr>().is_err() {
        at.parse(host.strip_suffix('.').unwrap_or(host), Hostname::exact)?;
    }
    Ok(())
}

pub fn look_up(
    cx: &Cx,
    id: &ObjectId,
    at: &Field,
    host: &str,
    port: Port,
) -> Result<Vec<SocketAddr>, Fault> {
    let found = remote::addresses(cx, id, at, host, cx.reach().local_backends)?;
    Ok(found.into_iter().map(|ip| SocketAddr::new(ip, port.get())).collect())
}
