//! `migrate --verify`: asks the old proxy and the new one the same questions.
//!
//! ```text
//! Ingresses ─requests─▶ Request ─client─┬▶ old ─answer─┬─compare─▶ Proof
//!                                       └▶ new ─answer─┘
//! ```

mod address;
mod answer;
mod client;
mod compare;
mod requests;
mod samples;

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use futures::{StreamExt, stream};
use http::HeaderName;
use serde::Serialize;

pub use self::address::Address;
use self::answer::Failure;
use self::client::Client;
pub use self::compare::Difference;
use self::compare::{Comparison, compare};
pub use self::requests::{Plan, Request};
use crate::api::Key;

/// The most requests that wait for one proxy.
const AT_ONCE: usize = 16;
/// After this many timeouts in a row, the rest would only take hours to say the same.
const PATIENCE: usize = 2 * AT_ONCE;

pub struct Options {
    /// Requests a second to each proxy. It is not 0.
    pub rate: u32,
    pub timeout: Duration,
    /// Compared besides the usual ones.
    pub headers: Vec<HeaderName>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Proof {
    pub requests: usize,
    pub alike: usize,
    pub different: Vec<Different>,
    pub unproven: Vec<Unproven>,
    /// What was not tried.
    pub warnings: Vec<String>,
}

#[derive(Serialize)]
pub struct Different {
    pub request: Request,
    pub ingresses: Vec<String>,
    pub differences: Vec<Difference>,
}

#[derive(Serialize)]
pub struct Unproven {
    /// `None` stands for many.
    pub request: Option<Request>,
    pub ingresses: Vec<String>,
    pub why: String,
}

impl Proof {
    pub fn holds(&self) -> bool {
        self.different.is_empty() && self.unproven.is_empty()
    }
}

/// `on_answer` is called once for each of the plan's requests.
pub async fn run(
    plan: &Plan,
    [old, new]: [&Address; 2],
    options: &Options,
    on_answer: impl Fn(),
) -> Result<Proof> {
    let schemes = BTreeSet::from_iter(plan.requests.keys().map(|request| request.scheme));
    ensure!(!schemes.is_empty(), "the Ingresses have no host or path to ask for");
    let old = Client::reach(old, &schemes, options).await.context("the old address")?;
    let new = Client::reach(new, &schemes, options).await.context("the new address")?;
    let mut proof = Proof {
        requests: plan.requests.len(),
        warnings: plan.warnings.clone(),
        ..Proof::default()
    };
    if old.sockets == new.sockets {
        proof.warnings.push("both addresses are the same, so it is compared with itself".into());
    }

    let ask = async |(request, ingresses)| (request, ingresses, ask(&old, &new, request).await);
    let mut answers = stream::iter(&plan.requests).map(ask).buffered(AT_ONCE).enumerate();
    let (mut asked, mut found, mut timeouts) = (BTreeSet::new(), BTreeSet::new(), 0);
    while let Some((index, (request, ingresses, (comparison, timed_out)))) = answers.next().await {
        on_answer();
        asked.extend(ingresses);
        if comparison != (Comparison::Alike { is_not_found: true }) {
            found.extend(ingresses);
        }
        let (request, ingresses) = (request.clone(), names(ingresses));
        match comparison {
            Comparison::Alike { .. } => proof.alike += 1,
            Comparison::Different(differences) => {
                proof.different.push(Different { request, ingresses, differences });
            }
            Comparison::Unproven(why) => {
                proof.unproven.push(Unproven { request: Some(request), ingresses, why });
            }
        }
        timeouts = if timed_out { timeouts + 1 } else { 0 };
        let left = plan.requests.len() - index - 1;
        if timeouts == PATIENCE && left > 0 {
            let why = format!("{PATIENCE} requests in a row timed out, so {left} were given up");
            proof.unproven.push(Unproven { request: None, ingresses: Vec::new(), why });
            return Ok(proof);
        }
    }
    for ingress in asked.difference(&found) {
        let why = "both answer 404 to each of its requests, so neither may serve it".to_owned();
        proof.unproven.push(Unproven { request: None, ingresses: names([*ingress]), why });
    }
    Ok(proof)
}

/// Also says whether either proxy timed out.
async fn ask(old: &Client<'_>, new: &Client<'_>, request: &Request) -> (Comparison, bool) {
    let (was, is) = tokio::join!(old.ask(request), new.ask(request));
    let timed_out = [&was, &is].contains(&&Err(Failure::TimedOut));
    let comparison = match compare(&was, &was, &is) {
        Comparison::Different(_) if !timed_out => compare(&was, &old.ask(request).await, &is),
        settled => settled,
    };
    (comparison, timed_out)
}

fn names<'a>(ingresses: impl IntoIterator<Item = &'a Key>) -> Vec<String> {
    ingresses.into_iter().map(Key::to_string).collect()
}
