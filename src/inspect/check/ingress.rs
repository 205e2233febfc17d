//! The findings on Ingresses.

use super::{Finding, Refuser};
use crate::api::ObjectId;
use crate::gatewayapi::source_field;
use crate::gatewayapi::verdict::{self, Body, Severity};
use crate::inspect::World;

/// What is ignored to no effect is left out, as any finding fails the check.
pub fn findings(world: &World) -> impl Iterator<Item = Finding> {
    world.translation.verdicts.iter().flat_map(|(id, verdict)| {
        let all =
            if let Body::Ingress(ingress) = &verdict.body { &ingress.findings[..] } else { &[] };
        all.iter().filter_map(move |finding| convert(id, finding))
    })
}

fn convert(id: &ObjectId, finding: &verdict::Finding) -> Option<Finding> {
    let field = match finding.field.contains('/') {
        true => format!("metadata.annotations.{}", finding.field),
        false => finding.field.clone(),
    };
    let message = format_args!("{}: {finding}", finding.reason);
    match finding.severity {
        Severity::Error => Some(Finding::error(Refuser::Controller, id, &field, message)),
        Severity::Warning => Some(Finding::warning(id, &field, message)),
        Severity::Note => None,
    }
}

/// Moves a warning on a made object to its Ingress.
pub fn reword(world: &World, mut finding: Finding) -> Option<Finding> {
    if let Some(id) = finding.object.clone().filter(ObjectId::is_made) {
        let own = finding.field.unwrap_or_default();
        let field = source_field(world.translation.origins.get(&id)?, &own);
        let problem = finding.message.strip_prefix(&format!("{id}: {own}"))?;
        finding = Finding::warning(&world.source(&id)?, &field, format_args!("{field}{problem}"));
    }
    world.reword(&mut finding.message);
    Some(finding)
}
