//! Answers the translator's queries: DNS names, and identity providers' documents.
//!
//! Each query has a task of its own, so a slow host delays no other. A failure never replaces a
//! good answer.

mod fetch;

use std::{collections::HashMap, sync::Arc, time::Duration};

use anyhow::Result;
use tokio::task::JoinSet;

use crate::api::remote::{Answer, Query, Reach};
use crate::message::Bus;

const DEADLINE: Duration = Duration::from_secs(5);
const ADDRESS_REFRESH: Duration = Duration::from_secs(10);
const DOCUMENT_REFRESH: Duration = Duration::from_secs(60);
const FIRST_RETRY: Duration = Duration::from_secs(1);

pub async fn run(bus: Bus, reach: Reach) -> Result<()> {
    let mut queries = bus.queries.subscribe();
    // Dropping a set aborts its one task.
    let mut tasks = HashMap::<Query, JoinSet<()>>::new();
    loop {
        for change in queries.next().await.changes() {
            if change.new.is_some() {
                let task = keep_answering(bus.clone(), change.key.clone(), reach);
                tasks.entry(change.key.clone()).or_default().spawn(task);
            } else if let Some(mut task) = tasks.remove(change.key) {
                task.shutdown().await;
                bus.answers.set(change.key.clone(), None);
            }
        }
    }
}

async fn keep_answering(bus: Bus, query: Query, reach: Reach) {
    let (subject, refresh) = match &query {
        Query::Addresses(name) => (name, ADDRESS_REFRESH),
        Query::Document { url, .. } => (url, DOCUMENT_REFRESH),
    };
    let (mut has_answer, mut retry) = (false, FIRST_RETRY);
    loop {
        let pause = match answer(&query, reach).await {
            Ok(answer) => {
                bus.answers.set(query.clone(), Some(Ok(answer)));
                (has_answer, retry) = (true, FIRST_RETRY);
                refresh
            }
            Err(error) => {
                let error = format!("{error:#}");
                tracing::warn!(?subject, error, kept_last_answer = has_answer, "a lookup failed");
                if !has_answer {
                    bus.answers.set(query.clone(), Some(Err(error.into())));
                }
                let next = (retry * 2).min(refresh);
                std::mem::replace(&mut retry, next)
            }
        };
        tokio::time::sleep(pause).await;
    }
}

pub async fn answer(query: &Query, reach: Reach) -> Result<Answer> {
    let late = |_| Err(anyhow::anyhow!("no answer within {} seconds", DEADLINE.as_secs()));
    tokio::time::timeout(DEADLINE, look_up(query, reach)).await.unwrap_or_else(late)
}

async fn look_up(query: &Query, reach: Reach) -> Result<Answer> {
    Ok(match query {
        Query::Addresses(name) => Answer::Addresses(fetch::addresses(name).await?.into()),
        Query::Document { url, ca_bundle, required_field } => {
            let body = fetch::get(url, ca_bundle.as_deref(), reach.local_providers).await?;
            let document: serde_json::Value = serde_json::from_slice(&body).unwrap_or_default();
            anyhow::ensure!(
                document.get(required_field).is_some(),
                "the answer is not a JSON object with the field {required_field}"
            );
            Answer::Document(Arc::new(document))
        }
    })
}
