//! The manifests that `migrate` prints.

use serde::Deserialize;

use super::*;
use crate::support::{Authority, service};

const ROOT: &[Path] = &[("/", "Prefix", "app")];

fn objects(yaml: &str) -> Vec<Value> {
    serde_yaml::Deserializer::from_str(yaml).map(|it| Value::deserialize(it).unwrap()).collect()
}

fn of_kind<'a>(objects: &'a [Value], kind: &str) -> Vec<&'a Value> {
    objects.iter().filter(|object| object["kind"] == kind).collect()
}

fn in_namespace(mut object: Value, namespace: &str) -> Value {
    object["metadata"]["namespace"] = namespace.into();
    object
}

#[track_caller]
fn assert_passes_check(manifests: &str) {
    let outcome = execute(&["check", "-f", "-"], manifests);
    assert_eq!((outcome.code, &*outcome.stdout), (Some(0), ""));
}

#[test]
fn the_guide_shows_what_is_printed() {
    let guide = std::fs::read_to_string("docs/ingress-nginx.md").unwrap();
    let blocks = guide.split("```yaml\n").skip(1).map(|rest| rest.split_once("```").unwrap().0);
    let blocks = Vec::from_iter(blocks);
    let block = |part: &str| *blocks.iter().find(|block| block.contains(part)).unwrap();
    let outcome = migrate(&[], block("kind: Ingress\n"));
    assert_eq!((outcome.code, &*outcome.stdout), (Some(0), block("kind: Gateway\n")));
    assert!(guide.contains(&outcome.stderr), "{}", outcome.stderr);
}

#[test]
fn a_list_and_a_chart_and_any_order_give_the_same_bytes() {
    let mut ingresses = vec![
        with_tls(ingress("a", "a.test", &[("rewrite-target", "/")], ROOT), "a"),
        ingress("b", "b.test", &[("enable-cors", "true")], ROOT),
        ingress("c", "a.test", &[], &[("/c", "Exact", "app")]),
    ];
    let plain = migrate(&[], &documents(&ingresses));
    assert_eq!(plain.code, Some(0), "{plain:?}");
    ingresses.reverse();
    let chart = "# Source: chart/templates/empty.yaml\n---\n\
                 {apiVersion: apps/v1, kind: Deployment, metadata: {name: app}}";
    assert_eq!(migrate(&[], &(chart.to_owned() + &documents(&ingresses))), plain);
    for ingress in &mut ingresses {
        let stored = json!({
            "metadata": {
                "namespace": "default", "uid": "1", "resourceVersion": "7", "generation": 2,
                "annotations": { "kubectl.kubernetes.io/last-applied-configuration": "{}" },
            },
            "status": { "loadBalancer": { "ingress": [{ "ip": "192.0.2.1" }] } },
        });
        json_patch::merge(ingress, &stored);
    }
    let list = json!({ "apiVersion": "v1", "kind": "List", "metadata": {}, "items": ingresses });
    assert_eq!(migrate(&[], &serde_yaml::to_string(&list).unwrap()), plain);
}

#[test]
fn text_stays_text_and_secrets_stay_out() {
    let certificate = Authority::generate().issue("no.test");
    let users = "{apiVersion: v1, kind: Secret, metadata: {name: 'on'}, \
                 stringData: {auth: 'ann:{SHA}W6ph5Mm5Pz8GgiULbPgzG37mj9g='}}";
    let annotations = [("auth-type", "basic"), ("auth-secret", "on"), ("auth-realm", "1e3")];
    let odd = with_tls(ingress("010", "no.test", &annotations, &[("/", "Prefix", "y")]), "tls");
    let given = format!("\n---\n{users}{}{}", certificate.secret("tls"), service("'y'", None, &[]));
    let outcome = migrate(&[], &(documents(&[odd]) + &given));
    for quoted in [r#"name: "010""#, r#"name: "on""#, r#"name: "y""#, r#"realm: "1e3""#] {
        assert!(outcome.stdout.replace('\'', "\"").contains(quoted), "no {quoted}: {outcome:?}");
    }
    for unwanted in ["W6ph5", "BEGIN", "null", "kind: Secret", "status:"] {
        assert!(!outcome.stdout.contains(unwanted), "{unwanted}: {}", outcome.stdout);
    }
    let printed = objects(&outcome.stdout);
    assert_eq!(
        of_kind(&printed, "GatewayParameters")[0]["spec"]["passwordVerifier"]["enabled"],
        true
    );
    assert_passes_check(&(outcome.stdout + &given));
}

