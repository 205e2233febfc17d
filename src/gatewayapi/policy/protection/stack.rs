//! Adds up the protection of every policy that reaches a rule, into one set for each level.

use std::collections::{BTreeMap, BTreeSet};

use super::Outline;
use super::sets::{Member, Recipe};
use crate::api::ObjectId;
use crate::gatewayapi::report::effect::Effect;
use crate::gatewayapi::report::fault::Fault;
use crate::ir::{Level, MutableHeader};

const MAX_GUARDS: usize = 16;

/// One policy that reaches the rule.
pub struct Layer<'a> {
    pub level: Level,
    pub id: &'a ObjectId,
    pub outline: Option<&'a Outline>,
    pub opts_out: bool,
    /// Whether it targets the whole Gateway, even if it also names something narrower.
    pub is_gateway_wide: bool,
}

#[derive(Default)]
pub struct Stack {
    /// The widest level first.
    pub sets: Vec<Recipe>,
    pub effects: Vec<(ObjectId, Effect)>,
}

/// A protecting policy that is not waived for the rule.
struct Kept<'a> {
    level: Level,
    id: &'a ObjectId,
    outline: &'a Outline,
}

/// `layers` has the oldest first within each level. An error says why the rule must be closed.
pub fn stack(layers: &[Layer], is_acme: bool) -> Result<Stack, String> {
    let mut stack = Stack::default();
    let mut kept = Vec::new();
    for layer in layers {
        let Some(outline) = layer.outline else { continue };
        let opt_out = layers.iter().find(|other| other.opts_out && other.level > layer.level);
        stack.effects.extend(opt_out.map(|other| opt_out_effect(layer.id, outline, other.id)));
        if !(opt_out.is_some() && outline.allows_opt_out || is_acme && outline.exempts_acme) {
            kept.push(Kept { level: layer.level, id: layer.id, outline });
        }
    }
    // The sort is stable, so age only breaks ties.
    kept.sort_by_key(|one| (one.level, !one.outline.authenticates, one.outline.borrows_claims()));
    check(&kept)?;

    let gives_claims = kept.iter().any(|one| one.outline.reads_claims);
    let mut stripped = BTreeSet::new();
    let mut relies_on_wider = false;
    let protecting = || layers.iter().filter_map(|layer| Some((layer, layer.outline?)));
    for level in BTreeSet::from_iter(protecting().map(|(layer, _)| layer.level)) {
        // A waived policy's headers go too. One that a wider level has set must stay.
        let own = protecting().filter(|(layer, _)| layer.level == level);
        let own: BTreeSet<&MutableHeader> = own.flat_map(|(_, it)| &it.identity_headers).collect();
        relies_on_wider |= !own.is_disjoint(&stripped);
        let identity_headers: BTreeSet<_> = own.difference(&stripped).copied().cloned().collect();
        stripped.extend(own);
        let members = kept.iter().filter(|one| one.level == level);
        let members =
            Vec::from_iter(members.map(|it| Member::new(it.id, it.outline, gives_claims)));
        if !members.is_empty() || !identity_headers.is_empty() {
            stack.sets.push(Recipe { level, identity_headers, members, is_whole_gateway: false });
        }
    }
    // This set changes under one name, so nothing in a route table may depend on its content.
    if let Some(set) = stack.sets.first_mut().filter(|set| set.level == Level::Gateway) {
        let gateway_wide = protecting().filter(|(layer, _)| layer.is_gateway_wide).count();
        set.is_whole_gateway = set.members.len() == gateway_wide
            && set.members.iter().all(|member| member.login.is_none())
            && !relies_on_wider;
    }
    Ok(stack)
}

fn opt_out_effect(wider: &ObjectId, outline: &Outline, narrower: &ObjectId) -> (ObjectId, Effect) {
    if outline.allows_opt_out {
        let message = format_args!("{narrower} opts out of this policy's protection");
        return (wider.clone(), Effect::Overridden(Fault::new("Overridden", message)));
    }
    let field = "spec.optOutOfInheritedProtection";
    let message = format!("{field} is overridden by {wider}, which does not set exemptions.optOut");
    (narrower.clone(), Effect::Overridden(Fault::new("Overridden", message).about(field)))
}

fn check(kept: &[Kept]) -> Result<(), String> {
    if let Some(Kept { id, .. }) = kept.get(MAX_GUARDS) {
        return Err(format!("{id} is one protecting policy too many; combine some"));
    }
    let (mut has_claims, mut sessions) = (false, BTreeMap::new());
    for Kept { id, outline, .. } in kept {
        // The first login hides its cookies, so the second would send the browser round for ever.
        if let Some(login) = &outline.login
            && let Some(first) = sessions.insert(&login.cookie_name, id)
        {
            return Err(format!(
                "{first} and {id} both set oidc with the same cookies; remove it from one, whose \
                 rules can still read the claims"
            ));
        }
        has_claims |= outline.gives_claims;
        // A rule that denies by a claim would otherwise deny nobody. A narrower level's tokens do
        // not count, or a route's owner could issue the claims that the Gateway's owner asks for.
        if outline.reads_claims && !has_claims {
            return Err(format!(
                "{id} has rules on claims, and no policy on its target or a wider one sets jwt or oidc"
            ));
        }
    }
    Ok(())
}
