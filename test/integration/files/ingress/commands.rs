use serde_json::Value;

use super::{FLAGS, ingress};
use crate::support::{GATEWAY, Outcome, execute, service};

fn site(ingresses: &[String]) -> String {
    [GATEWAY, &service("one", None, &[8080]), &service("two", None, &[8081]), &ingresses.concat()]
        .concat()
}

fn run(args: &[&str], manifests: &str) -> Outcome {
    let outcome = execute(&[args, &FLAGS, &["-f", "-"]].concat(), manifests);
    assert!(!outcome.stdout.contains("ingress:"), "a made object is named:\n{}", outcome.stdout);
    outcome
}

#[track_caller]
fn has_line(outcome: &Outcome, parts: &[&str]) {
    let found = outcome.stdout.lines().any(|line| parts.iter().all(|part| line.contains(part)));
    assert!(found, "no line has {parts:?}:\n{}{}", outcome.stdout, outcome.stderr);
}

fn line_of(manifests: &str, text: &str) -> String {
    format!("<stdin>:{}: ", manifests.lines().position(|line| line.contains(text)).unwrap() + 1)
}

#[test]
fn explain_names_the_ingress_and_the_annotation() {
    let guarded = ingress("guarded", "nginx", "one", &["enable-modsecurity: 'true'"]);
    let manifests = site(&[ingress("web", "nginx", "one", &["proxy-body-size: 8m"]), guarded]);
    let outcome = run(&["explain", "http://web.test:18080/cart"], &manifests);
    has_line(&outcome, &["Rule", "Ingress default/web"]);
    has_line(
        &outcome,
        &[
            "maxRequestBodySize",
            "from Ingress default/web nginx.ingress.kubernetes.io/proxy-body-size",
        ],
    );
    has_line(&outcome, &["Backend", "default/one/80", "1 ready"]);
    let outcome = run(&["explain", "http://guarded.test:18080/"], &manifests);
    has_line(&outcome, &["Result", "503"]);
    has_line(&outcome, &["Finding", "nginx.ingress.kubernetes.io/enable-modsecurity"]);
}

#[test]
fn check_gives_each_finding_its_line() {
    let sound =
        site(&[ingress("web", "nginx", "one", &[]), ingress("theirs", "other", "absent", &[])]);
    assert_eq!(
        run(&["check"], &sound),
        Outcome { code: Some(0), stdout: "".into(), stderr: "".into() }
    );
    let manifests = site(&[
        ingress("guarded", "nginx", "one", &["enable-modsecurity: 'true'"]),
        ingress("lost", "nginx", "absent", &[]),
        ingress("untyped", "nginx", "two", &[]).replace("pathType: Prefix, ", ""),
    ]);
    let outcome = run(&["check"], &manifests);
    assert_eq!(outcome.code, Some(1));
    has_line(&outcome, &[&line_of(&manifests, "modsecurity"), "error: Ingress default/guarded"]);
    has_line(&outcome, &["Ingress default/lost", "default/absent"]);
    has_line(&outcome, &["error: Ingress default/untyped", "pathType"]);
}

#[test]
fn a_refusal_by_the_gateway_or_its_budget_reaches_the_ingress() {
    let stranger =
        ingress("web", "nginx", "one", &[]).replace("name: web", "name: web\n  namespace: shop");
    has_line(&run(&["check"], &site(&[stranger])), &["Ingress shop/web", "NotAllowedByListeners"]);

    let web = ingress("web", "nginx", "one", &["use-regex: 'true'"]);
    let outcome = run(&["status"], &web);
    assert!(outcome.stdout.starts_with("Ingress default/web\n  ! NoGateway"), "{}", outcome.stdout);

    let class = "
---
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata: {name: gatewright}
spec:
  controllerName: gatewright.dev/gateway-controller
  parametersRef: {group: gatewright.dev, kind: GatewayParameters, namespace: default, name: tight}
---
{apiVersion: gatewright.dev/v1alpha1, kind: GatewayParameters, metadata: {name: tight}, spec: {budgets: {route: 1Ki}}}
";
    has_line(
        &run(&["check"], &site(&[web, class.to_owned()])),
        &["error: Ingress default/web", "OverBudget"],
    );
}

#[test]
fn an_ingress_alone_is_explained_on_the_gateway_that_the_chart_would_make() {
    let manifests = ingress("web", "nginx", "one", &[]) + &service("one", None, &[8080]);
    let outcome =
        execute(&["explain", "--ingress-class=nginx", "-f", "-", "http://web.test/"], manifests);
    has_line(&outcome, &["Gateway", "gatewright-system/ingress"]);
    has_line(&outcome, &["Backend", "default/one/80"]);
}

#[test]
fn status_and_translate_show_the_ingress_in_place_of_what_was_made() {
    let manifests =
        site(&[ingress("web", "nginx", "one", &[]), ingress("theirs", "other", "one", &[])]);
    let tree = run(&["status"], &manifests).stdout;
    assert!(
        tree.contains("\n    Ingress default/web\n      backend default/one/80: 1 ready\n"),
        "{tree}"
    );
    let list: Value =
        serde_json::from_str(&run(&["translate", "--to=status", "-ojson"], &manifests).stdout)
            .unwrap();
    let items = list["items"].as_array().unwrap();
    assert_eq!(Vec::from_iter(items.iter().map(|item| &item["metadata"]["name"])), ["edge", "web"]);
    assert_eq!(items[1]["status"]["conditions"][0]["status"], "True");
}

#[test]
fn diff_tells_a_change_in_the_words_of_the_ingress() {
    let before = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&before, site(&[ingress("web", "nginx", "one", &[])])).unwrap();
    let diff = |after| run(&["diff", "--from", before.path().to_str().unwrap()], &site(&[after]));
    assert_eq!(diff(ingress("web", "nginx", "one", &[])).code, Some(0));
    let outcome = diff(ingress("web", "nginx", "two", &[]));
    has_line(&outcome, &["- Ingress default/web: default/one/80"]);
    has_line(&outcome, &["+ Ingress default/web: default/two/80"]);
    let outcome = diff(ingress("web", "nginx", "one", &["enable-modsecurity: 'true'"]));
    has_line(&outcome, &["Conditions: Ingress default/web"]);
    has_line(&outcome, &["+ ", "nginx.ingress.kubernetes.io/enable-modsecurity"]);
}
