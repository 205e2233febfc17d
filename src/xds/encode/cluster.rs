//! Clusters and their endpoints.

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddr};

use envoy_types::pb::envoy::config::{cluster::v3 as cluster, endpoint::v3 as endpoint};
use extensions::upstreams::http::v3::{HttpProtocolOptions, http_protocol_options as options};
use prost::Name as _;

use super::proto::{self, core, extensions, pack_any};
use super::{http, listener::CONNECTION_BUFFER_BYTES, tls};
use crate::ir::{self, BackendProtocol};
use crate::xds::Options;

/// No cluster has this name, so Envoy fails whatever is sent to it.
pub const NO_CLUSTER: &str = "invalid-backend";

/// The kernel refuses to send to port 0.
const NOWHERE: SocketAddr = SocketAddr::new(std::net::IpAddr::V4(Ipv4Addr::LOCALHOST), 0);

/// Envoy's own limits, 1,024 requests and 3 retries, are too low for a busy backend.
const BREAKER_LIMIT: u32 = 1 << 16;

pub fn cluster(name: &str, ir: &ir::Cluster, options: &Options) -> cluster::Cluster {
    let is_http2 = ir.protocol == BackendProtocol::Http2;
    let alpn: &[&str] = match ir.protocol {
        BackendProtocol::Http1 => &["http/1.1"],
        BackendProtocol::Http2 => &["h2"],
        BackendProtocol::Tcp | BackendProtocol::Udp => &[],
    };
    let limits = cluster::circuit_breakers::Thresholds {
        max_connections: proto::uint(BREAKER_LIMIT),
        max_pending_requests: proto::uint(BREAKER_LIMIT),
        max_requests: proto::uint(BREAKER_LIMIT),
        max_retries: proto::uint(1024),
        ..Default::default()
    };
    cluster::Cluster {
        name: name.to_owned(),
        cluster_discovery_type: Some(cluster::cluster::ClusterDiscoveryType::Type(
            cluster::cluster::DiscoveryType::Eds.into(),
        )),
        eds_cluster_config: Some(cluster::cluster::EdsClusterConfig {
            eds_config: proto::ads(),
            ..Default::default()
        }),
        connect_timeout: proto::seconds(5),
        per_connection_buffer_limit_bytes: proto::uint(CONNECTION_BUFFER_BYTES),
        circuit_breakers: Some(cluster::CircuitBreakers {
            thresholds: vec![limits],
            ..Default::default()
        }),
        typed_extension_protocol_options: (is_http2.then(http2).into_iter())
            .map(|options| (HttpProtocolOptions::full_name(), pack_any(options)))
            .collect(),
        transport_socket: ir.tls.as_ref().map(|tls| tls::upstream(tls, alpn, options)),
        ..Default::default()
    }
}

fn http2() -> HttpProtocolOptions {
    let protocol =
        options::explicit_http_config::ProtocolConfig::Http2ProtocolOptions(http::http2_windows());
    HttpProtocolOptions {
        upstream_protocol_options: Some(options::UpstreamProtocolOptions::ExplicitHttpConfig(
            options::ExplicitHttpConfig { protocol_config: Some(protocol) },
        )),
        ..Default::default()
    }
}

pub fn assignment(name: &str, endpoints: &ir::Endpoints) -> endpoint::ClusterLoadAssignment {
    let mut zones: BTreeMap<&str, Vec<_>> = BTreeMap::new();
    match endpoints {
        ir::Endpoints::Pool(pool) => {
            for (address, endpoint) in pool {
                let zone = endpoint.zone.as_deref().unwrap_or_default();
                zones.entry(zone).or_default().push(lb_endpoint(*address, None));
            }
        }
        ir::Endpoints::Shares(shares) => {
            for (address, weight) in endpoint_weights(shares) {
                zones.entry("").or_default().push(lb_endpoint(address, Some(weight)));
            }
        }
    }
    let locality = |(zone, lb_endpoints): (&str, _)| endpoint::LocalityLbEndpoints {
        locality: (!zone.is_empty())
            .then(|| core::Locality { zone: zone.to_owned(), ..Default::default() }),
        lb_endpoints,
        ..Default::default()
    };
    endpoint::ClusterLoadAssignment {
        cluster_name: name.to_owned(),
        endpoints: zones.into_iter().map(locality).collect(),
        ..Default::default()
    }
}

/// Splits each share evenly among its addresses, in parts per million of the whole.
fn endpoint_weights(shares: &[ir::Share]) -> BTreeMap<SocketAddr, u32> {
    let total: u64 = shares.iter().map(|share| u64::from(share.weight.get())).sum();
    let mut weights = BTreeMap::new();
    for share in shares {
        let addresses = if share.addresses.is_empty() { &[NOWHERE][..] } else { &share.addresses };
        let each = u64::from(share.weight.get()) * 1_000_000 / total / addresses.len() as u64;
        for address in addresses {
            *weights.entry(*address).or_default() += (each as u32).max(1);
        }
    }
    weights
}

fn lb_endpoint(address: SocketAddr, weight: Option<u32>) -> endpoint::LbEndpoint {
    let address = proto::address(proto::socket_address(address));
    endpoint::LbEndpoint {
        host_identifier: Some(endpoint::lb_endpoint::HostIdentifier::Endpoint(
            endpoint::Endpoint { address, ..Default::default() },
        )),
        load_balancing_weight: weight.and_then(proto::uint),
        ..Default::default()
    }
}
