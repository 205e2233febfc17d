//! What `gatewright run` logs.

use super::*;
use crate::status::log::{Line, follow};

#[tokio::test(start_paused = true)]
async fn the_log_has_each_trouble_and_its_recovery_but_no_waiting() {
    let mut world = World::start();
    let (sender, lines) = std::sync::mpsc::channel();
    tokio::spawn(follow(world.bus.clone(), move |id, line| {
        let line = match line {
            Line::Bad(it) => format!("bad [{}] {} {}", it.place, it.condition, it.reason),
            Line::Recovered(it) => format!("recovered [{}] {}", it.place, it.condition),
            Line::Programmed => "programmed".to_owned(),
            Line::Found(it) => format!("found {}", it.reason),
            Line::Resolved(it) => format!("resolved {}", it.reason),
        };
        sender.send(format!("{} {line}", id.key.name)).unwrap();
    }));
    let script: [(&[Step], &[&str]); 7] = [
        (&[Apply("edge"), Apply("route"), Pods(&[]), Pods(&["a"]), Load("a")], &[]),
        (&[Settle("a")], &["edge programmed"]),
        (&[Apply("route"), Seconds(10), Settle("a")], &[]),
        (
            &[Judge("route", lose_backend), Settle("a")],
            &["route bad [parent Gateway edge] ResolvedRefs BackendNotFound"],
        ),
        (
            &[Judge("route", find_backend), Settle("a")],
            &["route recovered [parent Gateway edge] ResolvedRefs"],
        ),
        (&[Pods(&[])], &["edge bad [] Programmed NoProxies"]),
        (&[Pods(&["a"])], &["edge recovered [] Programmed", "edge programmed"]),
    ];
    for (steps, expected) in script {
        for step in steps {
            world.play(step).await;
        }
        assert_eq!(Vec::from_iter(lines.try_iter()), expected, "after {steps:?}");
    }
}
