//! Adds up the protection of every policy that reaches a rule.

use super::Protector;
use crate::api::ObjectId;
use crate::gatewayapi::backend::Needs;
use crate::gatewayapi::fault::{Fault, INVALID};
use crate::gatewayapi::policy::Effect;
use crate::ir::{self, AccessCondition, Method};

/// Each choice among methods is a route in Envoy, and choices multiply.
const MAX_COMBINATIONS: usize = 64;
const MAX_GUARDS: usize = 16;

pub struct Layer<'a> {
    /// How far the policy's target is from the rule.
    pub distance: usize,
    pub id: &'a ObjectId,
    pub protector: Option<&'a Protector>,
    pub opts_out: bool,
}

#[derive(Default)]
pub struct Stack<'a> {
    pub protection: Option<Box<ir::Protection>>,
    pub needs: Vec<(&'a ObjectId, &'a Needs)>,
    pub effects: Vec<(ObjectId, Effect)>,
}

/// `layers` has the most specific first. The least specific runs first.
pub fn stack<'a>(layers: &[Layer<'a>], matcher: &ir::Matcher) -> Result<Stack<'a>, Fault> {
    let is_acme = matcher.path.is_acme_challenge();
    let (mut stack, mut protection, mut kept) =
        (Stack::default(), ir::Protection::default(), Vec::new());
    for layer in layers.iter().rev() {
        let Some(protector) = layer.protector else { continue };
        protection.identity_headers.extend(protector.identity_headers.iter().cloned());
        let opt_out = layers.iter().find(|other| other.opts_out && other.distance < layer.distance);
        if let Some(other) = opt_out {
            let (loser, message) = match protector.allows_opt_out {
                true => (layer.id, format!("{} opts out of this policy's protection", other.id)),
                false => (
                    other.id,
                    format!(
                        "spec.optOutOfInheritedProtection is overridden by {}, which does not set exemptions.optOut",
                        layer.id
                    ),
                ),
            };
            stack
                .effects
                .push((loser.clone(), Effect::Overridden(Fault::new("Overridden", message))));
        }
        if !(opt_out.is_some() && protector.allows_opt_out || is_acme && protector.exempts_acme) {
            kept.push((layer.id, protector));
        }
    }
    check(&kept)?;
    let reads_claims = kept.iter().any(|(_, protector)| reads_claims(&protector.guard));
    for (id, protector) in kept {
        let guard = if reads_claims { &protector.guard_giving_claims } else { &protector.guard };
        protection.guards.push(guard.clone());
        stack.needs.push((id, &protector.needs));
    }
    stack.protection = (!ir::is_default(&protection)).then(|| Box::new(protection));
    Ok(stack)
}

fn reads_claims(guard: &ir::Guard) -> bool {
    let mut conditions =
        guard.access.iter().flat_map(|access| &access.rules).flat_map(|r| &r.conditions);
    conditions.any(|condition| matches!(condition, AccessCondition::Claim(..)))
}

fn check(kept: &[(&ObjectId, &Protector)]) -> Result<(), Fault> {
    let closed = |problem: String| {
        Err(Fault::new(INVALID, format_args!("requests get 500, because {problem}")))
    };
    let (mut has_claims, mut combinations) = (false, 1);
    for (index, (id, Protector { guard, .. })) in kept.iter().enumerate() {
        has_claims |= guard.methods.iter().any(|m| matches!(m, Method::Jwt(_) | Method::Login(_)));
        // A rule that denies by a claim would otherwise deny nobody.
        if reads_claims(guard) && !has_claims {
            return closed(format!(
                "{id} has rules on claims, and nothing before it sets jwt or oidc"
            ));
        }
        combinations *= if guard.any_method { guard.methods.len().max(1) } else { 1 };
        if combinations > MAX_COMBINATIONS || index >= MAX_GUARDS {
            return closed(format!("{id} is one protecting policy too many; combine some"));
        }
    }
    Ok(())
}
