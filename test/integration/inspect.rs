//! `explain`, `check`, `diff` and `status`, on files.

use serde_json::{Value, json};

use crate::support::{GATEWAY, execute, route};

const SERVICES: &str = "
---
{apiVersion: v1, kind: Service, metadata: {name: empty}, spec: {ports: [{port: 80}]}}
---
{apiVersion: v1, kind: Service, metadata: {name: app}, spec: {ports: [{port: 80}]}}
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: app, labels: {kubernetes.io/service-name: app}}
addressType: IPv4
ports: [{port: 8080}]
endpoints: [{addresses: [192.0.2.1]}]
";

fn site(more: &str) -> String {
    format!("{GATEWAY}{}{SERVICES}{more}", route("shop", "app"))
}

fn answer(args: &[&str], manifests: &str) -> (i32, Value) {
    let outcome = execute(&[args, &["-f", "-", "-o", "json"]].concat(), manifests);
    let json =
        serde_json::from_str(&outcome.stdout).unwrap_or_else(|_| panic!("{}", outcome.stderr));
    (outcome.code.unwrap(), json)
}

#[test]
fn explain_names_the_rule_and_says_why_a_request_fails() {
    let manifests = site(&(route("idle", "empty") + &route("lost", "absent")));
    let explain =
        |path| answer(&["explain", &format!("a.test:18080{path}")], &manifests).1[0].clone();
    let served = explain("/x/../shop/cart");
    assert_eq!(served["listener"], "http of Gateway default/edge");
    assert_eq!(served["rule"], "HTTPRoute default/shop rules[0]");
    assert_eq!(
        served["backends"],
        json!([{ "name": "default/app/80", "weight": 1, "readyEndpoints": 1 }])
    );
    for (path, status, why) in [
        ("/idle", 503, "ready endpoint"),
        ("/lost", 500, "does not exist"),
        ("/shops", 404, "none of"),
    ] {
        let failed = explain(path);
        assert!(
            failed["status"] == status && failed["why"].as_str().unwrap().contains(why),
            "{failed}"
        );
    }
    let text = execute(&["explain", "-f", "-", "a.test:18080/shops"], &manifests).stdout;
    assert!(
        text.contains("HTTPRoute default/shop rules[0]: it wants the prefix /shop")
            && !text.contains('\x1b'),
        "{text}"
    );
}

#[test]
fn check_exits_with_0_when_clean_1_on_findings_and_2_on_unreadable_input() {
    assert_eq!(answer(&["check"], &site("")), (0, json!([])));
    let twin = route("twin", "app").replace("/twin", "/shop");
    for (more, severity, message) in [
        (route("lost", "absent"), "error", "BackendNotFound"),
        (route("typo", "app").replace("backendRefs", "backendRef"), "error", "backendRefs"),
        (twin, "warning", "never gets the prefix /shop"),
        (route("orphan", "app").replace("edge", "edgy"), "warning", "parentRefs"),
    ] {
        let (code, findings) = answer(&["check"], &site(&more));
        assert_eq!((code, findings.as_array().unwrap().len()), (1, 1), "{findings}");
        let finding = &findings[0];
        assert!(
            finding["severity"] == severity && finding["line"].as_u64() > Some(30),
            "{finding}"
        );
        assert!(finding["message"].as_str().unwrap().contains(message), "{finding}");
    }
    assert_eq!(execute(&["check", "-f", "/no/such/file"], "").code, Some(2));
}

#[test]
fn diff_reports_requests_conditions_and_drains() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("old.yaml"), site("")).unwrap();
    let diff =
        |manifests: &str| answer(&["diff", "--from", folder.path().to_str().unwrap()], manifests);
    assert_eq!(diff(&site("")).0, 0);

    let (code, moved) =
        diff(&site("").replace("{name: app, port: 80}", "{name: absent, port: 80}"));
    assert_eq!((code, &moved["drained"]), (1, &json!([])));
    assert_eq!(moved["requests"][0]["after"], "HTTPRoute default/shop rules[0]: 500");
    assert_eq!(moved["conditions"][0]["before"], "accepted");
    assert_eq!(
        diff(&site("").replace("18080", "18081")).1["drained"],
        json!(["tcp-18080 on Gateway default/edge"])
    );
}

#[test]
fn status_puts_problems_first_and_wait_fails_on_one() {
    let manifests = site(&route("zero", "empty"));
    let expected = "\
GatewayClass gatewright
  Gateway default/edge
    HTTPRoute default/zero
      backend default/empty/80: 0 ready
        ! it has no ready endpoint
    listener http
    HTTPRoute default/shop
      backend default/app/80: 1 ready
";
    assert_eq!(execute(&["status", "-f", "-"], &manifests).stdout, expected);
    assert_eq!(answer(&["status", "--wait", "0s"], &manifests).0, 1);
    assert_eq!(answer(&["status", "--wait", "0s"], &site("")).0, 0);
}
