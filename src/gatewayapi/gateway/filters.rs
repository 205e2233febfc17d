//! A listener's `filters`, which every request meets before it is routed.

use std::sync::Arc;

use super::listener::Listener;
use super::mode::ListenerMode;
use crate::api::gateway::{ListenerFilter, ListenerFilterType, Protocol};
use crate::api::policy::NamedRef;
use crate::api::reference::LocalRef;
use crate::api::{Key, Kind, ObjectId};
use crate::gatewayapi::engine::Cx;
use crate::gatewayapi::policy::clusters::{Needs, Resolver};
use crate::gatewayapi::policy::extension::{self, Extension};
use crate::gatewayapi::policy::external_auth;
use crate::gatewayapi::policy::listener::FilteredListeners;
use crate::gatewayapi::report::fault::{Fault, UNSUPPORTED_VALUE};
use crate::gatewayapi::report::field::Field;
use crate::gatewayapi::report::output::{FilterSets, SocketHost};
use crate::gatewayapi::report::size::{OVER_BUDGET, Size};
use crate::gatewayapi::resolve::limits::Limits;
use crate::gatewayapi::resolve::reference::Reference;
use crate::ir::{self, FilterSet, FilterSetKey, Hostname, Part, PartId, Phase, Socket, cost};

const FIELD: &str = "filters.requests";
const MAX_FILTERS: usize = 16;

pub struct Filters {
    /// `None` if one names something unusable.
    checks: Option<Vec<ir::ExternalAuth>>,
    needs: Needs,
}

/// Reads the filters of one object's listeners, which together have the budget of a route.
pub fn apply(cx: &Cx, gateway: &Key, owner: &ObjectId, listeners: &mut [Listener]) {
    let mut spent = 0;
    for listener in listeners.iter_mut().filter(|listener| listener.refusal.is_none()) {
        let Some(spec) = listener.spec.filters.as_ref().filter(|it| !it.requests.is_empty()) else {
            continue;
        };
        let mut resolver = Resolver::for_any_gateway(cx, owner);
        let checks = compile(&mut resolver, listener, &spec.requests);
        let closed = |fault: &Fault| fault.followed_by(". Until then, every request gets 500");
        listener.unresolved.extend(resolver.unresolved.iter().map(closed));
        let filters = checks.map(|checks| Filters { checks, needs: resolver.needs });
        match filters.and_then(|it| it.charge(&listener.at, Limits::of(cx, gateway), &mut spent)) {
            Ok(filters) => listener.filters = Some(filters),
            Err(fault) => listener.refusal = Some(fault),
        }
    }
}

fn compile(
    resolver: &mut Resolver,
    listener: &Listener,
    specs: &[ListenerFilter],
) -> Result<Option<Vec<ir::ExternalAuth>>, Fault> {
    let at = &listener.at;
    let is_http = matches!(listener.spec.protocol, Protocol::Http | Protocol::Https);
    at.forbid(&[("filters", !is_http)], "needs protocol HTTP or HTTPS")?;
    let specs = at.each(FIELD, at.key(FIELD).listed(specs, MAX_FILTERS)?);
    let checks = specs.map(|(at, spec)| filter(resolver, &at, spec));
    Ok(checks.collect::<Result<Vec<_>, _>>()?.into_iter().collect())
}

fn filter(
    resolver: &mut Resolver,
    at: &Field,
    spec: &ListenerFilter,
) -> Result<Option<ir::ExternalAuth>, Fault> {
    let stray = "does not go with this type";
    match &spec.r#type {
        ListenerFilterType::ExternalAuth => {
            at.forbid(&[("extensionRef", spec.extension_ref.is_some())], stray)?;
            let at = at.key("externalAuth");
            external_auth::compile(resolver, &at, at.required(&spec.external_auth)?)
        }
        ListenerFilterType::ExtensionRef => {
            at.forbid(&[("externalAuth", spec.external_auth.is_some())], stray)?;
            let at = at.key("extensionRef");
            extension(resolver, &at, at.required(&spec.extension_ref)?)
        }
        ListenerFilterType::Unknown(other) => {
            Err(at.key("type").refuse(other, "must be ExternalAuth or ExtensionRef"))
        }
    }
}

fn extension(
    resolver: &mut Resolver,
    at: &Field,
    to: &LocalRef,
) -> Result<Option<ir::ExternalAuth>, Fault> {
    let (reference, kinds) = (Reference::from(to), &[Kind::GatewayExtension]);
    if reference.id(resolver.from, kinds).is_none() {
        return Err(reference.wrong_kind(at, kinds, UNSUPPORTED_VALUE));
    }
    let named = NamedRef { name: to.name.clone(), namespace: None };
    match extension::find(resolver.cx, resolver.from, at, &named, &mut resolver.needs) {
        Ok((_, Extension::Auth(check))) => Ok(Some(check.clone())),
        Ok((id, _)) => {
            Err(at.unsupported(format_args!("{id} has no spec.externalAuth; name one that has")))
        }
        Err(fault) => {
            resolver.unresolved.push(fault);
            Ok(None)
        }
    }
}

impl Filters {
    /// Adds their cost to `spent`, if there is room.
    fn charge(self, at: &Field, limits: Limits, spent: &mut u64) -> Result<Self, Fault> {
        let checks = self.checks.iter().flatten().map(cost::external_auth);
        let clusters =
            self.needs.backends.iter().map(|(_, it)| cost::cluster(it.options.as_deref()));
        let total = *spent + checks.chain(clusters).sum::<u64>();
        if total > limits.route {
            let problem = format!(
                "with those of earlier listeners these need {}, and their budget is {}; use fewer \
                 filters or headers, or ask the GatewayClass's owner to raise budgets.route",
                Size::at_least(total),
                Size::at_most(limits.route),
            );
            return Err(at.key(FIELD).fault(OVER_BUDGET, problem));
        }
        *spent = total;
        Ok(self)
    }

    pub fn parts(&self, socket: Socket, hostname: &Hostname) -> impl Iterator<Item = PartId> {
        self.needs.parts().chain([Part::FilterSet(&set_name(socket, hostname)).id()])
    }

    /// A proxy answers 500 for a set that it lacks, so a broken one is only named.
    pub fn deliver(&self, cx: &Cx, owner: &ObjectId, listener: &SocketHost, mode: &ListenerMode) {
        let SocketHost { gateway, socket, hostname } = listener;
        let name = set_name(*socket, hostname);
        self.needs.emit(cx, owner, gateway, &mut Vec::new());
        if let Some(checks) = self.checks.clone() {
            let is_tls = *mode != ListenerMode::Http;
            let hostname = if is_tls { hostname.clone() } else { Hostname::any() };
            let chain = ir::HostKey { port: socket.port, hostname };
            let key = FilterSetKey::new(name.clone(), Phase::BeforeRouting, &chain);
            cx.emit::<FilterSets>(
                (gateway.clone(), key),
                Arc::new(FilterSet::BeforeRouting(checks)),
            );
        }
        cx.emit::<FilteredListeners>(listener.clone(), name);
    }
}

/// It names the listener and not the filters, so an edit to them changes no route table.
fn set_name(socket: Socket, hostname: &Hostname) -> ir::Name {
    format!("filters:{}:{hostname}", socket.port).into()
}