#[test]
fn a_policy_is_applied_before_the_routes_that_it_protects() {
    let allowed = [("whitelist-source-range", "192.0.2.0/24")];
    let ingresses = ["b", "a", "c"].map(|it| ingress(it, &format!("{it}.test"), &allowed, ROOT));
    let printed = objects(&migrate(&[], &documents(&ingresses)).stdout);
    assert_eq!(of_kind(&printed, "HTTPRoute").len(), 3);
    for (index, route) in printed.iter().enumerate().filter(|(_, it)| it["kind"] == "HTTPRoute") {
        let guards = printed[..index].iter().filter(|it| it["spec"]["authorization"].is_object());
        let mut targets =
            guards.flat_map(|policy| policy["spec"]["targetRefs"].as_array().unwrap());
        assert!(targets.any(|target| target["name"] == route["metadata"]["name"]), "{route}");
    }
}

#[test]
fn listeners_are_the_gateways_own_while_they_fit() {
    let secret = Authority::generate().issue("*.test").secret("tls");
    let given = secret + &service("app", None, &[]);
    for (hosts, listeners, sets) in [(63, 64, 0), (70, 1, 70)] {
        let one =
            |it| with_tls(ingress(&format!("i{it}"), &format!("h{it}.test"), &[], ROOT), "tls");
        let outcome = migrate(&[], &documents(&Vec::from_iter((0..hosts).map(one))));
        assert_eq!(outcome.code, Some(0), "{}", outcome.stderr);
        let printed = objects(&outcome.stdout);
        assert_eq!(printed[0]["spec"]["listeners"].as_array().unwrap().len(), listeners);
        assert_eq!(of_kind(&printed, "ListenerSet").len(), sets);
        assert_passes_check(&(outcome.stdout + &given));
    }
}

#[test]
fn several_namespaces_share_a_gateway_and_keep_their_certificates() {
    let certificate = Authority::generate().issue("*.test");
    let own = objects(&(service("app", None, &[]) + &certificate.secret("tls"))[1..]);
    let (mut ingresses, mut given) = (Vec::new(), Vec::new());
    for team in ["red", "blue"] {
        let web = with_tls(ingress("web", &format!("{team}.test"), &[], ROOT), "tls");
        ingresses.push(in_namespace(web, team));
        given.extend(own.iter().map(|object| in_namespace(object.clone(), team)));
    }
    let outcome = migrate(&["--default-certificate", "red/tls"], &documents(&ingresses));
    assert_eq!(outcome.code, Some(0), "{outcome:?}");
    let printed = objects(&outcome.stdout);
    let namespaces = |kind| {
        Value::from_iter(
            of_kind(&printed, kind).iter().map(|it| it["metadata"]["namespace"].clone()),
        )
    };
    assert_eq!(namespaces("Gateway"), json!(["gatewright-system"]));
    assert_eq!(namespaces("ListenerSet"), json!(["blue", "red"]));
    assert_eq!(namespaces("ReferenceGrant"), json!(["red"]));
    assert_passes_check(&(outcome.stdout + &documents(&given)));

    let named = migrate(&["--gateway", "edge/main"], &documents(&ingresses));
    assert!(of_kind(&objects(&named.stdout), "Gateway").is_empty(), "{named:?}");
    assert!(named.stderr.contains("Gateway edge/main is not in the input"), "{named:?}");
    assert_eq!(named.code, Some(0), "{named:?}");
}

#[test]
fn five_thousand_ingresses_are_exact() {
    let one = |it: usize| {
        let made = ingress(&format!("i{it}"), &format!("h{it}.test"), &[], ROOT);
        let made = if it.is_multiple_of(10) { with_tls(made, "tls") } else { made };
        in_namespace(made, &format!("team{}", it % 101))
    };
    let (code, json) = migrate_to_json(&[], &documents(&Vec::from_iter((0..5000).map(one))));
    assert_eq!(json["summary"], json!({ "exact": 5000, "differs": 0, "needsPerson": 0 }));
    assert_eq!(code, 0);
    assert_eq!(of_kind(json["objects"].as_array().unwrap(), "ListenerSet").len(), 500);
}
