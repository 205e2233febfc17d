use futures::StreamExt;
use serde_json::{Value, json};

use super::super::fake::{self, Log, Reply};
use super::*;

/// The first `count` events of a watch on widgets, in words.
async fn events(
    count: usize,
    answer: impl FnMut(&str) -> Reply + Send + 'static,
) -> (Vec<String>, Log) {
    let source = Watched {
        group: "example.com",
        versions: &["v2", "v1"],
        plural: "widgets",
        optional: true,
        namespace: None,
        labels: None,
        metadata_only: false,
    };
    let (client, log) = fake::client(answer);
    let events =
        watch(Reader::new(client), source, |d| format!("{}@{}", d.metadata.name, d.version));
    let words = events.take(count).map(|event| match event {
        Event::Listed(names) => format!("listed [{}]", names.join(" ")),
        Event::NotServed => "listed []".to_owned(),
        Event::Applied(name) => format!("applied {name}"),
        Event::Deleted(metadata) => format!("deleted {}", metadata.name),
        Event::Interrupted => "interrupted".to_owned(),
        Event::Resumed => "resumed".to_owned(),
        Event::Failed(error) => error.cause().to_owned(),
    });
    (words.collect().await, log)
}

fn widget(name: &str, version: &str) -> Value {
    json!({ "metadata": { "name": name, "resourceVersion": version } })
}

fn event(r#type: &str, object: Value) -> String {
    json!({ "type": r#type, "object": object }).to_string() + "\n"
}

fn is_watch(url: &str) -> bool {
    url.contains("watch=true")
}

/// The seconds from each list's first page to the next one's.
fn gaps(log: &Log) -> Vec<f64> {
    let log = log.lock().unwrap();
    let lists = log.iter().filter(|(url, _)| url.contains("limit=") && !url.contains("continue="));
    let times = Vec::from_iter(lists.map(|(_, time)| *time));
    times.windows(2).map(|pair| (pair[1] - pair[0]).as_secs_f64()).collect()
}

/// A cluster that serves widgets at v1 alone, while `installed`.
fn with_crd(installed: bool, url: &str) -> Reply {
    let plural = if installed { "widgets" } else { "gadgets" };
    match url {
        "/apis" => Reply::json(
            json!({ "groups": [{ "name": "example.com", "versions": [{ "version": "v1" }] }] }),
        ),
        "/apis/example.com/v1" => Reply::json(json!({ "resources": [{ "name": plural }] })),
        _ if !installed || url.contains("/v2/") => Reply::status(404),
        _ if is_watch(url) => Reply::quiet_watch(),
        _ => Reply::list(&[widget("a", "1")]),
    }
}

#[tokio::test(start_paused = true)]
async fn a_watch_that_ends_resumes_from_its_last_bookmark() {
    let (events, log) = events(5, |url| match is_watch(url) {
        false => Reply::list(&[widget("a", "1")]),
        true => Reply::Whole(
            200,
            event("ADDED", widget("b", "2"))
                + &event("DELETED", widget("a", "3"))
                + &event("BOOKMARK", widget("", "9")),
        ),
    })
    .await;
    assert_eq!(events, ["listed [a@v2]", "applied b@v2", "deleted a", "interrupted", "resumed"]);
    assert!(log.lock().unwrap()[2].0.contains("resourceVersion=9"));
}

#[tokio::test(start_paused = true)]
async fn retries_back_off_even_when_every_list_finishes() {
    let watches: [fn() -> Reply; 3] = [
        || Reply::status(410),
        || Reply::Whole(200, event("ERROR", json!({ "code": 410 }))),
        || Reply::status(200),
    ];
    for reply in watches {
        let (_, log) =
            events(20, move |url| if is_watch(url) { reply() } else { Reply::list(&[]) }).await;
        let gaps = gaps(&log);
        assert!(gaps[..6].windows(2).all(|pair| pair[1] > pair[0] * 1.5), "{gaps:?}");
        assert!((10.0..=12.6).contains(&gaps[8]), "{gaps:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_server_that_asks_for_a_longer_pause_gets_it() {
    let status = json!({ "details": { "retryAfterSeconds": 7 } }).to_string();
    let (events, log) = events(2, move |_| Reply::Whole(429, status.clone())).await;
    assert_eq!(events, ["throttled", "throttled"]);
    assert_eq!(gaps(&log), [7.0]);
}

#[tokio::test(start_paused = true)]
async fn a_list_that_does_not_finish_yields_none_of_its_objects() {
    let second_pages: [(fn() -> Reply, _); 5] = [
        (|| Reply::status(410), "expired"),
        (|| Reply::Silence, "timeout"),
        (|| Reply::Open(r#"{"items":["#.to_owned()), "timeout"),
        (|| Reply::Whole(200, r#"{"items":["#.to_owned()), "connection"),
        (|| Reply::json(json!({ "metadata": {} })), "malformed"),
    ];
    for (reply, cause) in second_pages {
        let metadata = json!({ "resourceVersion": "1", "continue": "more" });
        let (events, _) = events(2, move |url| match url.contains("continue=more") {
            true => reply(),
            false => Reply::json(json!({ "items": [widget("a", "1")], "metadata": metadata })),
        })
        .await;
        assert_eq!(events, [cause, cause]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_silent_watch_is_given_up_within_a_minute() {
    let start = Instant::now();
    let (events, _) = events(2, |url| with_crd(true, url)).await;
    assert_eq!(events, ["listed [a@v1]", "timeout"]);
    assert!(start.elapsed() <= Duration::from_secs(60));
}

#[tokio::test(start_paused = true)]
async fn a_crd_is_empty_until_it_appears_and_after_it_goes() {
    let start = Instant::now();
    let (events, _) =
        events(4, move |url| with_crd((20..40).contains(&start.elapsed().as_secs()), url)).await;
    assert_eq!(events, ["listed []", "listed [a@v1]", "timeout", "listed []"]);
}

#[tokio::test(start_paused = true)]
async fn a_404_is_not_absence_unless_discovery_agrees() {
    type Server = fn(&str) -> Reply;
    let servers: [(Server, _); 3] = [
        (|_| Reply::status(404), "refused"),
        (|url| Reply::status(if url == "/apis" { 503 } else { 404 }), "server_error"),
        (|url| with_crd(!url.contains("widgets"), url), "refused"),
    ];
    for (server, cause) in servers {
        assert_eq!(events(2, server).await.0, [cause, cause]);
    }
}
