//! Feeds a stream whatever a proxy might send, between changes of config.

use std::{net::Ipv4Addr, sync::LazyLock, time::Duration};

use envoy_types::pb::envoy::service::discovery::v3::{DeltaDiscoveryRequest, DiscoveryRequest};
use envoy_types::pb::google::rpc::Status;
use prost::Message;
use tokio::time::Instant;

use super::resource::{Config, Type};
use super::stream::{Protocol, Request, Response, Stream, WireRequest};
use super::{Options, encode::Encoder, sample::*};
use crate::ir::{Chain, Listener, Stamp};

const NAMES: [&str; 8] = ["a", "b", "c", "http-8080", "probe", "readiness", "tcp-8080", "*"];

fn options() -> Options {
    Options::for_pods(Ipv4Addr::UNSPECIFIED.into())
}

static CONFIGS: LazyLock<Vec<Config>> = LazyLock::new(|| {
    let config = |variant: usize| {
        let mut proxy = if variant == 0 { Default::default() } else { http_proxy() };
        let clusters = &NAMES[..variant];
        for name in clusters {
            set_cluster(&mut proxy, name, (Ipv4Addr::LOCALHOST, variant as u16).into());
            set_host(&mut proxy, name, clusters.iter().map(|to| rule(to, "/", to)));
        }
        if variant == 3 {
            remove_cluster(&mut proxy, "a");
            let chains = clusters.iter().map(|name| (hostname(name), Chain::Reject));
            proxy.listeners.insert(tcp(443), Listener::Tls(chains.collect()).into());
        }
        proxy.stamps.insert(Stamp::of(&variant));
        Encoder::new(options()).update(&proxy).clone()
    };
    (0..4).map(config).collect()
});

/// Each four bytes are a step: a new config, a pause, or a request. The rest may be a raw request.
pub fn fuzz(data: &[u8]) {
    let Some((first, data)) = data.split_first() else { return };
    let protocol = if first % 2 == 0 { Protocol::Delta } else { Protocol::StateOfTheWorld };
    let mut now = Instant::now();
    let mut stream = Stream::new(protocol, options(), "proxy", CONFIGS[1].clone(), now);
    let mut unanswered: Vec<Response> = Vec::new();
    for (index, &[action, a, b, c]) in data.as_chunks().0.iter().enumerate().take(200) {
        let raw = &data[index * 4 + 1..];
        let request = match (action % 8, protocol) {
            (0, _) => {
                stream.set_config(CONFIGS[usize::from(a) % CONFIGS.len()].clone());
                None
            }
            (1, _) => {
                now += Duration::from_millis(100) * a.into();
                None
            }
            (2, Protocol::Delta) => decode::<DeltaDiscoveryRequest>(raw),
            (2, _) => decode::<DiscoveryRequest>(raw),
            (3, _) => request(protocol, Type::ALL[usize::from(a) % Type::ALL.len()], None, b, c),
            _ if unanswered.is_empty() => None,
            (action, _) => {
                let response = unanswered.remove(usize::from(a) % unanswered.len());
                request(protocol, response.kind, Some((response.nonce, action == 4)), b, c)
            }
        };
        if request.is_some_and(|request| stream.handle(request, now).is_err()) {
            return;
        }
        unanswered.extend(stream.poll(now));
        assert!(stream.poll(now).is_empty(), "a stream must go quiet when nothing happens");
    }
}

fn decode<R: WireRequest + Message + Default>(bytes: &[u8]) -> Option<Request> {
    WireRequest::decode(<R as Message>::decode(bytes).ok()?)
}

/// `answer` is a nonce, and whether to refuse it. `added` and `other` are sets of [`NAMES`].
fn request(
    protocol: Protocol,
    kind: Type,
    answer: Option<(u64, bool)>,
    added: u8,
    other: u8,
) -> Option<Request> {
    let names = |set: u8| (0..8).filter(move |i| set >> i & 1 == 1).map(|i| NAMES[i].to_owned());
    let type_url = kind.url().to_owned();
    let response_nonce = answer.map(|(nonce, _)| nonce.to_string()).unwrap_or_default();
    let error_detail = answer.filter(|(_, refuse)| *refuse).map(|_| Status::default());
    match protocol {
        Protocol::Delta => WireRequest::decode(DeltaDiscoveryRequest {
            type_url,
            response_nonce,
            error_detail,
            resource_names_subscribe: names(added).collect(),
            resource_names_unsubscribe: names(other & !added).collect(),
            initial_resource_versions: names(other).map(|name| (name, String::new())).collect(),
            ..Default::default()
        }),
        Protocol::StateOfTheWorld => WireRequest::decode(DiscoveryRequest {
            type_url,
            response_nonce,
            error_detail,
            resource_names: names(added).collect(),
            version_info: names(other).collect(),
            ..Default::default()
        }),
    }
}

#[test]
fn random_conversations_end_quietly() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..200 {
        fuzz(&Vec::from_iter((0..400).map(|_| random.u8(..))));
    }
}
