//! One cluster for each backend that a Gateway's routes use.

use std::sync::Arc;

use super::endpoints::{self, Destination};
use super::engine::{Cx, tables};
use super::{output, policy::backend_tls, secret::Source};
use crate::api::{Key, ObjectId};
use crate::ir;

tables! {
    /// A row from each route that uses the cluster. They all agree on the backend.
    pub Wanted: (Key, ir::Name) => (ObjectId, Arc<Backend>);
}

#[derive(PartialEq)]
pub struct Backend {
    pub destination: Destination,
    pub protocol: ir::BackendProtocol,
    pub tls: Option<Box<Tls>>,
    pub options: Option<Box<ir::ClusterOptions>>,
}

#[derive(PartialEq)]
pub struct Tls {
    pub policy: Arc<backend_tls::Settings>,
    pub client_certificate: Option<Source>,
}

impl Backend {
    pub fn parts(&self, name: &ir::Name) -> impl Iterator<Item = ir::PartId> {
        let secrets = self.tls.iter().flat_map(|t| [&t.policy.ca_bundle, &t.client_certificate]);
        secrets.flatten().map(Source::part).chain([ir::Part::Cluster(name).id()])
    }
}

pub fn assemble(cx: &Cx, key: &(Key, ir::Name)) {
    let Some((_, backend)) = cx.get::<Wanted>(key) else { return };
    let want = |source: &Source| source.want(cx, &key.0);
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
    for (route, backend) in cx.all::<Wanted, _>(key, |(route, _)| route) {
        let cluster = ir::Cluster { protocol: backend.protocol, tls: None, options: None };
        let endpoints = ir::Endpoints::Pool(Default::default());
        cx.emit::<output::Clusters>(key.clone(), (Arc::new(cluster), Arc::new(endpoints)));
        cx.emit::<output::Crashes>(route.clone(), ());
    }
}
