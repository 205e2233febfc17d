//! Lays the TrafficPolicies that reach a rule over it.

use std::sync::Arc;

use super::{Compiled, Policy, budget, settings::Fields};
use crate::api::{Key, Kind, ObjectId, route::Route};
use crate::gatewayapi::engine::Cx;
use crate::gatewayapi::fault::{Fault, INVALID};
use crate::gatewayapi::gateway::parent::Section;
use crate::gatewayapi::output;
use crate::gatewayapi::policy::protection::{self, Layer};
use crate::gatewayapi::policy::{self, Contenders, Effect, Merge};
use crate::gatewayapi::socket::{Options, Place};
use crate::ir::{self, Action, FilterSet, HeaderChanges, Level, Part, PartId, Phase};

/// The policies that can reach one route on one listener.
pub struct Scope<'a> {
    cx: &'a Cx<'a>,
    route: &'a ObjectId,
    gateway: &'a Key,
    /// The port and server name, for whose connections the proxy holds filters.
    listener: ir::HostKey,
    /// Where the listener itself is.
    place: Place,
    on_route: Contenders<'a>,
    /// Those that name a rule which the route lacks. Their protection holds for all its rules.
    astray: Vec<&'a ObjectId>,
    /// Those of the listener, its ListenerSet and the Gateway, the narrowest first.
    inherited: Vec<(Level, &'a ObjectId)>,
    /// Those whose headers, CORS and path rewrite are ignored.
    over_budget: Vec<&'a ObjectId>,
}

/// A policy that reaches a rule.
struct Reaching<'a> {
    level: Level,
    id: &'a ObjectId,
    policy: &'a Policy,
    /// Only its protection counts, as the rule that it names is gone.
    is_astray: bool,
}

impl<'a> Scope<'a> {
    /// `None` if there are none, or if the listener does not serve.
    pub fn of(
        cx: &'a Cx<'a>,
        route: &'a ObjectId,
        gateway: &'a Key,
        section: &Section,
    ) -> Option<Self> {
        let on = |target: &ObjectId| Contenders::on(cx, Kind::TrafficPolicy, target);
        let (owner, on_owner) = (&section.id.0, on(&section.id.0));
        let mut inherited: Vec<_> =
            on_owner.naming(Some(section.name())).map(|id| (Level::Listener, id)).collect();
        if owner.kind == Kind::Gateway {
            inherited.extend(on_owner.naming(None).map(|id| (Level::Gateway, id)));
        } else {
            inherited.extend(on_owner.naming(None).map(|id| (Level::ListenerSet, id)));
            let on_gateway = on(&ObjectId::gateway(gateway));
            inherited.extend(on_gateway.naming(None).map(|id| (Level::Gateway, id)));
        }
        let on_route = on(route);
        if on_route.is_empty() && inherited.is_empty() {
            return None;
        }
        let rules = cx.object(route).and_then(|it| it.addressing::<Route>()?.rules.as_deref());
        let has_rule =
            |name: &str| rules.into_iter().flatten().any(|rule| rule.name.as_deref() == Some(name));
        let astray = on_route.naming_missing(has_rule).collect();
        let hostname = if section.tls { section.hostname.clone() } else { ir::Hostname::any() };
        let listener = ir::HostKey { port: section.socket?.port, hostname };
        let (socket, hostname) = (section.socket?, section.hostname.clone());
        let place = Place { gateway: gateway.clone(), socket, hostname };
        let over_budget = budget::refuse_inherited(cx, gateway, &inherited);
        Some(Self { cx, route, gateway, listener, place, on_route, astray, inherited, over_budget })
    }

    /// For a route that is left out, whose policies may be what is too large to apply.
    pub fn without_inline(mut self) -> Self {
        self.over_budget.extend(self.inherited.iter().map(|(_, id)| id));
        self.over_budget.extend(self.on_route.naming_missing(|_| false));
        self.over_budget.extend(self.on_route.naming(None));
        self
    }

    /// The most that the route's own policies add to one match of the rule with this name.
    pub fn own_cost(&self, rule: Option<&str>) -> u64 {
        let astray = self.astray.iter().map(|id| budget::cost(self.cx, id, false));
        let own = self.on_route.applying_to(rule).map(|id| budget::cost(self.cx, id, true));
        own.chain(astray).sum()
    }

    /// The most that the other policies add to any one match.
    pub fn inherited_cost(&self) -> u64 {
        let cost = |id| budget::cost(self.cx, id, !self.over_budget.contains(&id));
        self.inherited.iter().map(|(_, id)| cost(id)).sum()
    }

