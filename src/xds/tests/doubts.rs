//! A replica that may be behind takes no proxy back to older config.

use super::{on_both_protocols, rig::*};
use crate::ir::Proxy;
use crate::message::Doubt;
use crate::xds::sample::*;
use crate::xds::stream::Protocol;

on_both_protocols!(a_replica_in_doubt_serves_a_new_proxy_and_overwrites_no_other);

/// The clusters are always the same, so that the difference shows late in a stream.
async fn old_and_new() -> (Proxy, Proxy) {
    let mut proxy = http_proxy();
    for name in ["old", "new"] {
        set_cluster(&mut proxy, name, backend(name).await);
    }
    let routing_to = |name| {
        let mut proxy = proxy.clone();
        set_host(&mut proxy, "*", [rule("route", "/", name)]);
        proxy
    };
    (routing_to("old"), routing_to("new"))
}

async fn a_replica_in_doubt_serves_a_new_proxy_and_overwrites_no_other(protocol: Protocol) {
    let (mut rig, (old, new)) = (Rig::started(protocol).await, old_and_new().await);
    rig.apply(&new).await;
    let load = rig.load(&["a"], |_, answer| answer == "new").await;
    rig.move_to_replica(&old, &[Doubt::Config]).await;
    rig.until_turned_away().await;
    rig.recover(&new);
    rig.apply(&new).await;
    load.finish().await;

    rig.move_to_replica(&old, &[Doubt::Config, Doubt::Endpoints]).await;
    rig.replace_envoy().await;
    rig.apply(&old).await;
    assert_eq!(rig.answer("a", "/").await, "old");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_replica_in_doubt_gives_a_proxy_that_has_its_config_only_current_endpoints() {
    let mut rig = Rig::new(Protocol::Delta, |options| options.in_pod = true);
    rig.replace_envoy().await;
    let (_, mut proxy) = old_and_new().await;
    rig.apply(&proxy).await;

    set_cluster(&mut proxy, "new", backend("moved").await);
    rig.move_to_replica(&proxy, &[Doubt::Config, Doubt::Endpoints]).await;
    rig.until_turned_away().await;
    assert_eq!(rig.answer("a", "/").await, "new");

    rig.move_to_replica(&proxy, &[Doubt::Config]).await;
    rig.apply(&proxy).await;
    assert_eq!(rig.answer("a", "/").await, "moved");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_replica_in_doubt_does_not_bring_back_a_listener() {
    let (mut rig, (_, proxy)) = (Rig::started(Protocol::Delta).await, old_and_new().await);
    rig.apply(&proxy).await;
    let mut older = proxy.clone();
    older.listeners.insert(tcp(PORT + 1), proxy.listeners[&tcp(PORT)].clone());
    rig.move_to_replica(&older, &[Doubt::Config]).await;
    rig.until_turned_away().await;
    assert!(tokio::net::TcpStream::connect((rig.ip, PORT + 1)).await.is_err());
}
