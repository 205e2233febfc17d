//! Listeners and their filter chains, and the relays that TCP chains load.

use std::{net::SocketAddr, sync::Arc};

use envoy_types::pb::envoy::config::listener::v3 as listener;
use envoy_types::pb::xds::{core::v3 as xds_core, r#type::matcher::v3 as xds_matcher};
use extensions::filters::http::health_check::v3::HealthCheck;
use extensions::filters::listener::tls_inspector::v3::TlsInspector;
use extensions::filters::network::http_connection_manager::v3 as hcm;
use extensions::filters::network::tcp_proxy::v3::{TcpProxy, tcp_proxy};
use extensions::filters::udp::udp_proxy::v3 as udp_proxy;
use prost::Name as _;

use super::proto::{self, Any, core, extensions, pack_any};
use super::{PROBE, Source, cluster::NO_CLUSTER, filters, http, tls};
use crate::ir::{self, Chain, Hostname, Name, Port, Socket};
use crate::xds::{Options, READINESS_PATH, READINESS_PORT, canonical, resource::Resource};

/// The listener that answers a pod's readiness probe. A stream sends it last.
pub const READINESS: &str = "readiness";

pub const CONNECTION_BUFFER_BYTES: u32 = 32 << 10;

pub fn listener(
    name: &str,
    socket: Socket,
    ir: &ir::Listener,
    options: &Options,
) -> listener::Listener {
    let mut address = listen_address(socket.port.get(), options);
    let mut listener = listener::Listener { name: name.to_owned(), ..Default::default() };
    match ir {
        ir::Listener::Http => {
            listener.filter_chains = vec![chain_of(http_filter(http::manager(socket.port, None)))];
        }
        ir::Listener::Tcp { relay } => listener.filter_chains = vec![chain_of(relay_filter(relay))],
        ir::Listener::Tls(chains) => {
            let inspector = pack_any(TlsInspector::default());
            listener.listener_filters = vec![listener_filter("tls-inspector", inspector)];
            listener.filter_chains =
                chains.iter().map(|(name, chain)| tls_chain(socket.port, name, chain)).collect();
        }
        ir::Listener::Udp { cluster } => {
            address.protocol = core::socket_address::Protocol::Udp.into();
            listener.listener_filters =
                vec![listener_filter("udp-proxy", udp_proxy(socket, cluster))];
        }
    }
    if socket.transport == ir::Transport::Tcp {
        listener.per_connection_buffer_limit_bytes = proto::uint(CONNECTION_BUFFER_BYTES);
        // On a shared host, two proxies would otherwise both bind a port and split its traffic.
        listener.enable_reuse_port = proto::boolean(options.in_pod);
    }
    if name == PROBE {
        address = listen_address(0, options);
        listener.bind_to_port = proto::boolean(false);
    }
    listener.address = proto::address(address);
    listener
}

fn listen_address(port: u16, options: &Options) -> core::SocketAddress {
    let ip = options.listen_address;
    core::SocketAddress {
        ipv4_compat: ip.is_ipv6() && ip.is_unspecified(),
        ..proto::socket_address(SocketAddr::new(ip, port))
    }
}

fn listener_filter(name: &str, config: Any) -> listener::ListenerFilter {
    listener::ListenerFilter {
        name: name.to_owned(),
        config_type: Some(listener::listener_filter::ConfigType::TypedConfig(config)),
        ..Default::default()
    }
}

fn chain_of(filter: listener::Filter) -> listener::FilterChain {
    listener::FilterChain { filters: vec![filter], ..Default::default() }
}

fn tls_chain(port: Port, name: &Hostname, chain: &Chain) -> listener::FilterChain {
    let (filter, transport_socket) = match chain {
        Chain::Https(tls) => (
            Some(http_filter(http::manager(port, Some((name, tls))))),
            Some(tls::downstream(tls, &["h2", "http/1.1"])),
        ),
        Chain::Terminate { tls, relay } => {
            (Some(relay_filter(relay)), Some(tls::downstream(tls, &[])))
        }
        Chain::Passthrough { relay } => (Some(relay_filter(relay)), None),
        // Envoy closes a connection whose chain has no filter.
        Chain::Reject => (None, None),
    };
    listener::FilterChain {
        name: name.to_string(),
        filter_chain_match: (!name.is_any()).then(|| listener::FilterChainMatch {
            server_names: vec![name.to_string()],
            ..Default::default()
        }),
        filters: filter.into_iter().collect(),
        transport_socket_connect_timeout: transport_socket.as_ref().and(proto::seconds(15)),
        transport_socket,
        ..Default::default()
    }
}

fn http_filter(manager: hcm::HttpConnectionManager) -> listener::Filter {
    let config = listener::filter::ConfigType::TypedConfig(pack_any(manager));
    listener::Filter { name: "http".to_owned(), config_type: Some(config) }
}

/// Loaded by name, so that a change of backends drains no connection.
fn relay_filter(relay: &Name) -> listener::Filter {
    let source = core::ExtensionConfigSource {
        config_source: proto::ads(),
        type_urls: vec![TcpProxy::type_url()],
        ..Default::default()
    };
    let config = listener::filter::ConfigType::ConfigDiscovery(source);
    listener::Filter { name: relay.to_string(), config_type: Some(config) }
}

pub fn relay(name: &str, relay: &ir::Relay) -> core::TypedExtensionConfig {
    let weighted = |backend: &ir::RelayBackend| tcp_proxy::weighted_cluster::ClusterWeight {
        name: backend.cluster.as_deref().unwrap_or(NO_CLUSTER).to_owned(),
        weight: backend.weight.get(),
        ..Default::default()
    };
    let clusters: Vec<_> = relay.backends.iter().map(weighted).collect();
    let destination = match &clusters[..] {
        [] => tcp_proxy::ClusterSpecifier::Cluster(NO_CLUSTER.to_owned()),
        [only] => tcp_proxy::ClusterSpecifier::Cluster(only.name.clone()),
        _ => tcp_proxy::ClusterSpecifier::WeightedClusters(tcp_proxy::WeightedCluster { clusters }),
    };
    let proxy = TcpProxy {
        stat_prefix: "relay".to_owned(),
        cluster_specifier: Some(destination),
        max_connect_attempts: proto::uint(3),
        ..Default::default()
    };
    proto::extension(name, proxy)
}

fn udp_proxy(socket: Socket, cluster: &Name) -> Any {
    use xds_matcher::matcher::{OnMatch, on_match};
    let action = xds_core::TypedExtensionConfig {
        name: "route".to_owned(),
        typed_config: Some(pack_any(udp_proxy::Route { cluster: cluster.to_string() })),
    };
    let always =
        OnMatch { on_match: Some(on_match::OnMatch::Action(action)), ..Default::default() };
    let matcher =
        xds_matcher::Matcher { on_no_match: Some(Box::new(always)), ..Default::default() };
    pack_any(udp_proxy::UdpProxyConfig {
        stat_prefix: socket.to_string(),
        route_specifier: Some(udp_proxy::udp_proxy_config::RouteSpecifier::Matcher(matcher)),
        ..Default::default()
    })
}

pub fn readiness(options: &Options) -> Arc<Resource> {
    let check = HealthCheck {
        pass_through_mode: proto::boolean(false),
        headers: vec![proto::header_matcher(":path", proto::exact(READINESS_PATH))],
        ..Default::default()
    };
    let no_routes = hcm::http_connection_manager::RouteSpecifier::RouteConfig(Default::default());
    let manager = hcm::HttpConnectionManager {
        stat_prefix: READINESS.to_owned(),
        route_specifier: Some(no_routes),
        http_filters: vec![filters::http_filter("health", pack_any(check)), filters::router()],
        ..Default::default()
    };
    let listener = listener::Listener {
        name: READINESS.to_owned(),
        address: proto::address(listen_address(READINESS_PORT, options)),
        filter_chains: vec![chain_of(http_filter(manager))],
        // An overloaded proxy that failed its probe would push its load onto the others.
        bypass_overload_manager: true,
        ignore_global_conn_limit: true,
        ..Default::default()
    };
    Resource::new(canonical::encode(&listener), Source::Opaque)
}
