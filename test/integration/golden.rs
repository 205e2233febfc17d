//! The golden cases in `internal-testdata/`. `UPDATE_GOLDEN=1` rewrites their outputs.

use std::{fs, path::PathBuf};

use crate::support::execute;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/internal-testdata");
/// For the cases whose names begin with `ingress-`.
const INGRESS_FLAGS: [&str; 2] =
    ["--ingress-gateway=default/edge", "--ingress-config-map=default/nginx"];

/// The files called `NAME.stage.yaml`, by NAME with its folder.
fn cases(stage: &str) -> Vec<String> {
    let suffix = format!(".{stage}.yaml");
    let paths = fs::read_dir(FOLDER).unwrap().map(|entry| entry.unwrap().path());
    let case = |path: PathBuf| Some(path.to_str()?.strip_suffix(&suffix)?.to_owned());
    let mut cases: Vec<_> = paths.filter_map(case).collect();
    cases.sort();
    cases
}

fn check(stage: &str) {
    let update = std::env::var_os("UPDATE_GOLDEN").is_some_and(|value| value == "1");
    let (inputs, mut differences) = (cases("in"), String::new());
    assert!(!inputs.is_empty());
    for case in &inputs {
        let input = format!("{case}.in.yaml");
        let flags = if case.contains("/ingress-") { &INGRESS_FLAGS[..] } else { &[] };
        let outcome = execute(&[&["translate", "-f", &input, "--to", stage], flags].concat(), "");
        assert_eq!(outcome.code, Some(0), "{case}: {}", outcome.stderr);
        let path = format!("{case}.{stage}.yaml");
        let expected = fs::read_to_string(&path).unwrap_or_default();
        if update {
            fs::write(&path, &outcome.stdout).unwrap();
        } else if expected != outcome.stdout {
            let diff = similar::TextDiff::from_lines(&expected, &outcome.stdout);
            differences += &diff.unified_diff().header(&path, "now").to_string();
        }
    }
    assert!(differences.is_empty(), "{differences}\nIf this is intended, run `make golden`.");
    assert_eq!(cases(stage), inputs, "an output has no input; delete it");
}

#[test]
fn each_case_gives_its_status() {
    check("status");
}

#[test]
fn each_case_gives_its_ir() {
    check("ir");
}

#[test]
fn each_case_gives_its_xds() {
    check("xds");
}
