//! When `Programmed` is true, and when it stays so.

use super::*;

#[tokio::test(start_paused = true)]
async fn programmed_waits_for_every_ready_proxy_on_every_replica() {
    let steps = [
        Settle("far"),
        Apply("new"),
        Settle("a"),
        Seconds(4),
        Says("new", "False Pending"),
        Shows("new", "/parents/0/conditions/1/message", json!("Waiting for 1 of 2 proxies")),
        Settle("far"),
        Says("new", "True Programmed"),
        Events(&[]),
    ];
    check(&[SERVING, &steps]).await;
}

#[tokio::test(start_paused = true)]
async fn a_proxy_that_is_not_ready_holds_nothing_back() {
    let steps = [Load("b"), Apply("new"), Settle("a"), Says("new", "True Programmed")];
    check(&[SERVING, &steps]).await;
}

#[tokio::test(start_paused = true)]
async fn a_proxy_that_leaves_is_no_longer_awaited() {
    let steps = [
        Settle("b"),
        Apply("new"),
        Settle("a"),
        Seconds(4),
        Says("new", "False Pending"),
        Disconnect("b"),
        Says("new", "True Programmed"),
    ];
    check(&[SERVING, &steps]).await;
}

#[tokio::test(start_paused = true)]
async fn a_ready_pod_that_nobody_hears_from_is_awaited_by_name() {
    let message = "Waiting for 1 of 2 proxies; ready but not connected to the controller: far";
    let steps = [
        Pods(&["a", "far"]),
        Apply("new"),
        Settle("a"),
        Seconds(4),
        Shows("new", "/parents/0/conditions/1/message", json!(message)),
        Settle("far"),
        Says("new", "True Programmed"),
    ];
    check(&[SERVING, &steps]).await;
}

#[tokio::test(start_paused = true)]
async fn a_pod_that_stays_cut_off_is_reported_on_the_gateway_alone() {
    let steps = [
        Disconnect("a"),
        Seconds(55),
        Writes(0),
        Seconds(10),
        Says("edge", "False Pending"),
        Says("route", "True Programmed"),
        Events(&["edge Pending"]),
        Settle("a"),
        Says("edge", "True Programmed"),
    ];
    check(&[SERVING, &steps]).await;
}

#[tokio::test(start_paused = true)]
async fn a_new_port_waits_for_the_service_and_what_already_serves_stays_true() {
    let message = "Waiting for the Gateway's Service to forward tcp-81";
    let steps = [
        Fleet(|state| state.sockets = Some(tcp(&[80]))),
        Judge("route", |body| attach(body, &[80, 81])),
        Apply("new"),
        Judge("new", |body| attach(body, &[80, 81])),
        Settle("a"),
        Seconds(600),
        Says("new", "False Pending"),
        Shows("new", "/parents/0/conditions/1/message", json!(message)),
        Writes(1),
        Fleet(|state| state.sockets = Some(tcp(&[80, 81]))),
        Says("new", "True Programmed"),
        Writes(1),
    ];
    check(&[SERVING, &steps]).await;
}

#[tokio::test(start_paused = true)]
async fn a_port_that_the_service_loses_is_reported_unless_it_is_soon_repaired() {
    let steps = [
        Fleet(|state| state.sockets = Some(tcp(&[]))),
        Seconds(55),
        Writes(0),
        Seconds(10),
        Says("route", "False Pending"),
        Events(&["edge Pending", "route Pending"]),
    ];
    check(&[SERVING, &steps]).await;
}

#[tokio::test(start_paused = true)]
async fn a_new_generation_does_not_inherit_programmed() {
    let steps = [
        Apply("route"),
        Seconds(4),
        Says("route", "False Pending"),
        Shows("route", "/parents/0/conditions/1/observedGeneration", json!(2)),
        Events(&[]),
    ];
    check(&[SERVING, &steps]).await;
}

#[tokio::test(start_paused = true)]
async fn other_conditions_do_not_inherit_programmed() {
    let steps = [
        Judge("route", lose_backend),
        Says("route", "False Pending"),
        Events(&["route BackendNotFound"]),
        Settle("a"),
        Says("route", "True Programmed"),
        Events(&[]),
    ];
    check(&[SERVING, &steps]).await;
}

