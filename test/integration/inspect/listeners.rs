//! What the tools say of a listener's filters, a Gateway's addresses, and XTelemetryPolicy.

use serde_json::json;

use super::diff::diff;
use super::*;

fn filtered(service: &str, copied: &str) -> String {
    let filter = format!(
        "{{type: ExternalAuth, externalAuth: {{protocol: HTTP, backendRef: {{name: {service}, port: 80}},
          http: {{allowedResponseHeaders: [{copied}]}}}}}}"
    );
    site("").replace("18080}", &format!("18080, filters: {{requests: [{filter}]}}}}"))
}

fn telemetry(name: &str, tracing: &str) -> String {
    policy("XTelemetryPolicy", name, "Gateway/edge", &format!("tracing: {{{tracing}}}"))
        .replace("gatewright.dev/", "gateway.networking.x-k8s.io/")
}

const EXPLAIN: &[&str] = &["explain", "http://a.test:18080/shop"];

#[track_caller]
fn says(args: &[&str], manifests: &str, parts: &[&str]) {
    let said = text(args, manifests);
    assert!(parts.iter().all(|part| said.contains(part)), "want {parts:?} in {said}");
}

#[test]
fn a_listeners_filters_are_explained_and_a_broken_one_is_named() {
    let parts =
        ["by setting x-tenant", "listener: filters.requests[0]: {", "HTTPRoute default/shop"];
    says(EXPLAIN, &filtered("app", "X-Tenant"), &parts);
    assert_eq!(answer(&["check"], &filtered("app", "X-Tenant")).0, 0);

    let field = "spec.listeners[0].filters.requests[0].externalAuth.backendRef";
    says(EXPLAIN, &filtered("ap", ""), &["500: the listener's filters are broken", field]);
    says(&["check"], &filtered("ap", ""), &[field, "every request gets 500", "did you mean app"]);
    says(&["status"], &filtered("ap", ""), &[field]);
    says(&["check"], &filtered("app", "Host"), &["allowedResponseHeaders"]);
}

#[test]
fn an_edit_to_a_listeners_filters_changes_every_request_and_drains_nothing() {
    let asks = "listener filters that ask default/app/80/auth";
    for (old, new, before, after) in [
        (site(""), filtered("app", ""), "no listener filters", asks),
        (
            filtered("app", ""),
            filtered("app", "x-a"),
            asks,
            &format!("{asks}, with other settings"),
        ),
        (
            site(""),
            filtered("ap", ""),
            "no listener filters",
            "500, as the listener's filters are broken",
        ),
    ] {
        let (code, found) = diff(&old, &new);
        let subject = "*:18080 on Gateway default/edge, every request";
        assert_eq!(
            found["requests"],
            json!([{ "subject": subject, "before": before, "after": after }])
        );
        assert_eq!((code, &found["drained"]), (1, &json!([])));
    }
}

#[test]
fn a_route_cannot_keep_slashes_behind_a_listeners_filters() {
    let manifests = filtered("app", "")
        + &policy("ListenerPolicy", "l", "Gateway/edge", "path: {routesMayKeep: [EscapedSlashes]}")
        + &policy("TrafficPolicy", "t", "HTTPRoute/shop", "keepInPath: [EscapedSlashes]");
    says(&["explain", "http://a.test:18080/shop/a%2Fb"], &manifests, &["307"]);
    says(&["translate", "--to", "status"], &manifests, &["cleans the path for its filters"]);
}

#[test]
fn the_filters_of_one_object_have_a_budget() {
    let names = Vec::from_iter((0..64).map(|index| format!("x-{index}-{}", "a".repeat(240))));
    let spec = format!(
        "externalAuth: {{protocol: HTTP, backendRef: {{name: app, port: 80}}, responseHeaders: [{}]}}",
        names.join(", ")
    );
    let large = object("GatewayExtension", "large", &spec)
        .replace("gateway.networking.k8s.io/v1", "gatewright.dev/v1alpha1");
    let filter = "{type: ExtensionRef, extensionRef: {group: gatewright.dev, kind: GatewayExtension, name: large}}";
    let listeners = [1, 2, 3, 4].map(|port| {
        let filters = [filter; 4].join(", ");
        format!(
            "{{name: l{port}, protocol: HTTP, port: {port}, filters: {{requests: [{filters}]}}}}"
        )
    });
    let manifests = site(&(gateway(&listeners.each_ref().map(String::as_str)) + &large));
    let said = text(&["check"], &manifests);
    assert!(said.contains("spec.listeners[4].filters.requests: with those of earlier"), "{said}");
    assert!(!said.contains("spec.listeners[3]"), "{said}");
}

#[test]
fn a_routability_that_gets_no_address_is_warned_of() {
    let asking = |routability| {
        let addresses = format!("addresses: [{{routability: {routability}}}]\n  listeners:");
        site("").replace("listeners:", &addresses)
    };
    says(&["check"], &asking("example.com/Vpc"), &["spec.addresses[0].routability", "no address"]);
    assert_eq!(answer(&["check"], &asking("Public")).0, 1);
    assert_eq!(answer(&["check"], &asking("Cluster")).0, 0);
    let other = &diff(&site(""), &asking("Cluster")).1["other"];
    assert_eq!(other, &json!(["the workload or the Service of Gateway default/edge"]));
}

#[test]
fn a_telemetry_policy_is_explained_checked_and_compared() {
    let own = policy(
        "ListenerPolicy",
        "own",
        "Gateway/edge",
        "tracing: {backendRef: {name: app, port: 80}}",
    );
    let off = site(&(own.clone() + &telemetry("a", "mode: Disabled")));
    let setting = r#"tracing: {"mode":"Disabled"}, from XTelemetryPolicy default/a, over ListenerPolicy default/own"#;
    says(EXPLAIN, &off, &[setting]);
    assert_eq!(diff(&site(&own), &off).1["drained"], json!(["tcp-18080 on Gateway default/edge"]));

    let check = |more: &str, parts: &[&str]| says(&["check"], &site(more), parts);
    let on =
        |more| telemetry("b", &format!("mode: Enabled, provider: {{backendRef: {{name: {more}"));
    check(
        &(telemetry("a", "") + &telemetry("b", "")),
        &["XTelemetryPolicy default/a has precedence"],
    );
    check(&telemetry("a", "mode: Enabled"), &["provider"]);
    check(&telemetry("a", "").replace("name: edge", "name: egde"), &["did you mean edge"]);
    check(&on("app, port: 80}, headers: [{name: a, value: 5%}]}"), &["headers[0].value", "no %"]);
    check(&on("ap, port: 80}}"), &["spec.tracing.provider.backendRef", "did you mean app"]);
    check(
        &on(
            "app, port: 80}}, attributes: [{name: a, sourceType: Attribute, attributeKey: url.paht}]",
        ),
        &["attributes[0].attributeKey", "did you mean url.path"],
    );
}
