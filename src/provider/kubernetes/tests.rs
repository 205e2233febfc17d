mod dispensable;

use serde_json::{Value, json, value::to_raw_value};

use super::fake::{self, Reply};
use super::watch::{Document, Error};
use super::*;
use crate::api::{Key, Kind};
use crate::message::Doubt;

/// The reconcile loop, with the test in place of the watches. It watches namespaces a and b.
struct Provider {
    cache: Cache,
    publisher: Publisher,
    bus: Bus,
    metrics: Metrics,
}

fn feed(kind: Kind, namespace: &str) -> Feed {
    Feed { kind, namespace: Some(namespace.into()) }
}

/// An object in namespace a.
fn object(name: &str, version: u8, mut fields: Value) -> Value {
    fields["metadata"] =
        json!({ "namespace": "a", "name": name, "resourceVersion": version.to_string() });
    fields
}

fn plain(name: &str) -> Value {
    object(name, 1, json!({ "spec": {} }))
}

fn gateway_using(secret: &str) -> Value {
    let tls = json!({ "certificateRefs": [{ "name": secret }] });
    let listener = json!({ "name": "https", "protocol": "HTTPS", "port": 443, "tls": tls });
    object("edge", 1, json!({ "spec": { "gatewayClassName": "c", "listeners": [listener] } }))
}

fn record(kind: Kind, object: &Value) -> Record {
    let json = to_raw_value(object).unwrap();
    feed(kind, "a").decoder()(Document::parse("v1", &json).unwrap())
}

fn id(kind: Kind, name: &str) -> ObjectId {
    ObjectId { kind, key: Key::new("a", name) }
}

fn names(snapshot: &Snapshot) -> Vec<&str> {
    snapshot.keys().filter(|id| id.kind != Kind::Namespace).map(|id| &*id.key.name).collect()
}

const NAMESPACES: Feed = Feed { kind: Kind::Namespace, namespace: None };

fn namespace(name: &str, uid: &str, is_terminating: bool) -> Record {
    let since = is_terminating.then_some("2026-01-01T00:00:00Z");
    let metadata = json!({ "name": name, "uid": uid, "deletionTimestamp": since });
    record(Kind::Namespace, &json!({ "metadata": metadata }))
}

fn feeds_in_a() -> impl Iterator<Item = Feed> {
    Feed::all(&["a".to_owned()], false).into_iter().filter(|feed| feed.namespace.is_some())
}

fn forbidden() -> Event<Record> {
    Event::Failed(Error::Refused(kube::core::Status::default().with_code(403).boxed()))
}

impl Provider {
    fn synced() -> Self {
        let feeds = Feed::all(&["a".to_owned(), "b".to_owned()], false);
        let (bus, metrics) = (Bus::default(), Metrics::default());
        let publisher = Publisher::new(bus.clone(), &metrics);
        let mut provider = Self { cache: Cache::new(&feeds), publisher, bus, metrics };
        for feed in feeds {
            assert!(provider.bus.snapshot.latest().is_none());
            assert!(provider.bus.observed.latest().is_none());
            let namespaces = ["a", "b"].into_iter().filter(|_| feed.kind == Kind::Namespace);
            let records = namespaces.map(|name| namespace(name, "first", false)).collect();
            provider.send(feed, Event::Listed(records));
        }
        provider
    }

    fn send(&mut self, feed: Feed, event: Event<Record>) {
        self.publisher.note_event(feed.kind, &event);
        self.cache.apply(&feed, event);
        self.publisher.reconcile(&mut self.cache);
    }

    fn apply(&mut self, kind: Kind, object: Value) {
        self.send(feed(kind, "a"), Event::Applied(record(kind, &object)));
    }

    fn list(&mut self, kind: Kind, objects: &[Value]) {
        self.send(
            feed(kind, "a"),
            Event::Listed(objects.iter().map(|o| record(kind, o)).collect()),
        );
    }

    fn only_want(&mut self) -> contents::Want {
        let [want] = Vec::from_iter(self.cache.wants()).try_into().unwrap();
        want
    }

    fn fill(&mut self, want: contents::Want) {
        let object = crate::api::Object::decode(want.id.kind, &Default::default(), &json!({}));
        self.cache.fill(want, Some(Arc::new(object)));
        self.publisher.reconcile(&mut self.cache);
    }

    fn snapshot(&self) -> Snapshot {
        self.bus.snapshot.latest().unwrap()
    }
}

