//! `gatewright translate`.

use std::fs;
use std::io::{Read, Write};
use std::process::{Command, Stdio};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use crate::support::{Authority, GATEWAY, Outcome, execute, route};

fn translate(to: &str, format: &str, input: &str) -> Outcome {
    execute(&["translate", "-f", "-", "--to", to, "-o", format], input)
}

fn translate_to_json(to: &str, input: &str) -> Value {
    let outcome = translate(to, "json", input);
    assert_eq!(outcome.code, Some(0), "{outcome:?}");
    serde_json::from_str(&outcome.stdout).unwrap()
}

fn condition<'a>(holder: &'a Value, r#type: &str) -> &'a Value {
    let conditions = holder["conditions"].as_array().unwrap();
    conditions.iter().find(|condition| condition["type"] == r#type).unwrap()
}

#[test]
fn status_is_a_list_of_the_given_objects_in_a_stable_order() {
    let (a, b) = (route("a", "absent"), route("b", "absent"));
    let list = translate_to_json("status", &format!("{b}{a}{GATEWAY}"));
    assert_eq!(list, translate_to_json("status", &format!("{GATEWAY}{a}{b}")));
    assert_eq!([&list["apiVersion"], &list["kind"]], ["v1", "List"]);
    let items = list["items"].as_array().unwrap();
    assert_eq!(Vec::from_iter(items.iter().map(|i| &i["metadata"]["name"])), ["edge", "a", "b"]);
    assert_eq!(items[1]["apiVersion"], "gateway.networking.k8s.io/v1");
    assert_eq!(items[1]["metadata"], json!({ "name": "a", "namespace": "default" }));
    let resolved = condition(&items[1]["status"]["parents"][0], "ResolvedRefs");
    assert_eq!([&resolved["status"], &resolved["reason"]], ["False", "BackendNotFound"]);
}

#[test]
fn yaml_and_json_say_the_same_and_dumps_are_keyed_by_gateway() {
    let input = GATEWAY.replace("name: http", "name: 'on'") + &route("a", "absent");
    for to in ["status", "ir", "xds"] {
        let (yaml, json) = (translate(to, "yaml", &input).stdout, translate_to_json(to, &input));
        if to == "status" {
            // This parser reads a bare `on` as true, as Kubernetes does.
            assert_eq!(serde_saphyr::from_str::<Value>(&yaml).unwrap(), json);
        } else {
            assert_eq!(serde_yaml::from_str::<Value>(&yaml).unwrap(), json);
            assert!(json["default/edge"].is_object(), "{json}");
        }
    }
}

#[test]
fn no_output_shows_a_private_key() {
    let certificate = Authority::generate().issue("site.test");
    let gateway = GATEWAY.replace("HTTP,", "HTTPS, tls: {certificateRefs: [{name: site}]},");
    let input = gateway + &certificate.secret("site");
    let key = certificate.key_pem();
    let forms = [key.lines().nth(1).unwrap().to_owned(), BASE64_STANDARD.encode(&key)];
    for to in ["status", "ir", "xds"] {
        let Outcome { stdout, stderr, .. } = translate(to, "json", &input);
        assert_eq!(stderr, "");
        assert!(to == "status" || stdout.contains("redacted"), "{stdout}");
        assert!(!forms.iter().any(|form| stdout.contains(form)), "{stdout}");
    }
}

#[test]
fn a_wrong_type_is_a_warning_and_a_condition() {
    let input = format!("{}{GATEWAY}", route("a", "absent").replace("80", "'80'"));
    let outcome = translate("status", "json", &input);
    assert_eq!(outcome.code, Some(0));
    let warning = "warning: <stdin>:10: HTTPRoute default/a: spec.rules[0].backendRefs[0].port: ";
    assert!(outcome.stderr.starts_with(warning), "{outcome:?}");
    let list: Value = serde_json::from_str(&outcome.stdout).unwrap();
    assert_eq!(condition(&list["items"][1]["status"]["parents"][0], "Accepted")["status"], "False");
}

#[test]
fn every_bad_file_is_named_and_nothing_is_printed() {
    let folder = tempfile::tempdir().unwrap();
    let name = folder.path().to_str().unwrap();
    let translate = |path| execute(&["translate", "--to", "status", "-f", path], "");
    let refusal = |stderr| Outcome { code: Some(2), stdout: String::new(), stderr };
    let empty = format!("error: {name}: the folder has no .yaml, .yml or .json file\n");
    assert_eq!(translate(name), refusal(empty));
    let missing = "error: absent.yaml: No such file or directory (os error 2)\n";
    assert_eq!(translate("absent.yaml"), refusal(missing.to_owned()));

    fs::write(folder.path().join("a.yaml"), GATEWAY.replace("listeners", "listener")).unwrap();
    fs::write(folder.path().join("b.json"), "\n{").unwrap();
    fs::write(folder.path().join("README.md"), "[ not a manifest").unwrap();
    let expected = format!(
        "error: {name}/a.yaml:8: Gateway default/edge: spec.listener: unknown field; \
         did you mean listeners?\nerror: {name}/b.json:2: unclosed bracket '{{'\n"
    );
    assert_eq!(translate(name), refusal(expected));
}

#[test]
fn empty_input_is_a_warning() {
    let Outcome { code, stdout, stderr } = translate("ir", "json", "");
    assert_eq!((code, &*stdout), (Some(0), "{}\n"));
    assert!(stderr.starts_with("warning: the input has no object"), "{stderr}");
}

#[test]
fn a_closed_pipe_is_not_an_error() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_gatewright"));
    command.args(["translate", "-f", "-", "--to", "status"]);
    let pipe = Stdio::piped;
    let mut child = command.stdin(pipe()).stdout(pipe()).stderr(pipe()).spawn().unwrap();
    // Far more output than a pipe holds.
    let routes = String::from_iter((0..500).map(|n| route(&format!("r{n}"), "absent")));
    child.stdin.take().unwrap().write_all((routes + GATEWAY).as_bytes()).unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &*output.stderr), (Some(0), &b""[..]));
}

#[test]
fn every_help_has_examples_and_completions_know_the_flags() {
    for command in ["help", "run", "translate", "completions"] {
        let args = if command == "help" { &[command][..] } else { &[command, "--help"] };
        assert!(execute(args, "").stdout.contains("Examples:\n  "), "{command}");
    }
    assert!(execute(&["completions", "bash"], "").stdout.contains("--envoy"));
}
