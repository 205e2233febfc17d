//! What the commands say of XBackends and their policies.

use serde_json::json;

use super::*;

const MANIFESTS: &str = "
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: cart}
spec:
  parentRefs: [{name: edge}]
  hostnames: [cart.test]
  rules: [{backendRefs: [{group: gateway.networking.x-k8s.io, kind: XBackend, name: cart}]}]
---
apiVersion: gateway.networking.x-k8s.io/v1alpha1
kind: XBackend
metadata: {name: cart}
spec:
  type: EndpointSelector
  endpointSelector: {matchLabels: {app: cart}}
  port: {number: 8443}
  sessionPersistence: {type: Header, header: {name: own}}
  tls: {mode: ServerOnly, validation: {hostname: cart.test, wellKnownCACertificates: System}}
---
apiVersion: gateway.networking.x-k8s.io/v1alpha1
kind: XBackendTrafficPolicy
metadata: {name: cart}
spec:
  targetRefs: [{group: gateway.networking.x-k8s.io, kind: XBackend, name: cart}]
  retryConstraint: {budget: {percent: 5}}
---
apiVersion: v1
kind: Pod
metadata: {name: cart, labels: {app: cart}}
status: {podIP: 192.0.2.7, conditions: [{type: Ready, status: 'True'}]}
---
apiVersion: v1
kind: Pod
metadata: {generateName: a-hook-that-is-no-endpoint-}
";

fn changed(from: &str, to: &str) -> String {
    assert!(MANIFESTS.contains(from), "{from}");
    site(&MANIFESTS.replacen(from, to, 1))
}

#[test]
fn explain_and_status_show_the_selected_pods_and_whose_settings_apply() {
    let manifests = changed("  retryConstraint:", "  sessionPersistence: {}\n  retryConstraint:");
    let explained = answer(&["explain", "cart.test:18080"], &manifests).1[0].take();
    assert_eq!(explained["endpoints"], json!({ "XBackend/default/cart": ["192.0.2.7:8443"] }));
    let settings = explained["settings"].as_array().unwrap().iter();
    let sources =
        Vec::from_iter(settings.map(|it| json!([it["field"], it["source"], it["overrides"]])));
    let (backend, policy) = ("XBackend default/cart", "XBackendTrafficPolicy default/cart");
    let expected = [
        json!(["retryConstraint", policy, []]),
        json!(["tls", backend, []]),
        json!(["sessionPersistence", backend, [policy]]),
    ];
    assert_eq!(sources, expected);
    assert!(text(&["status"], &manifests).contains("backend XBackend/default/cart: 1 ready"));
    let said = text(&["explain", "cart.test:18080"], &changed("'True'", "'False'"));
    assert!(said.contains("XBackend default/cart selects no ready pod"), "{said}");
}

#[test]
fn check_names_the_field_of_each_mistake() {
    assert_eq!(
        text(&["check"], &site(MANIFESTS)).lines().filter(|it| it.contains("cart")).count(),
        0
    );
    for (from, to, expected) in [
        ("{number: 8443}", "{port: 8443}", "spec.port"),
        ("{number: 8443}", "{number: 8443}\n  protocol: H2C", "H2C"),
        ("mode: ServerOnly", "mode: ClientAndServer", "clientCertificateRef"),
        ("type: EndpointSelector", "type: ExternalHostname", "externalHostname"),
        ("{app: cart}}\n  port", "{'a b': cart}}\n  port", "matchLabels"),
        ("{percent: 5}", "{interval: 2h}", "interval"),
        ("XBackend, name: cart}]}]", "XBackend, name: cart, port: 80}]}]", "port"),
        ("XBackend, name: cart}]}]", "XBackend, name: kart}]}]", "did you mean cart?"),
    ] {
        let outcome = execute(&["check", "-f", "-"], changed(from, to));
        assert!(outcome.code == Some(1) && outcome.stdout.contains(expected), "{to}: {outcome:?}");
    }
}

#[test]
fn diff_tells_a_change_of_pods_from_one_of_settings() {
    for (from, to, what) in [
        ("192.0.2.7", "192.0.2.8", "the endpoints of"),
        ("percent: 5", "percent: 6", "the settings of backend"),
    ] {
        let (_, found) = super::diff::diff(&site(MANIFESTS), &changed(from, to));
        let other = format!("{what} XBackend/default/cart on Gateway default/edge");
        assert_eq!(
            found,
            json!({ "requests": [], "conditions": [], "drained": [], "other": [other] })
        );
    }
}
