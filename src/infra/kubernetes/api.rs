//! The requests that fleets make of the API server, each with a deadline.

use std::time::Duration;

use http::{Method, header::CONTENT_TYPE};
use prometheus_client::metrics::{counter::Counter, family::Family};
use serde_json::{Value, json};

use super::part::Part;
use crate::{api::Key, telemetry::Metrics};

pub const MANAGER: &str = "gatewright";
/// Longer than the 30 seconds that a webhook may take, so that we hear its failure.
const DEADLINE: Duration = Duration::from_secs(35);

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// Trying again will give the same answer until somebody changes something.
    #[error("{0}")]
    Refused(String),
    #[error("{0}")]
    Transient(String),
}

impl Failure {
    pub fn about(mut self, part: Part, key: &Key) -> Self {
        let (Self::Refused(message) | Self::Transient(message)) = &mut self;
        *message = format!("{part} {key}: {message}");
        self
    }
}

#[derive(Clone)]
pub struct Api {
    client: kube::Client,
    requests: Family<[(&'static str, &'static str); 1], Counter>,
}

impl Api {
    pub fn new(client: kube::Client, metrics: &Metrics) -> Self {
        let help = "Requests to change the proxies' Kubernetes objects";
        Self { client, requests: metrics.register("fleet_requests", help, Family::default()) }
    }

    /// `None` only if the server says that there is no such object.
    pub async fn get(&self, path: &str) -> Result<Option<Value>, Failure> {
        absent_if_not_found(self.send(Method::GET, path, None).await)
    }

    pub async fn apply(&self, path: &str, object: &Value, manager: &str) -> Result<Value, Failure> {
        self.count("apply");
        Ok(self.patch(path, object, manager, "").await?)
    }

    pub async fn dry_run(&self, path: &str, object: &Value) -> Result<Value, Failure> {
        self.count("dry_run");
        Ok(self.patch(path, object, MANAGER, "&dryRun=All").await?)
    }

    /// Deletes the object unless it has changed since it was read as `live`.
    pub async fn delete(&self, path: &str, live: &Value) -> Result<(), Failure> {
        self.count("delete");
        let (uid, version) = (&live["metadata"]["uid"], &live["metadata"]["resourceVersion"]);
        let options = json!({ "preconditions": { "uid": uid, "resourceVersion": version } });
        let body = Some(("application/json", &options));
        absent_if_not_found(self.send(Method::DELETE, path, body).await).map(drop)
    }

    async fn patch(&self, path: &str, object: &Value, manager: &str, more: &str) -> Reply {
        let url = format!("{path}?fieldManager={manager}&force=true&fieldValidation=Strict{more}");
        self.send(Method::PATCH, &url, Some(("application/apply-patch+yaml", object))).await
    }

    async fn send(&self, method: Method, url: &str, body: Option<(&str, &Value)>) -> Reply {
        let request = http::Request::builder().method(method).uri(url);
        let request = match body {
            Some((kind, body)) => request.header(CONTENT_TYPE, kind).body(body.to_string().into()),
            None => request.body(Vec::new()),
        };
        let reply = self.client.request(request.map_err(kube::Error::HttpError)?);
        let reply = tokio::time::timeout(DEADLINE, reply).await;
        reply.map_err(|late| kube::Error::Service(late.into()))?
    }

    fn count(&self, verb: &'static str) {
        self.requests.get_or_create(&[("verb", verb)]).inc();
    }
}

type Reply = Result<Value, kube::Error>;

fn absent_if_not_found(reply: Reply) -> Result<Option<Value>, Failure> {
    match reply {
        Err(kube::Error::Api(status)) if status.is_not_found() => Ok(None),
        reply => Ok(Some(reply?)),
    }
}

impl From<kube::Error> for Failure {
    fn from(error: kube::Error) -> Self {
        match error {
            kube::Error::Api(status) if matches!(status.code, 401 | 408 | 409 | 429 | 501..) => {
                Self::Transient(status.message)
            }
            kube::Error::Api(status) => Self::Refused(status.message),
            error => Self::Transient(error.to_string()),
        }
    }
}