    /// The rule with its policies applied, or why it must answer 500.
    pub fn apply(&self, rule: &ir::Rule, parts: &mut Vec<PartId>) -> Result<ir::Rule, Fault> {
        let policies = self.policies(rule)?;
        let mut rule = self.shaped(rule, &policies);
        let layers = policies.iter().map(|it| Layer {
            level: it.level,
            id: it.id,
            outline: it.policy.protection.as_ref(),
            opts_out: it.policy.opts_out && !it.is_astray,
            is_gateway_wide: self.inherited.contains(&(Level::Gateway, it.id)),
        });
        let stack = protection::stack(&Vec::from_iter(layers), rule.is_acme_challenge())?;
        let mut members = stack.sets.iter().flat_map(|set| &set.members);
        let reads_address = |id: &ObjectId| {
            let own = policies.iter().filter(|it| it.id == id);
            own.flat_map(|it| &it.policy.protection).any(|outline| outline.reads_address)
        };
        if members.any(|member| reads_address(&member.policy)) {
            self.check_client_address()?;
        }
        let filters = Arc::make_mut(&mut rule.filters);
        filters.protection.reserve_exact(stack.sets.len());
        for recipe in stack.sets {
            let is_member = |it: &&Reaching| recipe.members.iter().any(|one| one.policy == *it.id);
            let outlines = policies.iter().filter(is_member).flat_map(|it| &it.policy.protection);
            parts.extend(outlines.flat_map(|outline| &outline.parts));
            let set = recipe.want(self.cx, self.gateway, &self.listener);
            parts.push(Part::FilterSet(&set.name).id());
            filters.protection.push(set);
        }
        if let Some(shaping) = &filters.shaping {
            self.want_shaping(shaping, &policies, parts);
        }
        for (id, effect) in &stack.effects {
            self.record(id, effect);
        }
        // A policy on a Gateway does not list every route: its verdict would change with each.
        let applied = Effect::Applied(vec![Part::Route(self.route).id()]);
        for own in policies.iter().filter(|it| it.level >= Level::Route) {
            self.record(own.id, &applied);
        }
        Ok(rule)
    }

    /// An allow list that took the load balancer for the client would admit everyone.
    fn check_client_address(&self) -> Result<(), Fault> {
        let options = self.cx.get::<Options>(&self.place);
        if options.is_some_and(|options| options.client_ip == Some(ir::ClientIp::Unknown)) {
            let problem = "requests get 500, because a policy has clientCIDRs and the client's \
                           address is unknown; correct the Gateway's ListenerPolicy";
            return Err(Fault::new(INVALID, problem));
        }
        Ok(())
    }

    fn record(&self, policy: &ObjectId, effect: &Effect) {
        policy::record(self.cx, self.gateway, policy, effect);
    }

    /// Puts the filter sets that a rule's shaping names in the listener's config.
    fn want_shaping(&self, shaping: &ir::Shaping, policies: &[Reaching], parts: &mut Vec<PartId>) {
        let mut want = |name: ir::Name, phase, set| {
            parts.push(Part::FilterSet(&name).id());
            let key = (self.gateway.clone(), ir::FilterSetKey::new(name, phase, &self.listener));
            self.cx.emit::<output::FilterSets>(key, Arc::new(set));
        };
        if let Some((name, set)) = shaping.filter_set() {
            want(name, Phase::Shaping, FilterSet::Shaping(set));
        }
        if let Some(limit) = shaping.local_rate_limit.clone() {
            let sets_it =
                |it: &&Reaching| it.policy.shape.fields.local_rate_limit.as_ref() == Some(&limit);
            let object = policies.iter().find(sets_it).and_then(|it| self.cx.object(it.id));
            let created = object.and_then(|it| it.meta.created).unwrap_or(jiff::Timestamp::MAX);
            want(limit.policy.clone(), Phase::RateLimit, FilterSet::RateLimit { limit, created });
        }
    }

    /// The strongest first. A policy that reaches the rule in two ways counts at the narrower.
    fn policies(&self, rule: &ir::Rule) -> Result<Vec<Reaching<'a>>, Fault> {
        let named = rule.origin.rule_name.iter().flat_map(|name| self.on_route.naming(Some(name)));
        let own = named.map(|id| (Level::Rule, id));
        let own = own.chain(self.on_route.naming(None).map(|id| (Level::Route, id)));
        let attached = own.chain(self.inherited.iter().copied()).map(|it| (it, false));
        let astray = self.astray.iter().map(|id| ((Level::Route, *id), true));
        let mut policies = Vec::<Reaching>::new();
        for ((level, id), is_astray) in attached.chain(astray) {
            let Some(policy) = self.cx.get::<Compiled>(id) else {
                let problem = format!(
                    "requests get 500, because {id} is not accepted; its conditions say why"
                );
                return Err(Fault::new(INVALID, problem));
            };
            if !policies.iter().any(|listed| listed.id == id) {
                policies.push(Reaching { level, id, policy, is_astray });
            }
        }
        Ok(policies)
    }

    fn shaped(&self, rule: &ir::Rule, policies: &[Reaching<'a>]) -> ir::Rule {
        let mut merge = Merge::under(own_fields(rule));
        let mut filters = ir::Filters::clone(&rule.filters);
        let (mut request, mut response) = <(HeaderChanges, HeaderChanges)>::default();
        add_headers(&mut merge, None, "requestHeaders", &filters.request_headers, &mut request);
        add_headers(&mut merge, None, "responseHeaders", &filters.response_headers, &mut response);
        for Reaching { id, policy: Policy { shape, .. }, .. } in
            policies.iter().filter(|it| !it.is_astray)
        {
            let trimmed = self.over_budget.contains(id).then(|| shape.without_inline());
            let shape = trimmed.as_ref().unwrap_or(shape);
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
