//! The promises that the IR's and the verdicts' types make only in their comments.

use std::collections::BTreeSet;

use super::{outcomes, proxies};
use crate::gatewayapi::{Translation, verdict::Serving};
use crate::ir::{Action, Chain, Endpoints, Listener, Name, Proxy, Socket, Transport, Trust};

pub fn check(translation: &Translation) {
    assert!(translation.gateways.keys().eq(translation.fleets.keys()));
    let mut promised = BTreeSet::new();
    for outcome in translation.verdicts.values().flat_map(|verdict| outcomes(verdict)) {
        assert!(outcome.conditions.iter().all(|c| c.reason != "InternalError"), "{outcome:?}");
        if let Serving::Through { gateway, stamp, .. } = &outcome.serving {
            assert!(outcome.conditions.iter().any(|c| c.r#type == "Accepted" && c.status));
            promised.insert((gateway, stamp));
        }
    }
    for (gateway, proxy) in proxies(translation) {
        check_names(proxy);
        check_hosts(proxy);
        proxy.stamps.iter().for_each(|stamp| _ = promised.remove(&(gateway, stamp)));
    }
    assert_eq!(promised, BTreeSet::new(), "these stamps are in no config");
}

/// Every name resolves, and nothing is there that nothing names.
fn check_names(proxy: &Proxy) {
    let [mut relays, mut clusters, mut secrets] = [const { BTreeSet::<&Name>::new() }; 3];
    for listener in proxy.listeners.values() {
        match &**listener {
            Listener::Http => {}
            Listener::Tcp { relay } => _ = relays.insert(relay),
            Listener::Udp { cluster } => {
                assert!(matches!(*proxy.endpoints[cluster], Endpoints::Shares(_)));
                clusters.insert(cluster);
            }
            Listener::Tls(chains) => {
                assert!(!chains.is_empty());
                for chain in chains.values() {
                    if let Chain::Terminate { relay, .. } | Chain::Passthrough { relay } = chain {
                        relays.insert(relay);
                    }
                    if let Chain::Terminate { tls, .. } | Chain::Https(tls) = chain {
                        assert!(!tls.certificates.is_empty());
                        secrets.extend(&tls.certificates);
                        secrets.extend(tls.client_validation.iter().map(|v| &v.ca_bundle));
                    }
                }
            }
        }
    }
    clusters.extend(proxy.relays.values().flat_map(|r| &r.backends).flat_map(|b| &b.cluster));
    for rule in proxy.hosts.values().flat_map(|host| &host.rules) {
        clusters.extend(rule.filters.external_auth.iter().map(|auth| &auth.cluster));
        if let Action::Forward(forward) = &rule.action {
            assert!(forward.backends.iter().map(|backend| backend.weight).sum::<u32>() > 0);
            clusters.extend(forward.backends.iter().flat_map(|backend| &backend.cluster));
            clusters.extend(forward.mirrors.iter().map(|mirror| &mirror.cluster));
        }
    }
    for tls in proxy.clusters.values().flat_map(|cluster| &cluster.tls) {
        secrets.extend(&tls.client_certificate);
        if let Trust::CaBundle(bundle) = &tls.trust {
            secrets.insert(bundle);
        }
    }
    assert_eq!(relays, proxy.relays.keys().collect());
    assert_eq!(clusters, proxy.clusters.keys().collect());
    assert_eq!(clusters, proxy.endpoints.keys().collect());
    assert_eq!(secrets, proxy.secrets.keys().collect());
}

/// A host's port speaks HTTP, and its chain is the one that its name would select.
fn check_hosts(proxy: &Proxy) {
    for (key, host) in &proxy.hosts {
        match &*proxy.listeners[&Socket { transport: Transport::Tcp, port: key.port }] {
            Listener::Http => assert_eq!(host.chain, None),
            Listener::Tls(chains) => {
                let selected = key.hostname.coverers().find(|name| chains.contains_key(name));
                assert_eq!(host.chain, selected);
                assert!(matches!(chains[&selected.unwrap()], Chain::Https(_)));
            }
            other => panic!("{key} is on {other:?}"),
        }
    }
}
