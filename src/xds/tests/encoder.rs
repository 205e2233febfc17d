//! The encoder's output depends on the config alone, and changes only where the config does.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use crate::gatewayapi::Translator;
use crate::gatewayapi::generate::{answered, snapshots};
use crate::ir::{Action, Plan, Proxy, Rule, VirtualHost, cost};
use crate::message::changes;
use crate::xds::resource::{Config, Type};
use crate::xds::sample::*;
use crate::xds::{Options, encode::Encoder};

fn encoder() -> Encoder {
    Encoder::new(Options::for_pods(Ipv4Addr::UNSPECIFIED.into()))
}

fn address(port: u16) -> SocketAddr {
    (Ipv4Addr::LOCALHOST, port).into()
}

fn add_app(proxy: &mut Proxy, number: usize) {
    let name = format!("app-{number}.example.com");
    set_cluster(proxy, &name, address(1));
    set_host(proxy, &name, [rule(&name, "/", &name)]);
}

fn changed(old: &Config, new: &Config) -> Vec<(Type, usize)> {
    let sizes = |kind| {
        let changes = changes(&old.resources[kind], &new.resources[kind]);
        changes.map(move |change| (kind, change.new.map_or(0, |new| new.bytes.len())))
    };
    Type::ALL.into_iter().flat_map(sizes).collect()
}

#[test]
fn any_history_of_edits_gives_the_same_resources_as_a_fresh_start() {
    let mut random = fastrand::Rng::with_seed(7);
    let (mut running, mut proxy) = (encoder(), http_proxy());
    for round in 0..60 {
        for _ in 0..random.usize(1..30) {
            let number = random.usize(..200);
            match random.u8(..10) {
                0 => set_host(&mut proxy, "*.com", vec![rule("wild", "/", "a"); number % 12]),
                _ if round < 30 => add_app(&mut proxy, number),
                _ => _ = proxy.hosts.remove(&host_key(&format!("app-{number}.example.com"))),
            }
        }
        assert!(running.update(&proxy) == encoder().update(&proxy), "round {round}");
    }
    assert!(running.update(&Proxy::default()) == encoder().update(&Proxy::default()));
}

#[test]
fn a_new_route_sends_one_small_table_and_an_endpoint_sends_itself() {
    let (mut encoder, mut proxy) = (encoder(), http_proxy());
    (0..5000).for_each(|number| add_app(&mut proxy, number));
    let before = encoder.update(&proxy).clone();
    let whole: usize = changed(&Config::default(), &before).iter().map(|(_, size)| size).sum();

    add_app(&mut proxy, 5000);
    let after = encoder.update(&proxy).clone();
    let (kinds, sizes): (Vec<_>, Vec<_>) = changed(&before, &after).into_iter().unzip();
    assert_eq!(kinds, [Type::Cluster, Type::Endpoints, Type::Table]);
    assert!(sizes.iter().sum::<usize>() * 100 < whole);

    set_cluster(&mut proxy, "app-1.example.com", address(2));
    assert!(matches!(changed(&after, encoder.update(&proxy))[..], [(Type::Endpoints, _)]));
}

#[test]
fn only_a_port_with_few_hosts_tells_its_connections_of_them() {
    let known = |count| {
        let mut proxy = http_proxy();
        (0..count).for_each(|number| add_app(&mut proxy, number));
        let filter =
            encoder().update(&proxy).resources[Type::Extension]["8080/known-hosts"].clone();
        String::from_utf8_lossy(&filter.bytes.to_vec()).matches(".example.com:8080").count()
    };
    assert_eq!([0, 1, 16, 17].map(known), [0, 1, 16, 0]);
}

fn table_bytes(proxy: &Proxy) -> usize {
    let mut encoder = encoder();
    encoder.update(proxy).resources[Type::Table].values().map(|table| table.bytes.len()).sum()
}

#[test]
fn a_large_wildcard_rule_is_not_repeated_in_many_tables() {
    let mut proxy = http_proxy();
    (0..600).for_each(|number| add_app(&mut proxy, number));
    let before = table_bytes(&proxy);
    let body = "x".repeat(60_000).into();
    let large =
        Rule { action: Action::RespondWith { status: 200, body }, ..rule("large", "/", "a") };
    set_host(&mut proxy, "*", [large]);
    assert!(table_bytes(&proxy) - before < 5 * 60_000);
}

/// Envoy holds each encoded byte over four times, so an estimate below that would be too low.
#[test]
fn a_rules_cost_covers_its_encoding() {
    let mut tried = 0;
    for seed in 0..40 {
        let translation = answered(&mut Translator::default(), &snapshots(seed, 0)[0]);
        for plan in translation.gateways.values() {
            let Plan::Run(proxy) = plan else { continue };
            for (key, host) in &proxy.hosts {
                let encoded = |rules: &[Arc<Rule>]| {
                    let rules = rules.iter().cloned().collect();
                    let host = Arc::new(VirtualHost { rules, ..VirtualHost::clone(host) });
                    table_bytes(&Proxy {
                        hosts: [(key.clone(), host)].into_iter().collect(),
                        ..Proxy::default()
                    })
                };
                for rule in host.rules.iter().take(3) {
                    let bytes = encoded(&[rule.clone(), rule.clone()])
                        - encoded(std::slice::from_ref(rule));
                    assert!(4 * bytes as u64 <= cost::rule(rule), "{bytes} bytes: {rule:?}");
                    tried += 1;
                }
            }
        }
    }
    assert!(tried > 30, "only {tried} rules");
}
