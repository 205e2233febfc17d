//! One cluster for each backend that a Gateway's routes and policies use.

use std::sync::Arc;

use crate::api::Key;
use crate::gatewayapi::engine::Cx;
use crate::gatewayapi::policy::clusters::{Backend, WantedClusters};
use crate::gatewayapi::report::output;
use crate::gatewayapi::resolve::endpoints;
use crate::ir;

pub fn assemble(cx: &Cx, key: &(Key, ir::Name)) {
    let Some((_, backend)) = cx.get::<WantedClusters>(key) else { return };
    let tls = |backend: &Backend| backend.tls.as_ref().map(|tls| tls.deliver(cx, &key.0));
    let backup = backend.backup.as_deref().map(|backup| ir::Backup {
        tls: tls(backup),
        proxy_protocol: backup.options.as_ref().and_then(|options| options.proxy_protocol),
    });
    let cluster = ir::Cluster {
        protocol: backend.protocol,
        tls: tls(backend).map(Box::new),
        options: backend.options.clone(),
        backup: backup.map(Box::new),
    };
    let mut pool = endpoints::pool(cx, &backend.destination);
    if let Some(backup) = &backend.backup {
        for (address, endpoint) in endpoints::pool(cx, &backup.destination) {
            pool.entry(address).or_insert(ir::Endpoint { is_backup: true, ..endpoint });
        }
    }
    let endpoints = match backend.options.as_ref().and_then(|options| options.prefer_same_zone) {
        Some(true) => ir::Endpoints::ByZone(pool.into()),
        _ => ir::Endpoints::Pool(pool.into()),
    };
    cx.emit::<output::Clusters>(key.clone(), (Arc::new(cluster), Arc::new(endpoints)));
}

/// With no endpoints, nothing can be sent without the TLS that it should have had.
pub fn close(cx: &Cx, key: &(Key, ir::Name)) {
    for (route, backend) in cx.all::<WantedClusters, _>(key, |(route, _)| route) {
        let cluster = ir::Cluster::plain(backend.protocol);
        let endpoints = ir::Endpoints::Pool(Default::default());
        cx.emit::<output::Clusters>(key.clone(), (Arc::new(cluster), Arc::new(endpoints)));
        cx.emit::<output::Crashes>(route.clone(), ());
    }
}
