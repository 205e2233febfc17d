//! Holds each namespace's routes to its budget on a Gateway.

use std::sync::Arc;

use crate::api::Key;
use crate::gatewayapi::engine::Cx;
use crate::gatewayapi::report::size::Size;
use crate::gatewayapi::resolve::limits::Limits;
use crate::gatewayapi::route::budget::{Charges, Overdrawn};

/// Gives a namespace's budget to its oldest routes. Under budget it looks at none of them.
pub fn review_namespace(cx: &Cx, key: &(Key, Arc<str>)) {
    let (gateway, mut spent) = (&key.0, 0);
    let limit = Limits::of(cx, gateway).namespace;
    if cx.summary::<Charges>(key).is_none_or(|total| total.0 <= limit) {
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
