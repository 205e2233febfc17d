//! Lays the TrafficPolicies that reach a rule over it.

use std::sync::Arc;

use super::{Compiled, Policy, settings::Fields};
use crate::api::{Key, Kind, ObjectId};
use crate::gatewayapi::engine::Cx;
use crate::gatewayapi::fault::{Fault, INVALID};
use crate::gatewayapi::gateway::parent::Section;
use crate::gatewayapi::policy::protection::{self, Layer};
use crate::gatewayapi::policy::{self, Contenders, Effect, Merge};
use crate::ir::{self, Action, HeaderChanges, Part, PartId};

/// The policies that can reach one route on one listener.
pub struct Scope<'a> {
    cx: &'a Cx<'a>,
    route: &'a ObjectId,
    gateway: &'a Key,
    on_route: Contenders<'a>,
    /// Those of the listener, its ListenerSet and the Gateway, each with how far it is from the rule.
    inherited: Vec<(usize, &'a ObjectId)>,
}

impl<'a> Scope<'a> {
    /// `None` if there are none.
    pub fn of(
        cx: &'a Cx<'a>,
        route: &'a ObjectId,
        gateway: &'a Key,
        section: &Section,
    ) -> Option<Self> {
        let on = |target: &ObjectId| Contenders::on(cx, Kind::TrafficPolicy, target);
        let (owner, on_owner) = (&section.id.0, on(&section.id.0));
        let mut inherited: Vec<_> =
            on_owner.naming(Some(section.name())).map(|id| (2, id)).collect();
        inherited.extend(on_owner.naming(None).map(|id| (3, id)));
        if owner.kind != Kind::Gateway {
            let on_gateway = on(&ObjectId::gateway(gateway));
            inherited.extend(on_gateway.naming(None).map(|id| (4, id)));
        }
        let on_route = on(route);
        (!on_route.is_empty() || !inherited.is_empty()).then_some(Self {
            cx,
            route,
            gateway,
            on_route,
            inherited,
        })
    }

    /// The rule with its policies applied, or why it must answer 500.
    pub fn apply(&self, rule: &ir::Rule, parts: &mut Vec<PartId>) -> Result<ir::Rule, Fault> {
        let policies = self.policies(rule)?;
        let mut rule = self.shaped(rule, &policies);
        let layers = policies.iter().map(|&(distance, id, policy)| Layer {
            distance,
            id,
            protector: policy.protector.as_ref(),
            opts_out: policy.opts_out,
        });
        let stack = protection::stack(&Vec::from_iter(layers), &rule.matcher)?;
        Arc::make_mut(&mut rule.filters).protection = stack.protection;
        for (id, needs) in stack.needs {
            needs.emit(self.cx, id, self.gateway, parts);
        }
        stack.effects.iter().for_each(|(id, effect)| self.record(id, effect));
        // A policy on a Gateway does not list every route: its verdict would change with each.
        let applied = Effect::Applied(vec![Part::Route(self.route).id()]);
        policies
            .iter()
            .filter(|(distance, ..)| *distance < 2)
            .for_each(|(_, id, _)| self.record(id, &applied));
        Ok(rule)
    }

    fn record(&self, policy: &ObjectId, effect: &Effect) {
        policy::record(self.cx, self.gateway, policy, effect);
    }

    /// The strongest first.
    fn policies(&self, rule: &ir::Rule) -> Result<Vec<(usize, &'a ObjectId, &'a Policy)>, Fault> {
        let named = rule.origin.rule_name.iter().flat_map(|name| self.on_route.naming(Some(name)));
        let own = named.map(|id| (0, id)).chain(self.on_route.naming(None).map(|id| (1, id)));
        let mut policies = Vec::new();
        for (distance, id) in own.chain(self.inherited.iter().copied()) {
            let Some(policy) = self.cx.get::<Compiled>(id) else {
                let problem = format!(
                    "requests get 500, because {id} is not accepted; its conditions say why"
                );
                return Err(Fault::new(INVALID, problem));
            };
            if !policies.iter().any(|(_, listed, _)| *listed == id) {
                policies.push((distance, id, policy));
            }
        }
        Ok(policies)
    }

    fn shaped(&self, rule: &ir::Rule, policies: &[(usize, &'a ObjectId, &'a Policy)]) -> ir::Rule {
        let mut merge = Merge::under(own_fields(rule));
        let mut filters = ir::Filters::clone(&rule.filters);
        let (mut request, mut response) = <(HeaderChanges, HeaderChanges)>::default();
        add_headers(&mut merge, None, "requestHeaders", &filters.request_headers, &mut request);
        add_headers(&mut merge, None, "responseHeaders", &filters.response_headers, &mut response);
        for (_, id, Policy { shape, .. }) in policies {
            merge.add(id, &shape.fields);
            add_headers(
                &mut merge,
                Some(id),
                "requestHeaders",
                &shape.request_headers,
                &mut request,
            );
            add_headers(
                &mut merge,
                Some(id),
                "responseHeaders",
                &shape.response_headers,
                &mut response,
            );
        }
        merge.effects.iter().for_each(|(id, effect)| self.record(id, effect));

        let Fields {
            timeout,
            idle_timeout,
            retry,
            try_timeout,
            path_rewrite,
            cors,
            local_rate_limit,
            max_request_bytes,
            compression,
            fault,
        } = merge.settings;
        let shaping = ir::Shaping { local_rate_limit, max_request_bytes, compression, fault };
        filters.shaping = (!ir::is_default(&shaping)).then(|| Box::new(shaping));
        (filters.request_headers, filters.response_headers, filters.cors) =
            (request, response, cors);
        let mut rule = ir::Rule { filters: Arc::new(filters), ..rule.clone() };
        if let Action::Forward(forward) = &mut rule.action {
            let forward = Arc::make_mut(forward);
            (forward.timeout, forward.idle_timeout) = (timeout, idle_timeout);
            (forward.retry, forward.backend_timeout) = (retry, try_timeout);
            forward.path_rewrite = path_rewrite;
        }
        rule
    }
}

fn own_fields(rule: &ir::Rule) -> Fields {
    let cors = Fields { cors: rule.filters.cors.clone(), ..Fields::default() };
    let Action::Forward(forward) = &rule.action else { return cors };
    Fields {
        timeout: forward.timeout,
        retry: forward.retry.clone(),
        try_timeout: forward.backend_timeout,
        path_rewrite: forward.path_rewrite.clone(),
        ..cors
    }
}

/// Adds the changes to those headers that nothing stronger has claimed.
fn add_headers<'a>(
    merge: &mut Merge<'a, Fields>,
    policy: Option<&'a ObjectId>,
    field: &str,
    changes: &HeaderChanges,
    into: &mut HeaderChanges,
) {
    let mut is_free = |name: &ir::MutableHeader| {
        merge.claim(policy, format_args!("{field} for {name}")) || policy.is_none()
    };
    into.set.extend(changes.set.iter().filter(|(name, _)| is_free(name)).cloned());
    into.add.extend(changes.add.iter().filter(|(name, _)| is_free(name)).cloned());
    into.remove.extend(changes.remove.iter().filter(|name| is_free(name)).cloned());
}
