//! GatewayParameters: how a Gateway's proxies are run.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct GatewayParameters {
    /// Run no proxies for the Gateway: you run them yourself.
    pub self_managed: Option<bool>,
}
