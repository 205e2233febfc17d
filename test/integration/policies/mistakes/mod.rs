//! After any one mistake in a protected config, no stranger reaches the protected backend.
//!
//! One `gatewright run` serves every case as it was meant, and another serves each with a mistake.

mod case;
mod mistake;

use std::collections::BTreeSet;

use fastrand::Rng;
use futures::{StreamExt, stream};
use http::{HeaderMap, StatusCode};
use serde_json::Value;

use super::credentials::FIRST;
use crate::support::{Backend, Gatewright, eventually, execute};
use case::{Case, GUARDS, Keys, LEVELS, Level, manifests};
use mistake::{GENERIC, Made, Mistake, PARTICULAR};

const SEED: u64 = 1;
const CASES: u16 = 168;
const AT_ONCE: usize = 16;
/// A case that is protected on its Gateway needs an Envoy of its own, so only one in this many is.
const GATEWAY_EVERY: u16 = 37;

fn generate(random: &mut Rng, number: u16, keys: &Keys) -> (Case, Made) {
    loop {
        let level = match number % GATEWAY_EVERY {
            0 => Level::Gateway,
            _ => LEVELS[random.usize(1..LEVELS.len())],
        };
        // The same kind is tried until a case has a place for it, or rare kinds would be rarer.
        let turn = usize::from(number / 3);
        let mistake = match number % 3 {
            _ if level == Level::Gateway => {
                *random.choice(PARTICULAR.iter().chain(&GENERIC).collect::<Vec<_>>()).unwrap()
            }
            0 => PARTICULAR[turn % PARTICULAR.len()],
            _ => GENERIC[turn % GENERIC.len()],
        };
        let case = Case::generate(random, number, level, keys);
        if let Some(made) = mistake.make(&case, random) {
            return (case, made);
        }
    }
}

/// The first stranger's request for which the backend is asked for a protected path.
async fn breach(case: &Case, run: &Gatewright, keys: &Keys) -> Option<String> {
    for request in case.strangers(run, keys) {
        let seen = request.send().await.and_then(|response| response.seen());
        if seen.is_ok_and(|seen| seen.path.contains("/admin")) {
            return Some(format!("{}{}", request.host, request.path));
        }
    }
    None
}

/// Each finding of `check`, as its object and its message.
fn findings(manifests: &str) -> BTreeSet<(String, String)> {
    let printed = execute(&["check", "-o", "json", "-f", "-"], manifests).stdout;
    let findings: Vec<Value> = serde_json::from_str(&printed).unwrap();
    findings.iter().map(|it| (it["object"].to_string(), it["message"].to_string())).collect()
}

#[tokio::test]
async fn after_any_one_mistake_no_stranger_reaches_a_protected_backend() {
    let auth = axum::Router::new().fallback(async |headers: HeaderMap| {
        let is_ann = headers.get("authorization").is_some_and(|value| value == FIRST.1);
        if is_ann { StatusCode::OK } else { StatusCode::FORBIDDEN }
    });
    let (app, auth) = (Backend::start("app").await, Backend::serving("auth", auth).await);
    let services = app.service() + &auth.service();
    let (keys, mut random) = (Keys::generate(), Rng::with_seed(SEED));
    let (cases, mistakes): (Vec<_>, Vec<_>) =
        (0..CASES).map(|number| generate(&mut random, number, &keys)).unzip();

    let valid = manifests(&cases, &mut random) + &services;
    let run = Gatewright::start(&valid);
    let works = async |case: &Case| {
        case.user(&run, &keys).reaches("app").await;
        for visitor in case.visitors(&run, &keys) {
            visitor.reaches("app").await;
        }
        assert_eq!(breach(case, &run, &keys).await, None, "{}", case.parts["route"]);
    };
    stream::iter(&cases).for_each_concurrent(AT_ONCE, works).await;
    drop(run);

    let mistaken = manifests(mistakes.iter().map(|made| &made.case), &mut random) + &services;
    let run = Gatewright::start(&mistaken);
    let attempt = async |case: &Case| {
        // A port takes no request until its listener has its routes. Only a Gateway's policy can
        // close the wildcard listener too, so elsewhere a stranger has somewhere to fall.
        let [neighbour, _] = case.visitors(&run, &keys);
        if case.level == Level::Gateway {
            eventually(async || neighbour.send().await).await;
        } else {
            neighbour.reaches("app").await;
        }
        breach(case, &run, &keys).await
    };
    let attempts = stream::iter(&mistakes).map(|made| attempt(&made.case));
    let breaches: Vec<_> = attempts.buffered(AT_ONCE).collect().await;
    // Its log would bury the list of holes.
    drop(run);

    let open = || cases.iter().zip(&mistakes).zip(&breaches).filter(|it| it.1.is_some());
    let before = manifests(open().map(|((case, _), _)| case), &mut random.clone()) + &services;
    let after = manifests(open().map(|((_, made), _)| &made.case), &mut random) + &services;
    let reported = &findings(&after) - &findings(&before);
    let (mut holes, mut closed, mut loud) = (Vec::new(), Vec::new(), Vec::new());
    for (made @ Made { mistake, at, case }, breach) in mistakes.iter().zip(breaches) {
        let is_reported = reported.iter().any(|(it, _)| it.contains(&format!("/{}-", case.name)));
        match breach {
            None => closed.push(made),
            Some(_) if made.leaves_nothing_to_close() && is_reported => loud.push(made),
            Some(request) => holes.push(format!(
                "{request} is open after {mistake:?} at {at} = {}, with {:?} on the {:?}",
                case.parts.pointer(at).map_or("nothing".to_owned(), Value::to_string),
                case.guard,
                case.level,
            )),
        }
    }
    assert!(holes.is_empty(), "{} of {CASES} are open:\n{}", holes.len(), holes.join("\n"));

    for mistake in PARTICULAR.into_iter().chain(GENERIC) {
        let judged = if mistake == Mistake::MisspeltTarget { &loud } else { &closed };
        let count = judged.iter().filter(|made| made.mistake == mistake).count();
        assert!(count >= 2, "{mistake:?} was made only {count} times");
    }
    assert!(LEVELS.iter().all(|level| closed.iter().any(|made| made.case.level == *level)));
    assert!(GUARDS.iter().all(|guard| closed.iter().any(|made| made.case.guard == *guard)));
    assert!(closed.iter().any(|made| made.case.is_grpc));
}
