//! The writer on a paused clock, against an API server that is a map.

mod logging;
mod programmed;
mod sharing;
mod world;
mod writing;

use std::time::Duration;

use serde_json::{Value, json};

use super::cluster::WriteError;
use super::conditions::find;
use crate::api::{Key, Kind, Meta, ObjectId, reference::ParentRef};
use crate::gatewayapi::verdict::*;
use crate::ir::{Part, Port, Socket, Stamp, Transport};
use crate::json::{items, text};
use crate::leader::Role;
use crate::message::{FleetFault, FleetState};
use Step::*;
use world::World;

/// Objects go by name, which gives the kind: see [`id`]. All belong to the Gateway `edge`.
#[derive(Clone, Debug)]
enum Step {
    /// Creates or edits an object, and gives it a good verdict.
    Apply(&'static str),
    /// Edits an object, but the translator has yet to see it.
    Edit(&'static str),
    /// Changes the verdict on the same generation.
    Judge(&'static str, fn(&mut Body)),
    Disown(&'static str),
    Snapshot(&'static [&'static str]),
    /// Someone else writes the status.
    Tamper(&'static str, fn(&mut Value)),
    /// A managed fleet with an address and these ready pods.
    Pods(&'static [&'static str]),
    Fleet(fn(&mut FleetState)),
    /// A ready proxy, connected to this replica unless it is called `far`, has all current config.
    Settle(&'static str),
    /// A proxy is connected, and loading its first config.
    Load(&'static str),
    /// A proxy is ready, but has none of the current config.
    Lag(&'static str),
    Refuse(&'static str, &'static str),
    Disconnect(&'static str),
    Lead(bool),
    /// A new process, which has seen no fleet and no proxy.
    Restart,
    Fail(usize, fn() -> WriteError),
    /// Whether the watch delivers.
    Watch(bool),
    Seconds(u64),
    /// The status and reason of `Programmed`, on the object or on its first entry of ours.
    Says(&'static str, &'static str),
    Shows(&'static str, &'static str, Value),
    /// How many writes were attempted since the last such step.
    Writes(usize),
    Events(&'static [&'static str]),
}

async fn check(steps: &[&[Step]]) {
    let mut world = World::start();
    for (number, step) in steps.concat().iter().enumerate() {
        println!("step {number}: {step:?}");
        world.play(step).await;
    }
}

/// A Gateway and a route that one pod serves, with nothing left to write.
const SERVING: &[Step] = &[
    Apply("edge"),
    Apply("route"),
    Pods(&["a"]),
    Settle("a"),
    Lead(true),
    Seconds(10),
    Says("edge", "True Programmed"),
    Says("route", "True Programmed"),
    Writes(2),
];

fn id(name: &str) -> ObjectId {
    let kind = match name {
        "edge" => Kind::Gateway,
        "set" => Kind::ListenerSet,
        "policy" => Kind::BackendTLSPolicy,
        "own" => Kind::GatewayParameters,
        _ => Kind::HTTPRoute,
    };
    ObjectId { kind, key: Key::new("shop", name) }
}

fn verdict(name: &str, generation: i64) -> Verdict {
    let id = id(name);
    let outcome = Outcome {
        conditions: vec![condition("Accepted", true, "Accepted")],
        serving: Serving::Through {
            gateway: self::id("edge").key,
            stamp: Stamp::of(&(name, generation)),
            parts: vec![Part::Route(&id).id()],
            sockets: tcp(&[80]),
        },
    };
    let parent = serde_json::from_value::<ParentRef>(json!({ "name": "edge" })).unwrap();
    let parents = vec![ParentVerdict { parent, outcome: outcome.clone() }];
    let listeners = vec![ListenerVerdict {
        name: "http".into(),
        supported_kinds: Vec::new(),
        attached_routes: 0,
        outcome: outcome.clone(),
    }];
    let body = match id.kind {
        Kind::Gateway => Body::Gateway { outcome, listeners, attached_listener_sets: 0 },
        Kind::ListenerSet => Body::ListenerSet { outcome, listeners },
        Kind::BackendTLSPolicy => Body::Policy { ancestors: parents },
        Kind::GatewayParameters => {
            Body::Own { fault: None, ancestors: parents, targets: Targets::Found }
        }
        _ => Body::Route { parents },
    };
    Verdict { meta: Meta { uid: name.into(), generation, created: None }, body }
}

fn condition(r#type: &'static str, status: bool, reason: &'static str) -> Condition {
    Condition { r#type, status, reason, message: "because".into() }
}

fn parents(body: &mut Body) -> &mut Vec<ParentVerdict> {
    match body {
        Body::Route { parents }
        | Body::Policy { ancestors: parents }
        | Body::Own { ancestors: parents, .. } => parents,
        _ => panic!("it has no parents"),
    }
}

/// Other config for the same generation, with the same conditions.
fn restamp(body: &mut Body) {
    if let Serving::Through { stamp, .. } = &mut parents(body)[0].outcome.serving {
        *stamp = Stamp::of(stamp);
    }
}

fn tcp<T: FromIterator<Socket>>(ports: &[u16]) -> T {
    let socket = |port: &u16| Socket { transport: Transport::Tcp, port: Port::new(*port).unwrap() };
    ports.iter().map(socket).collect()
}

/// Puts a route on listeners with these ports.
fn attach(body: &mut Body, ports: &[u16]) {
    let outcome = &mut parents(body)[0].outcome;
    *outcome = outcome.clone().reached_through(tcp(ports));
}

fn lose_backend(body: &mut Body) {
    restamp(body);
    parents(body)[0].outcome.conditions.push(condition("ResolvedRefs", false, "BackendNotFound"));
}

fn find_backend(body: &mut Body) {
    restamp(body);
    parents(body)[0].outcome.conditions.truncate(1);
}

fn self_managed(state: &mut FleetState) {
    *state = FleetState::default();
}
