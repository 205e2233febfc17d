//! Field-by-field precedence, for every kind of policy that merges.

use crate::api::ObjectId;
use crate::gatewayapi::report::{effect::Effect, fault::Fault, trace::FieldSource};
use crate::ir::{MutableHeader, Settings};

/// Takes policies from the strongest to the weakest, and notes what each loses to which.
#[derive(Default)]
pub struct Merge<'a, S> {
    pub settings: S,
    claims: Vec<Claim<'a>>,
    pub effects: Vec<(ObjectId, Effect)>,
}

/// A field, or one header of a field that changes headers, and who has set it.
struct Claim<'a> {
    field: &'static str,
    header: Option<MutableHeader>,
    /// `None` is the route itself.
    winner: Option<&'a ObjectId>,
    losers: Vec<&'a ObjectId>,
}

impl<'a, S: Settings> Merge<'a, S> {
    /// Starts from what a standard Gateway API field says, which no policy can change.
    pub fn under(own: S) -> Self {
        let claim = |field| Claim { field, header: None, winner: None, losers: Vec::new() };
        let claims = own.set_fields().into_iter().map(claim).collect();
        Self { settings: own, claims, effects: Vec::new() }
    }

    pub fn add(&mut self, policy: &'a ObjectId, settings: &S) {
        for field in settings.set_fields() {
            self.claim(Some(policy), field, None);
        }
        self.settings.fill_from(settings);
    }

    /// Says whether the field, or that header of it, is still free for this policy to set.
    pub fn claim(
        &mut self,
        policy: Option<&'a ObjectId>,
        field: &'static str,
        header: Option<&MutableHeader>,
    ) -> bool {
        let mut claims = self.claims.iter_mut();
        let Some(claim) = claims.find(|it| it.field == field && it.header.as_ref() == header)
        else {
            let header = header.cloned();
            self.claims.push(Claim { field, header, winner: policy, losers: Vec::new() });
            return true;
        };
        if let Some(loser) = policy.filter(|policy| Some(*policy) != claim.winner) {
            claim.losers.push(loser);
            let header = header.map(|name| format!(" for {name}")).unwrap_or_default();
            let winner = claim.winner.map_or("a route's own field".to_owned(), ToString::to_string);
            let message = format_args!("spec.{field}{header} is overridden by {winner}");
            let fault = Fault::new("Overridden", message).about(format_args!("spec.{field}"));
            self.effects.push((loser.clone(), Effect::Overridden(fault)));
        }
        false
    }

    /// Who won each field, for the trace.
    pub fn sources(&self) -> Vec<FieldSource> {
        let source = |Claim { field, header, winner, losers }: &Claim| FieldSource {
            field: header.as_ref().map_or(field.to_string(), |name| format!("{field}.{name}")),
            winner: winner.cloned(),
            losers: losers.iter().copied().cloned().collect(),
        };
        self.claims.iter().map(source).collect()
    }
}
