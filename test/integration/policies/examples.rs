use std::path::Path;

use serde_json::Value;

use crate::support::execute;

fn conditions(value: &Value) -> Vec<&Value> {
    match value {
        Value::Object(fields) if fields.contains_key("reason") => vec![value],
        Value::Object(fields) => fields.values().flat_map(conditions).collect(),
        Value::Array(items) => items.iter().flat_map(conditions).collect(),
        _ => Vec::new(),
    }
}

/// `translate` looks nothing up, so a provider or a DNS name stays pending.
#[test]
fn every_example_is_accepted_and_used() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/policies");
    let base = folder.join("base.yaml");
    let mut examples: Vec<_> =
        folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    examples.retain(|path| *path != base);
    assert!(examples.len() > 10);
    for example in examples {
        let files = [&base, &example].map(|path| path.to_str().unwrap());
        let outcome = execute(
            &["translate", "-f", files[0], "-f", files[1], "--to", "status", "-o", "json"],
            "",
        );
        assert_eq!((outcome.code, &*outcome.stderr), (Some(0), ""), "{example:?}");
        let status: Value = serde_json::from_str(&outcome.stdout).unwrap();
        let awaits_lookup = outcome.stdout.contains("has not been looked up yet");
        for condition in conditions(&status) {
            let must_hold = condition["type"] == "Accepted" || condition["type"] == "ResolvedRefs";
            let holds =
                condition["status"] == "True" || condition["reason"] == "Pending" && awaits_lookup;
            assert!(holds || !must_hold, "{example:?}: {condition}");
            assert!(condition["reason"] != "Unused", "{example:?}: {condition}");
        }
    }
}
