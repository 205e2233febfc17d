//! What it takes to send traffic to a pod. Most changes to a pod change none of it.

use std::collections::BTreeMap;
use std::net::IpAddr;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(from = "Document")]
pub struct Pod {
    pub labels: BTreeMap<String, String>,
    /// `None` before it has one, and once it has ended and another pod may have it.
    pub address: Option<IpAddr>,
    pub is_ready: bool,
    pub is_terminating: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Document {
    metadata: Metadata,
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    labels: BTreeMap<String, String>,
    deletion_timestamp: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Status {
    phase: String,
    #[serde(rename = "podIP")]
    pod_ip: String,
    conditions: Vec<Condition>,
}

#[derive(Deserialize)]
struct Condition {
    r#type: String,
    status: String,
}

impl From<Document> for Pod {
    fn from(Document { metadata, status }: Document) -> Self {
        let has_ended = matches!(&*status.phase, "Succeeded" | "Failed");
        Self {
            labels: metadata.labels,
            address: status.pod_ip.parse().ok().filter(|_| !has_ended),
            is_ready: status
                .conditions
                .iter()
                .any(|it| it.r#type == "Ready" && it.status == "True"),
            is_terminating: metadata.deletion_timestamp.is_some(),
        }
    }
}
