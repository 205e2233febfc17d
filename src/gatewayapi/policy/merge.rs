//! Field-by-field precedence, for every kind of policy that merges.

use std::fmt::Display;

use super::Effect;
use crate::api::ObjectId;
use crate::gatewayapi::fault::Fault;
use crate::ir::Settings;

/// Takes policies from the strongest to the weakest, and notes what each loses to which.
#[derive(Default)]
pub struct Merge<'a, S> {
    pub settings: S,
    /// Who set each field; `None` is the route itself.
    setters: Vec<(String, Option<&'a ObjectId>)>,
    pub effects: Vec<(ObjectId, Effect)>,
}

impl<'a, S: Settings> Merge<'a, S> {
    /// Starts from what a standard Gateway API field says, which no policy can change.
    pub fn under(own: S) -> Self {
        let setters = own.set_fields().into_iter().map(|field| (field.to_owned(), None)).collect();
        Self { settings: own, setters, effects: Vec::new() }
    }

    pub fn add(&mut self, policy: &'a ObjectId, settings: &S) {
        settings.set_fields().into_iter().for_each(|field| _ = self.claim(Some(policy), field));
        self.settings.fill_from(settings);
    }

    /// Says whether `field` is still free for this policy to set.
    pub fn claim(&mut self, policy: Option<&'a ObjectId>, field: impl Display) -> bool {
        let field = field.to_string();
        let Some((_, winner)) = self.setters.iter().find(|(set, _)| *set == field) else {
            self.setters.push((field, policy));
            return true;
        };
        if let Some(policy) = policy.filter(|policy| Some(*policy) != *winner) {
            let winner = winner.map_or("a route's own field".to_owned(), ToString::to_string);
            let fault =
                Fault::new("Overridden", format_args!("spec.{field} is overridden by {winner}"));
            self.effects.push((policy.clone(), Effect::Overridden(fault)));
        }
        false
    }
}
