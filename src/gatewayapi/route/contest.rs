//! TLS, TCP and UDP routes cannot share a hostname. Each stakes its claims in an earlier stage,
//! and the most specific hostname wins, then the senior route.

use std::{cmp::Reverse, sync::Arc};

use super::attach;
use crate::api::{Object, ObjectId, route::Route};
use crate::gatewayapi::engine::{Cx, tables};
use crate::gatewayapi::{host::HostnameRank, seniority::Seniority, socket::Place};

tables! {
    StreamClaims: Place => (Reverse<HostnameRank>, Seniority);
}

pub fn stake(cx: &Cx, id: &ObjectId, object: &Arc<Object>) {
    let Ok(route) = object.spec::<Route>() else { return };
    let seniority = Seniority::of(id, object);
    let links = attach::links(cx, id, route);
    for attachment in links.iter().flat_map(|link| &link.attachments).flatten() {
        for (place, matching) in attachment.places(cx) {
            let claim = (Reverse(HostnameRank::of(matching)), seniority.clone());
            cx.emit::<StreamClaims>(place, claim);
        }
    }
}

/// The route that gets a place's connections.
pub fn winner<'a>(cx: &Cx<'a>, place: &Place) -> Option<&'a ObjectId> {
    let (_, winner) = cx.all::<StreamClaims, _>(place, |claim| claim).first()?;
    Some(&winner.id)
}

/// The same, if it is not `route`.
pub fn stream_rival<'a>(cx: &Cx<'a>, route: &ObjectId, place: &Place) -> Option<&'a ObjectId> {
    winner(cx, place).filter(|winner| *winner != route)
}
