//! How much of a Gateway a route and a namespace may take, in the unit of [`crate::ir::cost`].
//!
//! ```text
//! route: admit ─▶ Charges ─▶ review_namespace ─▶ Overdrawn ─▶ that route again, now refused
//! ```
//! A route's charge does not depend on whether it is refused, so one review settles it.

use std::{fmt, sync::Arc};

use crate::api::gateway::{Gateway, GatewayClass};
use crate::api::parameters::{Budgets, GatewayParameters, quantity};
use crate::api::{Key, Kind, Object, ObjectId, crd::IntOrString};
use crate::gatewayapi::engine::{Cx, Table, tables};
use crate::gatewayapi::fault::{Fault, SPEC};
use crate::gatewayapi::{class::Classes, reference::Reference, seniority::Seniority};

pub const OVER_BUDGET: &str = "OverBudget";

/// What closing a route may cost when its namespace has no room: enough for an ordinary one.
const FREE_TO_CLOSE: u64 = 64 << 10;

tables! {
    /// By Gateway. Only those whose class sets a budget are here.
    GatewayLimits: Key => Limits;
    /// By Gateway, the routes that their namespace has no room for, and what it would then need.
    Overdrawn: (Key, ObjectId) => Size;
}

/// What each route of a namespace asks of a Gateway.
pub enum Charges {}

impl Table for Charges {
    type Key = (Key, Arc<str>);
    type Row = (Seniority, u64);
    const AMOUNT: Option<fn(&Self::Row) -> u64> = Some(|(_, cost)| *cost);
}

#[derive(Clone, Copy, PartialEq)]
pub struct Limits {
    pub route: u64,
    pub namespace: u64,
    pub inherited: u64,
}

impl Limits {
    pub const DEFAULT: Self = Self { route: 32 << 20, namespace: 4 << 30, inherited: 24 << 10 };
    /// More than any proxy has, and small enough that no sum of charges overflows.
    const MOST: u64 = 1 << 40;

    pub fn of(cx: &Cx, gateway: &Key) -> Self {
        cx.get::<GatewayLimits>(gateway).copied().unwrap_or(Self::DEFAULT)
    }

    fn new(Budgets { route, namespace, inherited }: &Budgets) -> Self {
        let or = |size: &Option<IntOrString>, default| {
            let bytes = size.as_ref().and_then(quantity).filter(|bytes| *bytes >= 1024.0);
            bytes.map_or(default, |bytes| (bytes as u64).min(Self::MOST))
        };
        Self {
            route: or(route, Self::DEFAULT.route),
            namespace: or(namespace, Self::DEFAULT.namespace),
            inherited: or(inherited, Self::DEFAULT.inherited),
        }
    }
}

/// Reads the class's parameters whether or not they are accepted: a typo in another of their
/// fields must not take a raised budget from the routes that need it.
pub fn read_limits(cx: &Cx, id: &ObjectId, object: &Arc<Object>) {
    let budgets = || {
        let name: Arc<str> = object.addressing::<Gateway>()?.gateway_class_name.as_str().into();
        cx.get::<Classes>(&name)?;
        let class = ObjectId { kind: Kind::GatewayClass, key: Key::cluster_scoped(name) };
        let reference = cx.object(&class)?.spec::<GatewayClass>().ok()?.parameters_ref.as_ref()?;
        let parameters = Reference::from(reference).id(&class, &[Kind::GatewayParameters])?;
        Some(&cx.object(&parameters)?.spec::<GatewayParameters>().ok()?.budgets)
    };
    if let Some(limits) = budgets().map(Limits::new).filter(|limits| *limits != Limits::DEFAULT) {
        cx.emit::<GatewayLimits>(id.key.clone(), limits);
    }
}

/// What a route would cost one Gateway.
#[derive(Clone, Copy, Default)]
pub struct Estimate {
    /// Its hostnames times its listeners.
    pub places: u64,
    /// Its hosts or filter chains, and its rules with its own policies, in all those places.
    pub rules: u64,
    pub clusters: u64,
    /// What the policies of its listeners and its Gateway add.
    pub inherited: u64,
}

impl Estimate {
    /// What is inherited is not the route's doing, and counts only past a whole budget's worth.
    fn cost(&self, limits: Limits) -> u64 {
        let own = self.rules.saturating_add(self.clusters);
        own.max(own.saturating_add(self.inherited).saturating_sub(limits.route))
    }
}

/// Admits one route to its Gateways in turn. They share its budget, as one controller builds all.
pub struct Account<'a> {
    route: &'a Seniority,
    spent: u64,
}

impl<'a> Account<'a> {
    pub fn new(route: &'a Seniority) -> Self {
        Self { route, spent: 0 }
    }