#[test]
fn a_status_write_changes_what_is_observed_and_not_the_snapshot() {
    let mut provider = Provider::synced();
    provider.apply(Kind::HTTPRoute, plain("route"));
    let before = provider.snapshot();
    provider
        .apply(Kind::HTTPRoute, object("route", 2, json!({ "spec": {}, "status": { "a": 1 } })));
    assert!(provider.snapshot().ptr_eq(&before));
    let observed = &provider.bus.observed.latest().unwrap()[&id(Kind::HTTPRoute, "route")];
    assert_eq!((&*observed.resource_version, &*observed.status_json()), ("2", r#"{"a":1}"#));
}

#[test]
fn a_relist_replaces_its_own_kind_and_namespace_and_keeps_what_is_unchanged() {
    let mut provider = Provider::synced();
    provider.list(Kind::HTTPRoute, &[plain("gone"), plain("kept")]);
    provider.apply(Kind::Service, plain("service"));
    let before = provider.snapshot();
    provider.send(feed(Kind::HTTPRoute, "b"), Event::Listed(Vec::new()));
    provider.list(Kind::HTTPRoute, &[plain("kept"), plain("new")]);
    assert_eq!(names(&provider.snapshot()), ["kept", "new", "service"]);
    assert_eq!(provider.bus.observed.latest().unwrap().len(), 2);
    let kept = id(Kind::HTTPRoute, "kept");
    assert!(Arc::ptr_eq(&before[&kept], &provider.snapshot()[&kept]));
}

#[tokio::test(start_paused = true)]
async fn while_a_watch_fails_only_endpoints_move_and_the_snapshot_ages() {
    let mut provider = Provider::synced();
    provider.list(Kind::EndpointSlice, &[plain("old-slice")]);
    provider.send(feed(Kind::Service, "a"), Event::Failed(Error::Timeout));
    tokio::time::sleep(Duration::from_secs(7)).await;
    provider.apply(Kind::HTTPRoute, plain("route"));
    provider.list(Kind::EndpointSlice, &[plain("new-slice")]);
    assert_eq!(names(&provider.snapshot()), ["new-slice"]);
    assert!(provider.bus.observed.latest().unwrap().is_empty());
    for line in [
        "gatewright_snapshot_age_seconds 7.0",
        r#"gatewright_requeues_total{kind="Service",cause="timeout"} 1"#,
        r#"gatewright_reconciles_total{kind="HTTPRoute",outcome="held"} 3"#,
    ] {
        assert!(provider.metrics.encode().contains(line), "{}", provider.metrics.encode());
    }
    provider.list(Kind::Service, &[plain("service")]);
    assert_eq!(names(&provider.snapshot()), ["route", "service", "new-slice"]);
    assert!(provider.metrics.encode().contains("gatewright_snapshot_age_seconds 0.0"));
}

#[test]
fn config_is_in_doubt_while_any_watch_fails_and_endpoints_only_while_theirs_does() {
    let mut provider = Provider::synced();
    let topic = provider.bus.snapshot_doubts.clone();
    let doubts = || Vec::from_iter(topic.latest().unwrap().keys().copied());
    assert_eq!(doubts(), []);
    for kind in [Kind::Service, Kind::EndpointSlice] {
        provider.send(feed(kind, "a"), Event::Failed(Error::Timeout));
    }
    assert_eq!(doubts(), [Doubt::Config, Doubt::Endpoints]);
    provider.list(Kind::EndpointSlice, &[]);
    assert_eq!(doubts(), [Doubt::Config]);
    provider.list(Kind::Service, &[]);
    assert_eq!(doubts(), []);
}

#[test]
fn a_gateway_is_published_with_its_secret_which_is_kept_only_while_mentioned() {
    let mut provider = Provider::synced();
    provider.list(Kind::Secret, &[plain("cert"), plain("unrelated")]);
    provider.apply(Kind::Gateway, gateway_using("cert"));
    assert!(names(&provider.snapshot()).is_empty());
    let want = provider.only_want();
    provider.fill(want);
    assert_eq!(names(&provider.snapshot()), ["edge", "cert"]);
    provider.list(Kind::Secret, &[plain("cert")]);
    assert_eq!(provider.cache.wants().count(), 0);
    provider.apply(Kind::Gateway, gateway_using("missing"));
    assert_eq!(names(&provider.snapshot()), ["edge"]);
}

#[test]
fn a_secret_that_changes_during_its_read_is_published_and_read_again() {
    let mut provider = Provider::synced();
    provider.apply(Kind::Gateway, gateway_using("cert"));
    provider.apply(Kind::Secret, plain("cert"));
    let want = provider.only_want();
    provider.apply(Kind::Secret, object("cert", 2, json!({})));
    provider.fill(want);
    assert_eq!(names(&provider.snapshot()), ["edge", "cert"]);
    assert_eq!(&*provider.only_want().resource_version, "2");
}

#[test]
fn a_late_read_does_not_bring_back_a_deleted_secret() {
    let mut provider = Provider::synced();
    provider.apply(Kind::Gateway, gateway_using("cert"));
    provider.apply(Kind::Secret, plain("cert"));
    let want = provider.only_want();
    provider.list(Kind::Secret, &[]);
    provider.fill(want);
    assert_eq!(names(&provider.snapshot()), ["edge"]);
}

#[tokio::test(start_paused = true)]
async fn a_single_reading_is_whole_or_an_error() {
    let read = async |secret: fn() -> Reply| {
        let (client, _) = fake::client(move |url| match url {
            _ if url.contains("/secrets/cert") => secret(),
            _ if url.contains("/secrets?") => Reply::list(&[plain("cert"), plain("unrelated")]),
            _ if url.contains("/gateways?") => Reply::list(&[gateway_using("cert")]),
            _ => Reply::list(&[]),
        });
        read_snapshot(client, &[], None).await
    };
    let reading = read(|| Reply::json(plain("cert"))).await.unwrap();
    assert_eq!((names(&reading.snapshot), reading.observed.len()), (vec!["edge", "cert"], 1));
    let deleted = read(|| Reply::Whole(404, r#"{"reason":"NotFound"}"#.to_owned())).await.unwrap();
    assert_eq!(names(&deleted.snapshot), ["edge"]);
    let error = read(|| Reply::status(404)).await.err().unwrap();
    assert_eq!(
        format!("{error:#}"),
        "reading Secret a/cert: the API server answered 404: Not Found"
    );
}

#[tokio::test(start_paused = true)]
async fn what_ingresses_and_their_config_map_name_is_read_only_if_they_are_served() {
    let read = async |ingress: Option<IngressSettings>| {
        let is_on = ingress.is_some();
        let (client, _) = fake::client(move |url| {
            assert!(is_on || !url.contains("/apis/networking.k8s.io"), "{url}");
            let mut web = plain("web");
            web["metadata"]["annotations"] =
                json!({ "nginx.ingress.kubernetes.io/auth-secret": "users" });
            web["spec"] = json!({ "tls": [{ "secretName": "cert" }] });
            let mut config = plain("config");
            config["data"] = json!({ "add-headers": "a/headers" });
            let last = url.split('?').next().unwrap().rsplit('/').next().unwrap();
            match last {
                "ingresses" => Reply::list(&[web]),
                "secrets" => Reply::list(&["cert", "users", "unrelated"].map(plain)),
                "configmaps" => Reply::list(&["config", "headers", "other"].map(plain)),
                "config" => Reply::json(config),
                "cert" | "users" | "headers" => Reply::json(plain(last)),
                _ => Reply::list(&[]),
            }
        });
        read_snapshot(client, &[], ingress.as_ref()).await.unwrap().snapshot
    };
    assert!(read(None).await.is_empty());
    let config_map = Some(crate::api::Key::new("a", "config"));
    let snapshot = read(Some(IngressSettings { config_map, ..Default::default() })).await;
    assert_eq!(names(&snapshot), ["cert", "users", "config", "headers", "web"]);
}

impl Provider {
    fn is_in_doubt(&self) -> bool {
        !self.bus.snapshot_doubts.latest().unwrap().is_empty()
    }

    fn with_protected_route() -> Self {
        let mut provider = Self::synced();
        provider.apply(Kind::HTTPRoute, plain("route"));
        provider.apply(Kind::TrafficPolicy, plain("policy"));
        provider
    }
}

#[test]
fn a_403_empties_a_namespace_only_once_that_is_verifiably_deleted() {
    let deleted = crate::api::Metadata { name: "a".to_owned(), ..Default::default() };
    for proof in [
        Event::Deleted(deleted),
        Event::Applied(namespace("a", "first", true)),
        Event::Listed(vec![namespace("b", "first", false)]),
        Event::Listed(vec![namespace("a", "second", false), namespace("b", "first", false)]),
    ] {
        let mut provider = Provider::with_protected_route();
        for feed in feeds_in_a() {
            provider.send(feed, forbidden());
        }
        provider.send(NAMESPACES, Event::Failed(Error::Timeout));
        provider.send(NAMESPACES, Event::Resumed);
        assert!(provider.is_in_doubt());
        assert_eq!(names(&provider.snapshot()), ["route", "policy"]);
        provider.send(NAMESPACES, proof);
        assert!(!provider.is_in_doubt());
        assert!(names(&provider.snapshot()).is_empty());
    }
}

#[test]
fn a_deleted_namespace_goes_and_comes_back_whole() {
    let mut provider = Provider::with_protected_route();
    provider.send(NAMESPACES, Event::Applied(namespace("a", "first", true)));
    provider.send(feed(Kind::TrafficPolicy, "a"), forbidden());
    assert_eq!(names(&provider.snapshot()), ["route", "policy"]);
    provider.send(NAMESPACES, Event::Applied(namespace("a", "second", false)));
    for feed in feeds_in_a() {
        provider.send(feed, forbidden());
    }
    assert!(!provider.is_in_doubt());

    provider.list(Kind::HTTPRoute, &[plain("route")]);
    for feed in feeds_in_a().filter(|feed| feed.kind != Kind::HTTPRoute) {
        assert!(names(&provider.snapshot()).is_empty());
        let policies = (feed.kind == Kind::TrafficPolicy).then(|| plain("policy"));
        provider.list(feed.kind, policies.as_slice());
    }
    assert_eq!(names(&provider.snapshot()), ["route", "policy"]);

    for feed in feeds_in_a() {
        provider.send(feed, forbidden());
    }
    assert!(provider.is_in_doubt());
    assert_eq!(names(&provider.snapshot()), ["route", "policy"]);
}
