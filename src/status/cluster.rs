//! The two calls that the writer makes to the API server.

use k8s_openapi::api::core::v1::ObjectReference;
use kube::api::{Patch, PatchParams};
use kube_runtime::events::{Event, EventType, Recorder};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{conditions::clip, trouble::Trouble};
use crate::CONTROLLER_NAME;
use crate::api::{Kind, Metadata, ObjectId, Scope};
use crate::gatewayapi::verdict::IGNORED;
use crate::message::{FIELD_MANAGER, Observed};

const MAX_NOTE_BYTES: usize = 1024;

#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    #[error("the object has changed")]
    Conflict,
    #[error("the object is gone")]
    Gone,
    #[error("the API server refused it: {0}")]
    Refused(String),
    #[error("the API server is unavailable: {0}")]
    Unavailable(String),
}

pub trait Cluster: Clone + Send + Sync + 'static {
    /// Writes only if the object is still as `observed`, and returns its resourceVersion.
    fn write(
        &self,
        id: &ObjectId,
        observed: &Observed,
        status: Value,
    ) -> impl Future<Output = Result<String, WriteError>> + Send;

    fn warn(
        &self,
        id: &ObjectId,
        observed: &Observed,
        trouble: Trouble,
    ) -> impl Future<Output = anyhow::Result<()>> + Send;
}

#[derive(Clone)]
pub struct ApiServer {
    client: kube::Client,
    recorder: Recorder,
}

impl ApiServer {
    pub fn new(client: kube::Client) -> Self {
        Self { recorder: Recorder::new(client.clone(), CONTROLLER_NAME.into()), client }
    }
}

#[derive(Deserialize)]
struct Reply {
    metadata: Metadata,
}

impl Cluster for ApiServer {
    async fn write(
        &self,
        id: &ObjectId,
        observed: &Observed,
        status: Value,
    ) -> Result<String, WriteError> {
        let info = id.kind.info();
        let scope = match info.scope {
            Scope::Cluster => String::new(),
            Scope::Namespaced => format!("namespaces/{}/", id.key.namespace),
        };
        let path = format!("/apis/{}/{}/{scope}{}", info.group, observed.version, info.plural);
        let metadata = json!({ "resourceVersion": observed.resource_version });
        let patch = Patch::Merge(json!({ "metadata": metadata, "status": status }));
        let params =
            PatchParams { field_manager: Some(FIELD_MANAGER.into()), ..Default::default() };
        let request = kube::core::Request::new(path)
            .patch_subresource("status", &id.key.name, &params, &patch)
            .map_err(|error| WriteError::Refused(error.to_string()))?;
        match self.client.request::<Reply>(request).await {
            Ok(reply) => Ok(reply.metadata.resource_version),
            Err(kube::Error::Api(status)) => Err(match status.code {
                404 => WriteError::Gone,
                409 => WriteError::Conflict,
                401 | 429 | 500.. => WriteError::Unavailable(status.message),
                _ => WriteError::Refused(status.message),
            }),
            Err(error) => Err(WriteError::Unavailable(error.to_string())),
        }
    }

    async fn warn(
        &self,
        id: &ObjectId,
        observed: &Observed,
        trouble: Trouble,
    ) -> anyhow::Result<()> {
        let Trouble { place, condition, reason, message } = trouble;
        let of = if place.is_empty() { "" } else { " of " };
        let event = Event {
            type_: if reason == IGNORED { EventType::Normal } else { EventType::Warning },
            reason,
            note: Some(clip(&format!("{condition}{of}{place}: {message}"), MAX_NOTE_BYTES)),
            action: "UpdateStatus".to_owned(),
            secondary: None,
        };
        let regarding = ObjectReference {
            api_version: Some(id.kind.api_version(observed.version)),
            kind: Some(id.kind.to_string()),
            namespace: Some(id.key.namespace.to_string()).filter(|it| !it.is_empty()),
            name: Some(id.key.name.to_string()),
            uid: Some(observed.uid.to_string()),
            ..Default::default()
        };
        // A recorder counts Events with one reason as repeats of the first, and drops their notes.
        let recorder = match id.kind {
            Kind::Ingress => Self::new(self.client.clone()).recorder,
            _ => self.recorder.clone(),
        };
        Ok(recorder.publish(&event, &regarding).await?)
    }
}
