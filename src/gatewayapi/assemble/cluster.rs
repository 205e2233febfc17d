//! One cluster for each backend that a Gateway's routes and policies use.

use std::sync::Arc;

use crate::api::Key;
use crate::gatewayapi::engine::Cx;
use crate::gatewayapi::policy::clusters::{Tls, WantedClusters};
use crate::gatewayapi::report::output;
use crate::gatewayapi::resolve::endpoints;
use crate::gatewayapi::resolve::secret::SecretId;
use crate::ir;

pub fn assemble(cx: &Cx, key: &(Key, ir::Name)) {
    let Some((_, backend)) = cx.get::<WantedClusters>(key) else { return };
    let want = |source: &SecretId| source.want(cx, &key.0);
    let tls = backend.tls.as_deref().map(|Tls { policy, client_certificate }| ir::BackendTls {
        server_name: policy.server_name.clone(),
        trust: policy.ca_bundle.as_ref().map(want).map_or(ir::Trust::System, ir::Trust::CaBundle),
        subject_alt_names: policy.subject_alt_names.clone(),
        client_certificate: client_certificate.as_ref().map(want),
    });
    let cluster = ir::Cluster {
        protocol: backend.protocol,
        tls: tls.map(Box::new),
        options: backend.options.clone(),
    };
    let pool = endpoints::pool(cx, &backend.destination);
    let endpoints = match backend.options.as_ref().and_then(|options| options.prefer_same_zone) {
        Some(true) => ir::Endpoints::ByZone(pool),
        _ => ir::Endpoints::Pool(pool),
    };
    cx.emit::<output::Clusters>(key.clone(), (Arc::new(cluster), Arc::new(endpoints)));
}

/// With no endpoints, nothing can be sent without the TLS that it should have had.
pub fn close(cx: &Cx, key: &(Key, ir::Name)) {
    for (route, backend) in cx.all::<WantedClusters, _>(key, |(route, _)| route) {
        let cluster = ir::Cluster { protocol: backend.protocol, tls: None, options: None };
        let endpoints = ir::Endpoints::Pool(Default::default());
        cx.emit::<output::Clusters>(key.clone(), (Arc::new(cluster), Arc::new(endpoints)));
        cx.emit::<output::Crashes>(route.clone(), ());
    }
}
