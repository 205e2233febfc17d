//! How a listener finds a request's bucket, and so its route table.
//!
//! The hash costs a request a sixth as much as proxying it. So a connection begins with the buckets
//! of the hosts that it is likely to be asked for, and only other hosts are hashed. A host's bucket
//! never changes, so what an old connection knows is still right when its port has grown.

use extensions::filters::network::set_filter_state::v3::Config;

use super::host::SLOTS_MARK;
use super::proto::{self, Any, core, extensions, pack_any};
use super::{bucket, filters::state};
use crate::ir::{self, HostKey, Hostname, Name, Port, Socket, Transport, WELL_FORMED_HOST};

/// A connection pays about a sixteenth as much to learn one host as a request saves.
const MAX_KNOWN_HOSTS: usize = 16;

const HOST: &str = "request.host";
const SERVER_NAME: &str = "connection.requested_server_name";
const SERVER_NAME_BUCKET: &str = "gatewright.bucket";

/// Which hosts a connection need not hash.
#[derive(Clone, Copy)]
pub enum Shortcut<'a> {
    /// Those of a cleartext port that has few, which [`known_hosts`] lists.
    KnownHosts,
    /// The one hostname of its filter chain.
    Hostname(&'a Hostname),
    /// The server name that its client asked for, which [`hash_server_name`] hashes once.
    ServerName,
    None,
}

impl<'a> Shortcut<'a> {
    /// `chain` is the filter chain's hostname, on a TLS port.
    pub fn of(socket: Socket, chain: Option<&'a Hostname>) -> Self {
        match chain {
            None => Self::KnownHosts,
            Some(hostname) if hostname.is_exact() => Self::Hostname(hostname),
            Some(_) if socket.transport == Transport::Tcp => Self::ServerName,
            Some(_) => Self::None,
        }
    }
}

/// The format of the table header.
pub fn format(socket: Socket, chain: Option<&Hostname>) -> String {
    let shortcut = match Shortcut::of(socket, chain) {
        Shortcut::KnownHosts => format!("{HOST} in filter_state?filter_state[{HOST}]:"),
        Shortcut::Hostname(name) => format!("{HOST}=='{name}'?{}:", bucket::of(name)),
        Shortcut::ServerName => {
            format!("{HOST}=={SERVER_NAME}?filter_state['{SERVER_NAME_BUCKET}']:")
        }
        Shortcut::None => String::new(),
    };
    let (port, chain) = (socket.port, chain.map_or("", |chain| chain));
    format!("{port}/%CEL({shortcut}{})%{SLOTS_MARK}{chain}", checked_bucket(HOST))
}

/// A malformed host has no bucket, so it finds no table, and [`super::malformed`] refuses it.
fn checked_bucket(host: &str) -> String {
    format!("{host}.matches(r'^{WELL_FORMED_HOST}$')?{}:-1", bucket::expression(host))
}

/// The network filter for [`Shortcut::ServerName`].
pub fn hash_server_name() -> Any {
    let bucket = format!("%CEL({})%", checked_bucket(SERVER_NAME));
    let on_new_connection = vec![state::value(SERVER_NAME_BUCKET, &bucket)];
    pack_any(Config { on_new_connection, ..Default::default() })
}

pub fn known_hosts_name(port: Port) -> Name {
    format!("{port}/known-hosts").into()
}

/// The network filter for [`Shortcut::KnownHosts`], if the port speaks cleartext HTTP. It comes by
/// ECDS, so a new host drains no connection.
pub fn known_hosts(proxy: &ir::Proxy, port: Port) -> Option<core::TypedExtensionConfig> {
    let listener = proxy.listeners.get(&Socket { transport: Transport::Tcp, port })?;
    let ir::Listener::Http(_) = **listener else { return None };
    let keys = proxy.hosts.range(HostKey { port, hostname: Hostname::any() }..).map(|(key, _)| key);
    let exact = keys.take_while(|key| key.port == port).filter(|key| key.hostname.is_exact());
    let hosts = Vec::from_iter(exact.take(MAX_KNOWN_HOSTS + 1));
    let mut config = Config::default();
    if hosts.len() <= MAX_KNOWN_HOSTS {
        for HostKey { hostname, .. } in hosts {
            let bucket = bucket::of(hostname).to_string();
            config.on_new_connection.push(state::value(hostname, &bucket));
            // Clients name any port but the usual one, unless a load balancer stands between.
            if port.get() != 80 {
                config.on_new_connection.push(state::value(&format!("{hostname}:{port}"), &bucket));
            }
        }
    }
    Some(proto::extension(&*known_hosts_name(port), config))
}
