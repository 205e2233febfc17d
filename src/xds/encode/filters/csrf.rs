//! Cross-site request forgery.

use crate::ir::Text;
use crate::xds::encode::proto::{self, extensions::filters::http::csrf::v3::CsrfPolicy};

pub fn filter(origins: &[Text]) -> CsrfPolicy {
    // Envoy compares an origin's host and port, without its scheme.
    let host =
        |origin: &Text| proto::exact(origin.split_once("://").map_or(origin, |(_, host)| host));
    CsrfPolicy {
        filter_enabled: proto::always(),
        additional_origins: origins.iter().map(host).collect(),
        ..Default::default()
    }
}