#[tokio::test(start_paused = true)]
async fn programmed_outlasts_a_wait_for_the_same_translation_but_not_for_ever() {
    let steps = [
        Judge("route", restamp),
        Seconds(55),
        Writes(0),
        Seconds(10),
        Says("route", "False Pending"),
        Events(&["route Pending"]),
    ];
    check(&[SERVING, &steps]).await;
}

#[tokio::test(start_paused = true)]
async fn a_newcomer_that_never_catches_up_is_noticed() {
    let steps = [Lag("b"), Seconds(65), Says("route", "False Pending")];
    check(&[SERVING, &steps]).await;
}

#[tokio::test(start_paused = true)]
async fn a_scale_up_and_a_rollout_write_nothing() {
    let steps = [
        Load("b"),
        Pods(&["a", "b"]),
        Settle("b"),
        Pods(&["a", "b", "far"]),
        Seconds(20),
        Settle("far"),
        Disconnect("a"),
        Pods(&["b", "far"]),
        Seconds(600),
        Writes(0),
    ];
    check(&[SERVING, &steps]).await;
}

#[tokio::test(start_paused = true)]
async fn a_restart_or_a_new_term_writes_nothing() {
    let steps = [
        Apply("own"),
        Apply("set"),
        Apply("policy"),
        Fleet(|state| state.contention = Some("a fight".into())),
        Refuse("a", "route"),
        Seconds(10),
        Writes(5),
        Restart,
        Seconds(300),
        Fleet(|state| state.contention = Some("a fight".into())),
        Pods(&["a"]),
        Seconds(20),
        Load("a"),
        Refuse("a", "route"),
        Lead(false),
        Lead(true),
        Seconds(600),
        Writes(0),
    ];
    check(&[SERVING, &steps]).await;
}

#[tokio::test(start_paused = true)]
async fn a_refusal_fails_its_object_alone_until_it_is_lifted() {
    let steps = [
        Apply("new"),
        Settle("a"),
        Refuse("far", "new"),
        Says("new", "False Refused"),
        Shows("new", "/parents/0/conditions/1/message", json!("Envoy refused: bad regex")),
        Says("route", "True Programmed"),
        Says("edge", "True Programmed"),
        Events(&["new Refused"]),
        Disconnect("far"),
        Says("new", "True Programmed"),
    ];
    check(&[SERVING, &steps]).await;
}

#[tokio::test(start_paused = true)]
async fn no_ready_pod_is_bad_news_at_once() {
    let steps = [
        Pods(&[]),
        Says("edge", "False NoProxies"),
        Says("route", "False NoProxies"),
        Shows("edge", "/conditions/0/status", json!("True")),
        Shows("edge", "/addresses/0/value", json!("192.0.2.1")),
        Events(&["edge NoProxies", "route NoProxies"]),
    ];
    check(&[SERVING, &steps]).await;
}

#[tokio::test(start_paused = true)]
async fn a_gateway_that_is_starting_raises_no_event() {
    let steps = [
        Lead(true),
        Apply("edge"),
        Says("edge", "False Pending"),
        Pods(&[]),
        Says("edge", "False NoProxies"),
        Pods(&["a"]),
        Settle("a"),
        Says("edge", "True Programmed"),
        Events(&[]),
    ];
    check(&[&steps]).await;
}

#[tokio::test(start_paused = true)]
async fn a_self_managed_fleet_has_a_minute_to_reconnect() {
    let steps = [
        Fleet(|state| state.ready_proxies = None),
        Disconnect("a"),
        Seconds(55),
        Writes(0),
        Seconds(10),
        Says("edge", "False NoProxies"),
        Says("route", "False NoProxies"),
        Writes(2),
        Restart,
        Fleet(|state| state.addresses = vec!["192.0.2.1".into()]),
        Seconds(600),
        Writes(0),
    ];
    check(&[SERVING, &steps]).await;
}

#[tokio::test(start_paused = true)]
async fn a_new_leader_lets_followers_report_a_self_managed_fleet() {
    let steps = [
        Apply("edge"),
        Fleet(self_managed),
        Settle("a"),
        Lead(true),
        Seconds(4),
        Says("edge", "False Pending"),
        Seconds(1),
        Says("edge", "True Programmed"),
    ];
    check(&[&steps]).await;
}

