//! What `migrate` says of each Ingress, and which ones it takes.

use super::*;

fn web(name: &str, annotations: &[(&str, &str)]) -> Value {
    ingress(name, &format!("{name}.test"), annotations, &[("/", "Prefix", "app")])
}

fn taken(flags: &[&str], objects: &[Value]) -> Value {
    let (_, json) = migrate_to_json(flags, &documents(objects));
    json["ingresses"].as_array().unwrap().iter().map(|entry| entry["name"].clone()).collect()
}

#[test]
fn each_ingress_is_exact_or_differs_or_needs_a_person() {
    let mut renewed = with_tls(web("b", &[]), "tls");
    renewed["metadata"]["annotations"]["cert-manager.io/issuer"] = "acme".into();
    let all = [web("a", &[]), renewed, web("c", &[("enable-modsecurity", "true")])];
    let status = |flags: &[&str], count| migrate(flags, &documents(&all[..count])).code.unwrap();
    assert_eq!([1, 2, 3].map(|count| status(&[], count)), [0, 0, 1]);
    assert_eq!([1, 2, 3].map(|count| status(&["--strict"], count)), [0, 1, 1]);

    let outcome = migrate(&[], &documents(&all));
    for line in [
        "Ingress default/a: exact\n",
        "Ingress default/b: differs\n  cert-manager.io/issuer (differs): ",
        "Ingress default/c: needs a person\n  enable-modsecurity (closed): ",
        "assumed to exist: Service default/app, Secret default/tls\n",
        "Exact: 1. Differs: 1. Needs a person: 1.\n",
    ] {
        assert!(outcome.stderr.contains(line), "no {line:?} in:\n{}", outcome.stderr);
    }
    assert!(outcome.stdout.contains("# From Ingress default/c, which needs a person"));

    let (code, json) = migrate_to_json(&[], &documents(&all));
    assert_eq!(
        (code, &json["summary"]),
        (1, &json!({ "exact": 1, "differs": 1, "needsPerson": 1 }))
    );
    let closed = &json["ingresses"][2];
    assert_eq!((&closed["outcome"], &closed["hosts"]), (&json!("NeedsPerson"), &json!(["c.test"])));
    assert_eq!(closed["findings"][0]["level"], "Closed");
    assert_eq!(closed["findings"][0]["subject"], "enable-modsecurity");
    assert!(
        closed["objects"].as_array().unwrap().contains(&json!("HTTPRoute default/c")),
        "{closed}"
    );
    assert_eq!(json["objects"][0]["kind"], "Gateway");
}

#[test]
fn it_takes_the_class_nginx_unless_told_otherwise() {
    let with_class = |name, class: Value| {
        let mut ingress = web(name, &[]);
        ingress["spec"]["ingressClassName"] = class;
        ingress
    };
    let mut old = with_class("old", Value::Null);
    old["metadata"]["annotations"]["kubernetes.io/ingress.class"] = "nginx".into();
    let mut all = vec![
        web("new", &[]),
        old,
        with_class("other", "traefik".into()),
        with_class("none", Value::Null),
        web("cm-acme-http-solver-x7k2p", &[]),
    ];
    assert_eq!(taken(&[], &all), json!(["new", "old"]));
    assert_eq!(taken(&["--class", "traefik"], &all), json!(["other"]));
    assert_eq!(taken(&["--without-class"], &all), json!(["new", "none", "old"]));
    let typo = migrate(&["--class", "ngnix"], &documents(&all));
    assert_eq!((typo.code, &*typo.stdout), (Some(1), ""));
    for part in ["no Ingress of class ngnix", "default/new, default/old: left out, of class nginx"]
    {
        assert!(typo.stderr.contains(part), "{typo:?}");
    }
    all.push(json!({
        "apiVersion": "networking.k8s.io/v1",
        "kind": "IngressClass",
        "metadata": { "name": "nginx", "annotations": { "ingressclass.kubernetes.io/is-default-class": "true" } },
        "spec": { "controller": "k8s.io/ingress-nginx" },
    }));
    assert_eq!(taken(&[], &all), json!(["new", "none", "old"]));
}

#[test]
fn a_host_is_taken_whole() {
    let mut all = [
        web("a", &[]),
        ingress("admin", "a.test", &[], &[("/admin", "Prefix", "app")]),
        web("b", &[]),
    ];
    for foreign in &mut all[1..] {
        foreign["metadata"]["namespace"] = "ops".into();
    }
    assert_eq!(taken(&["-n", "default"], &all), json!(["a", "admin"]));
}

#[test]
fn the_config_map_is_used_when_named_and_never_overlooked() {
    let config = json!({
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": { "name": "ingress-nginx-controller" },
        "data": { "whitelist-source-range": "192.0.2.0/24" },
    });
    let input = documents(&[web("a", &[]), config]);
    let unnamed = migrate(&[], &input);
    assert!(
        unnamed.stderr.contains("add --config-map default/ingress-nginx-controller"),
        "{unnamed:?}"
    );
    let named = migrate(&["--config-map", "default/ingress-nginx-controller"], &input);
    assert!(
        named.stdout.contains("192.0.2.0/24") && !named.stderr.contains("warning"),
        "{named:?}"
    );
    let typo = migrate(&["--config-map", "default/ingress-nginx"], &input);
    assert_eq!((typo.code, &*typo.stdout), (Some(2), ""));
}

#[test]
fn what_would_be_refused_or_replaced_needs_a_person() {
    let service = json!({ "apiVersion": "v1", "kind": "Service", "metadata": { "name": "app" }, "spec": { "ports": [{ "port": 81 }] } });
    let route = json!({ "apiVersion": "gateway.networking.k8s.io/v1", "kind": "HTTPRoute", "metadata": { "name": "a" }, "spec": {} });
    for (other, why) in [(service, "port 80"), (route, "HTTPRoute default/a exists")] {
        let outcome = migrate(&[], &documents(&[web("a", &[]), other]));
        assert!(outcome.code == Some(1) && outcome.stderr.contains(why), "{outcome:?}");
    }
    // Its own earlier output is in nobody's way.
    let input = documents(&[web("a", &[])]);
    let first = migrate(&[], &input);
    assert_eq!(migrate(&[], &format!("{}{input}", first.stdout)), first);
}

#[test]
fn an_ingress_that_cannot_be_read_stops_it() {
    let mut broken = web("b", &[]);
    broken["spec"]["rules"][0]["http"]["paths"][0]["backend"]["service"]["port"]["number"] =
        "http".into();
    let outcome = migrate(&[], &documents(&[web("a", &[]), broken]));
    assert_eq!((outcome.code, &*outcome.stdout), (Some(2), ""));
    assert!(outcome.stderr.contains("Ingress default/b: spec.rules[0]"), "{outcome:?}");
}
