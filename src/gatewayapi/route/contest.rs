//! Routes that cannot share a hostname: TLS, TCP or UDP routes among themselves, and an
//! HTTPRoute with a GRPCRoute. The senior wins.
//!
//! Every kind but HTTPRoute stakes its claims in an earlier stage. HTTPRoutes, of which there
//! are the most, only read claims, and tell the GRPCRoutes that they beat.

use std::{cmp::Reverse, sync::Arc};

use super::attach::{self, Attachment};
use super::http;
use crate::api::{Kind, Object, ObjectId, route::Route};
use crate::gatewayapi::engine::{Cx, tables};
use crate::gatewayapi::fault::{Fault, SPEC};
use crate::gatewayapi::gateway::parent::ListenerId;
use crate::gatewayapi::{host::HostnameRank, seniority::Seniority, socket::Place};
use crate::ir::Hostname;

tables! {
    StreamClaims: Place => (Reverse<HostnameRank>, Seniority);
    GrpcClaims: (ListenerId, Reach, Hostname) => Seniority;
    /// The HTTPRoutes that keep a GRPCRoute off a listener.
    Displaced: (ObjectId, ListenerId) => Seniority;
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Reach {
    /// The route serves this very hostname.
    At,
    /// The route names this wildcard.
    Over,
    /// The route serves a hostname that this wildcard covers.
    Under,
}

pub fn stake(cx: &Cx, id: &ObjectId, object: &Arc<Object>) {
    let Ok(route) = object.spec::<Route>() else { return };
    if id.kind == Kind::GRPCRoute && http::closed(id, route).is_empty() {
        return;
    }
    let seniority = Seniority::of(id, object);
    let links = attach::links(cx, id, route);
    for attachment in links.iter().flat_map(|link| &link.attachments).flatten() {
        if id.kind == Kind::GRPCRoute {
            for (reach, hostname) in reaches(attachment) {
                let claim = (attachment.section.id.clone(), reach, hostname);
                cx.emit::<GrpcClaims>(claim, seniority.clone());
            }
        } else {
            for (place, matching) in attachment.places(cx) {
                let claim = (Reverse(HostnameRank::of(matching)), seniority.clone());
                cx.emit::<StreamClaims>(place, claim);
            }
        }
    }
}

/// A route that names no hostname reaches only the listener's own: it is a fallback for the rest.
fn reaches(attachment: &Attachment) -> Vec<(Reach, Hostname)> {
    let mut reaches = Vec::new();
    for (hostname, matching) in &attachment.hostnames {
        reaches.push((Reach::At, hostname.clone()));
        if !hostname.is_exact() && !matching.is_any() {
            reaches.push((Reach::Over, hostname.clone()));
        }
        let wider = hostname.coverers().skip(1).filter(|wider| !wider.is_any());
        reaches.extend(wider.map(|wider| (Reach::Under, wider)));
    }
    reaches
}

/// Refuses an HTTPRoute or a GRPCRoute whose hostnames meet those of a senior of the other kind.
pub fn between_kinds(cx: &Cx, route: &Seniority, attachment: &Attachment) -> Result<(), Fault> {
    let listener = &attachment.section.id;
    let rivals = match route.id.kind {
        Kind::GRPCRoute => cx.all::<Displaced, _>(&(route.id.clone(), listener.clone()), |r| r),
        _ => grpc_rivals(cx, attachment),
    };
    if let Some(senior) = rivals.iter().min().filter(|rival| **rival < route) {
        let problem = format!(
            "{} already has one of them on listener {:?}, and an HTTPRoute and a GRPCRoute \
             cannot share a hostname; use another, or one kind for both",
            senior.id,
            attachment.section.name()
        );
        return Err(SPEC.key("hostnames").fault("HostnameConflict", problem));
    }
    for junior in rivals {
        cx.emit::<Displaced>((junior.id.clone(), listener.clone()), route.clone());
    }
    Ok(())
}

fn grpc_rivals<'a>(cx: &Cx<'a>, attachment: &Attachment) -> Vec<&'a Seniority> {
    let rivals = reaches(attachment).into_iter().flat_map(|(reach, hostname)| {
        let opposite = match reach {
            Reach::At => Reach::At,
            Reach::Over => Reach::Under,
            Reach::Under => Reach::Over,
        };
        cx.all::<GrpcClaims, _>(&(attachment.section.id.clone(), opposite, hostname), |r| r)
    });
    rivals.collect()
}

/// The route that gets a place's connections, if it is not `route`.
pub fn stream_rival<'a>(cx: &Cx<'a>, route: &ObjectId, place: &Place) -> Option<&'a ObjectId> {
    let (_, winner) = cx.all::<StreamClaims, _>(place, |claim| claim).first()?;
    Some(&winner.id).filter(|winner| *winner != route)
}