#[tokio::test(start_paused = true)]
async fn a_gateway_needs_an_address_and_keeps_a_lost_one_for_a_minute() {
    let steps = [
        Fleet(|state| state.addresses.clear()),
        Says("edge", "False AddressNotAssigned"),
        Says("route", "True Programmed"),
        Seconds(55),
        Shows(
            "edge",
            "/addresses",
            json!([{"type":"IPAddress","value":"192.0.2.1","routability":""}]),
        ),
        Seconds(10),
        Shows("edge", "/addresses", json!([])),
    ];
    check(&[SERVING, &steps]).await;
}

#[tokio::test(start_paused = true)]
async fn a_fleet_fault_fails_the_gateway_and_contention_does_not() {
    let steps = [
        Fleet(|state| state.contention = Some("a fight".into())),
        Says("edge", "True Programmed"),
        Shows("edge", "/conditions/2/type", json!("gatewright.dev/Contended")),
        Fleet(|state| state.contention = None),
        Shows("edge", "/conditions/2", Value::Null),
        Fleet(|state| {
            state.fault = Some(FleetFault { reason: "ApplyFailed", message: "no".into() })
        }),
        Says("edge", "False ApplyFailed"),
        Events(&["edge ApplyFailed", "edge Overwritten"]),
    ];
    check(&[SERVING, &steps]).await;
}

#[tokio::test(start_paused = true)]
async fn an_invalid_object_gives_the_verdicts_reason() {
    let steps = [
        Judge("route", |body| {
            parents(body)[0].outcome.serving =
                Serving::Invalid { reason: "Invalid", message: "no".into() }
        }),
        Says("route", "False Invalid"),
        Events(&["route Invalid"]),
    ];
    check(&[SERVING, &steps]).await;
}

#[tokio::test(start_paused = true)]
async fn our_own_kinds_are_ready_reconciling_or_stalled() {
    const READY: &str = "/conditions/0/status";
    const RECONCILING: &str = "/conditions/1/status";
    const STALLED: &str = "/conditions/2/status";
    let is = |pointer| Shows("own", pointer, json!("True"));
    let steps = [
        Apply("own"),
        Seconds(4),
        is(RECONCILING),
        Shows("own", "/observedGeneration", json!(1)),
        Settle("a"),
        is(READY),
        Refuse("a", "own"),
        is(STALLED),
        Settle("a"),
        Pods(&[]),
        is(RECONCILING),
        Seconds(65),
        is(STALLED),
        Restart,
        Pods(&[]),
        Seconds(5),
        is(STALLED),
        Judge("own", |body| parents(body).clear()),
        is(READY),
        Shows("own", "/conditions/0/reason", json!("Unused")),
        Judge("own", |body| {
            *body = Body::Own {
                fault: Some(condition("Accepted", false, "Invalid")),
                ancestors: Vec::new(),
                targets: Targets::Found,
            }
        }),
        is(STALLED),
        Shows("own", "/conditions/0/status", json!("False")),
    ];
    check(&[SERVING, &steps]).await;
}

#[tokio::test(start_paused = true)]
async fn a_missing_target_is_announced_at_once_and_stalls_after_a_minute() {
    fn with(body: &mut Body, targets: Targets) {
        *body = Body::Own { fault: None, ancestors: Vec::new(), targets };
    }
    let steps = [
        Apply("own"),
        Judge("own", |body| with(body, Targets::Missing("no such route".into()))),
        Seconds(5),
        Shows("own", "/conditions/0/status", json!("False")),
        Shows("own", "/conditions/0/message", json!("no such route")),
        Shows("own", "/conditions/2/status", json!("False")),
        Events(&["own TargetNotFound"]),
        Seconds(60),
        Shows("own", "/conditions/2/status", json!("True")),
        Judge("own", |body| with(body, Targets::Awaited)),
        Seconds(5),
        Shows("own", "/conditions/0/status", json!("True")),
        Shows("own", "/conditions/0/reason", json!("AwaitingTarget")),
    ];
    check(&[SERVING, &steps]).await;
}

#[test]
fn offline_status_has_no_timestamps_and_does_not_claim_to_serve() {
    let status = crate::status::offline(&id("route"), &verdict("route", 1));
    assert_eq!(world::programmed(&status), "Unknown Pending");
    assert!(!status.to_string().contains("lastTransitionTime"));
}
