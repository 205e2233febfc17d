//! When the writer writes, and how often.

use futures::FutureExt;
use tokio::time::sleep;

use super::*;
use crate::status::join::{Join, Proxies};
use crate::status::writer::CONCURRENCY;

#[tokio::test(start_paused = true)]
async fn only_the_leader_writes() {
    let steps = [
        Lead(false),
        Apply("new"),
        Settle("a"),
        Seconds(600),
        Writes(0),
        Lead(true),
        Says("new", "True Programmed"),
    ];
    check(&[SERVING, &steps]).await;
}

#[tokio::test(start_paused = true)]
async fn accepted_and_programmed_go_in_one_write() {
    let steps = [
        Apply("new"),
        Seconds(2),
        Says("new", "nothing"),
        Settle("a"),
        Says("new", "True Programmed"),
        Writes(1),
    ];
    check(&[SERVING, &steps]).await;
}

#[tokio::test(start_paused = true)]
async fn a_verdict_on_an_older_generation_is_not_written() {
    let steps = [Edit("route"), Judge("route", lose_backend), Seconds(600), Writes(0)];
    check(&[SERVING, &steps]).await;
}

#[tokio::test(start_paused = true)]
async fn nothing_is_written_twice_while_its_echo_is_on_its_way() {
    let steps = [
        Watch(false),
        Refuse("a", "route"),
        Settle("a"),
        Refuse("a", "route"),
        Settle("a"),
        Seconds(600),
        Writes(1),
        Watch(true),
        Says("route", "True Programmed"),
        Writes(1),
    ];
    check(&[SERVING, &steps]).await;
}

#[tokio::test(start_paused = true)]
async fn a_conflict_waits_for_the_watch() {
    let steps = [
        Watch(false),
        Tamper("route", |status| status["novel"] = json!(1)),
        Refuse("a", "route"),
        Seconds(600),
        Writes(1),
        Events(&[]),
        Watch(true),
        Says("route", "False Refused"),
        Shows("route", "/novel", json!(1)),
        Events(&["route Refused"]),
    ];
    check(&[SERVING, &steps]).await;
}

#[tokio::test(start_paused = true)]
async fn a_failed_write_backs_off_and_succeeds_in_the_end() {
    let steps = [
        Fail(8, || WriteError::Unavailable("down".into())),
        Refuse("a", "route"),
        Seconds(20),
        Says("route", "True Programmed"),
        Seconds(60),
        Says("route", "False Refused"),
        Writes(9),
    ];
    check(&[SERVING, &steps]).await;
}

async fn serving() -> World {
    let mut world = World::start();
    for step in SERVING {
        world.play(step).await;
    }
    world
}

#[tokio::test(start_paused = true)]
async fn a_write_that_the_server_prunes_is_not_repeated() {
    let mut world = serving().await;
    world.server.store().prunes = "attachedListenerSets";
    for step in [
        Apply("edge"),
        Settle("a"),
        Seconds(600),
        Writes(2),
        Pods(&[]),
        Says("edge", "False NoProxies"),
    ] {
        world.play(&step).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_burst_of_routes_takes_about_one_write_each() {
    let mut world = serving().await;
    let names = Vec::from_iter((0..1000).map(|number| format!("route-{number}")));
    for (number, name) in (1..).zip(&names) {
        world.apply(name);
        let mut gateway = verdict("edge", 1);
        if let Body::Gateway { listeners, .. } = &mut gateway.body {
            listeners[0].attached_routes = number;
        }
        world.judge("edge", gateway);
        sleep(Duration::from_millis(5)).await;
        if number % 100 == 0 {
            world.proxy("a", Some(world.settled()));
        }
    }
    sleep(Duration::from_secs(1)).await;
    let store = world.server.store();
    assert!(names.iter().all(|name| world::programmed(&store.status(name)) == "True Programmed"));
    assert_eq!(store.status("edge")["listeners"][0]["attachedRoutes"], 1000);
    assert!(store.writes <= 1025, "{} writes", store.writes);
    assert_eq!(store.most_in_flight, CONCURRENCY);
    let metrics = world.metrics.encode();
    let written = format!("gatewright_status_writes_total{{result=\"ok\"}} {}\n", store.writes + 2);
    assert!(metrics.contains(&written) && metrics.contains("_queue_depth 0\n"), "{metrics}");
}

#[tokio::test(start_paused = true)]
async fn an_outage_raises_few_events_and_the_gateways_is_among_them() {
    let mut world = serving().await;
    (0..200).for_each(|number| world.apply(&format!("route-{number}")));
    for step in [Settle("a"), Seconds(1), Pods(&[]), Seconds(600)] {
        world.play(&step).await;
    }
    let events = &world.server.store().events;
    assert!(events.len() == 26 && events.contains(&"edge NoProxies".to_owned()), "{events:?}");
}

#[tokio::test(start_paused = true)]
async fn a_change_queues_only_the_objects_that_it_may_affect() {
    let mut world = World::start();
    (0..200).for_each(|number| world.apply(&format!("route-{number}")));
    let mut join = Join::new(&world.bus, &Proxies::default(), Duration::ZERO);
    let mut queued_by = async |steps: &[Step]| {
        for step in steps {
            world.play(step).await;
        }
        while join.advance().now_or_never().is_some() {}
        let mut names = Vec::new();
        while let Some(id) = join.queue.pop() {
            if let Some(verdict) = join.verdict(&id) {
                join.want(&id, &verdict, &Value::Null);
            }
            names.push(id.key.name.to_string());
        }
        names
    };
    assert_eq!(queued_by(&[Apply("edge"), Pods(&["a"]), Settle("a")]).await.len(), 201);
    assert_eq!(queued_by(&[Apply("route-7")]).await, ["route-7"]);
    assert_eq!(queued_by(&[Settle("a")]).await, ["route-7"]);
    assert_eq!(queued_by(&[Refuse("a", "route-9")]).await, ["route-9"]);
    assert_eq!(queued_by(&[Settle("a")]).await, ["route-9"]);
    for step in [Pods(&["a", "b"]), Settle("b"), Disconnect("a"), Pods(&["b"])] {
        assert_eq!(queued_by(&[step]).await, ["edge"]);
    }
}