    /// A refusal comes with what the route may spend on keeping its protected requests closed.
    /// `closed` gives what it would like to.
    pub fn admit(
        &mut self,
        cx: &Cx,
        gateway: &Key,
        estimate: Estimate,
        closed: impl FnOnce() -> u64,
    ) -> Result<(), (Fault, u64)> {
        let (limits, before) = (Limits::of(cx, gateway), self.spent);
        let refuse = |problem: String, allowance| {
            Err((SPEC.key("rules").fault(OVER_BUDGET, problem), allowance))
        };
        let total = before.saturating_add(estimate.cost(limits));
        if total > limits.route {
            let closed = closed().min(limits.route.saturating_sub(before) / 2);
            self.spent += closed;
            let is_paid = closed > 0 && self.charge(cx, gateway, closed).is_none();
            let problem = over_route_budget(gateway, estimate, before, total, limits);
            return refuse(
                problem,
                if is_paid { closed.max(FREE_TO_CLOSE) } else { FREE_TO_CLOSE },
            );
        }
        self.spent = total;
        let own = estimate.rules + estimate.clusters;
        let Some(needed) = self.charge(cx, gateway, own) else { return Ok(()) };
        let problem = format!(
            "this route needs {}, so with its older routes namespace {} would need {needed} on \
             Gateway {gateway}, and a namespace's budget is {}; remove or shrink some routes, or \
             ask the GatewayClass's owner to raise budgets.namespace",
            Size::at_least(own),
            self.route.id.key.namespace,
            Size::at_most(limits.namespace),
        );
        refuse(problem, FREE_TO_CLOSE)
    }

    /// What is left of the route's budget on this Gateway, once all have admitted it.
    pub fn left(&self, cx: &Cx, gateway: &Key) -> u64 {
        Limits::of(cx, gateway).route.saturating_sub(self.spent)
    }

    /// Gives what the namespace would need, if it has no room.
    fn charge(&self, cx: &Cx, gateway: &Key, cost: u64) -> Option<Size> {
        let id = &self.route.id;
        cx.emit::<Charges>((gateway.clone(), id.key.namespace.clone()), (self.route.clone(), cost));
        cx.get::<Overdrawn>(&(gateway.clone(), id.clone())).copied()
    }
}

fn over_route_budget(
    gateway: &Key,
    of: Estimate,
    spent: u64,
    total: u64,
    limits: Limits,
) -> String {
    let mut parts = vec![format!(
        "{} for its rules and policies on each of {} pairs of hostname and listener",
        Size::at_least(of.rules / of.places.max(1)),
        of.places
    )];
    let inherited = of.cost(limits).saturating_sub(of.rules.saturating_add(of.clusters));
    let others = [
        (of.clusters, "for backends"),
        (inherited, "for inherited policies"),
        (spent, "on its other Gateways"),
    ];
    for (cost, what) in others.into_iter().filter(|(cost, _)| *cost > 0) {
        parts.push(format!("{} {what}", Size::at_least(cost)));
    }
    format!(
        "this route needs {} on Gateway {gateway}, and a route's budget is {} ({}); split it, use \
         fewer or smaller matches, regexes and filters, name a listener in sectionName, or ask \
         the GatewayClass's owner to raise budgets.route",
        Size::at_least(total),
        Size::at_most(limits.route),
        parts.join(", ")
    )
}

/// Gives a namespace's budget to its oldest routes. Under budget it looks at none of them.
pub fn review_namespace(cx: &Cx, key: &(Key, Arc<str>)) {
    let (gateway, mut spent) = (&key.0, 0);
    let limit = Limits::of(cx, gateway).namespace;
    if cx.sum::<Charges>(key) <= limit {
        return;
    }
    for (route, cost) in cx.all::<Charges, _>(key, |(seniority, _)| seniority) {
        match spent + cost {
            total if total <= limit => spent = total,
            total => {
                cx.emit::<Overdrawn>((gateway.clone(), route.id.clone()), Size::at_least(total));
            }
        }
    }
}

/// Bytes, rounded so that a small change elsewhere rewrites no status.
#[derive(Clone, Copy, PartialEq)]
pub struct Size {
    tenths: u64,
    unit: &'static str,
}

impl Size {
    /// Costs round up and limits down, so that a cost over a limit always reads as over it.
    pub fn at_least(bytes: u64) -> Self {
        Self::rounded(bytes, f64::ceil)
    }

    pub fn at_most(bytes: u64) -> Self {
        Self::rounded(bytes, f64::floor)
    }

    fn rounded(bytes: u64, round: fn(f64) -> f64) -> Self {
        let (shift, unit) = match bytes {
            0x4000_0000.. => (30, "GiB"),
            0x10_0000.. => (20, "MiB"),
            _ => (10, "KiB"),
        };
        Self { tenths: round(bytes as f64 * 10.0 / f64::from(1 << shift)) as u64, unit }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.tenths as f64 / 10.0, self.unit)
    }
}
