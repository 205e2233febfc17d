//! Pods, which are read only where they are selected, and the kinds that RBAC may withhold.

use super::*;

fn selecting(name: &str) -> Value {
    let selector = json!({ "matchLabels": { "app": "shop" } });
    let spec = json!({ "type": "EndpointSelector", "port": {}, "endpointSelector": selector });
    object(name, 1, json!({ "spec": spec }))
}

#[test]
fn pods_are_read_only_while_their_namespace_selects_some() {
    let mut provider = Provider::synced();
    assert_eq!(provider.cache.pod_feeds().count(), 0);
    provider.list(Kind::XBackend, &[selecting("one"), selecting("two")]);
    assert_eq!(Vec::from_iter(provider.cache.pod_feeds()), [&feed(Kind::Pod, "a")]);
    assert!(names(&provider.snapshot()).is_empty());
    provider.list(Kind::Pod, &[plain("pod")]);
    assert_eq!(names(&provider.snapshot()), ["one", "two", "pod"]);
    provider.list(Kind::XBackend, &[selecting("two")]);
    assert_eq!(provider.cache.release_pod_feeds(), []);

    // The snapshot that is served still selects them, so they go on changing in it.
    provider.send(feed(Kind::Service, "a"), Event::Failed(Error::Timeout));
    provider.list(Kind::XBackend, &[]);
    assert_eq!(provider.cache.release_pod_feeds(), []);
    provider.list(Kind::Pod, &[plain("next")]);
    assert_eq!(names(&provider.snapshot()), ["two", "next"]);

    provider.list(Kind::Service, &[]);
    assert_eq!(provider.cache.release_pod_feeds(), [feed(Kind::Pod, "a")]);
    provider.publisher.reconcile(&mut provider.cache);
    assert!(names(&provider.snapshot()).is_empty() && provider.cache.pod_feeds().next().is_none());
}

#[test]
fn a_forbidden_kind_is_done_without_only_if_other_reads_work_and_nothing_is_lost() {
    let (mut provider, backends) = (Provider::synced(), feed(Kind::XBackend, "a"));
    provider.send(NAMESPACES, forbidden());
    provider.send(backends.clone(), forbidden());
    provider.send(NAMESPACES, Event::Resumed);
    assert!(provider.is_in_doubt());

    for event in [forbidden(), Event::Failed(Error::Timeout)] {
        provider.send(backends.clone(), event);
        assert!(!provider.is_in_doubt());
        assert_eq!(names(&provider.snapshot()), ["/forbidden"]);
    }
    provider.list(Kind::XBackend, &[selecting("one")]);
    provider.send(feed(Kind::Pod, "a"), forbidden());
    assert_eq!(names(&provider.snapshot()), ["one", "/forbidden"]);

    provider.send(backends, forbidden());
    assert!(provider.is_in_doubt());
    assert_eq!(names(&provider.snapshot()), ["one", "/forbidden"]);
}

#[tokio::test(start_paused = true)]
async fn a_single_reading_has_the_selected_pods_and_notes_what_it_could_not_read() {
    let (client, log) = fake::client(|url| match url {
        "/apis" => Reply::json(json!({ "groups": [] })),
        _ if url.contains("/clustertrustbundles?") => Reply::status(404),
        _ if url.contains("/xbackends?") => Reply::list(&[selecting("one")]),
        _ if url.contains("/pods?") => Reply::list(&[plain("pod")]),
        _ => Reply::list(&[]),
    });
    let reading = read_snapshot(client, &[], None).await.unwrap();
    assert_eq!(names(&reading.snapshot), ["one", "pod", "/not-served"]);
    let log = log.lock().unwrap();
    let of_pods = Vec::from_iter(log.iter().filter(|(url, _)| url.contains("/pods")));
    assert!(matches!(of_pods[..], [(url, _)] if url.starts_with("/api/v1/namespaces/a/pods?")));
}
