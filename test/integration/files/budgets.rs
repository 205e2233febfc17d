use super::Serving;
use crate::support::{execute, route};

/// A protected route whose regexes would keep Envoy busy for many seconds.
fn too_large() -> String {
    let pattern = |n| format!("/app/admin{n}/{}", "[a-z]{0,1000}".repeat(4));
    let matches =
        (0..64).map(|n| format!("{{path: {{type: RegularExpression, value: '{}'}}}}", pattern(n)));
    format!(
        "
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {{name: large}}
spec:
  parentRefs: [{{name: edge}}]
  rules: [{{matches: [{}], backendRefs: [{{name: one, port: 80}}]}}]
---
apiVersion: gatewright.dev/v1alpha1
kind: TrafficPolicy
metadata: {{name: large}}
spec:
  targetRefs: [{{group: gateway.networking.k8s.io, kind: HTTPRoute, name: large}}]
  csrf: {{}}
",
        Vec::from_iter(matches).join(", ")
    )
}

#[tokio::test]
async fn a_route_over_its_budget_is_refused_and_closed_while_the_rest_serve() {
    let run = Serving::start().await;
    run.write("large.yaml", &too_large());
    run.get("/app/admin7/x").answers(500).await;
    run.write("new.yaml", &route("new", "two"));
    run.get("/new").reaches("two").await;

    let outcome = execute(&["check", "-f", run.path("").to_str().unwrap()], "");
    assert_eq!(outcome.code, Some(1));
    for words in ["HTTPRoute default/large", "OverBudget", "budget is 32 MiB", "budgets.route"] {
        assert!(outcome.stdout.contains(words), "{}", outcome.stdout);
    }
}
