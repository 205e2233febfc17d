//! That the verdicts are the API server's is tested in `test/e2e/check_test.go`.

use std::collections::HashSet;

use super::*;

/// What the validator passes over in a schema, because it cannot compile it.
fn unusable(schema: &Value, seen: &mut HashSet<String>) -> Vec<String> {
    let mut found = Vec::new();
    for keyword in ["pattern", "x-kubernetes-validations"] {
        let alone = json!({ keyword: schema[keyword] });
        if let Ok(one) = Schema::deserialize(&alone)
            && seen.insert(alone.to_string())
            && (one.programs().has_errors() || one.pattern.is_some() != one.regex().is_some())
        {
            found.push(alone.to_string());
        }
    }
    let inner = schema.as_object().into_iter().flat_map(|keywords| keywords.values());
    found.extend(inner.flat_map(|inner| unusable(inner, seen)));
    found
}

#[test]
fn every_built_in_pattern_and_rule_compiles() {
    let mut seen = HashSet::new();
    for &kind in Kind::ALL {
        for version in kind.info().versions {
            let schema = body(&[], kind, version).unwrap();
            let needs_none = matches!(kind, Kind::Namespace | Kind::Pod);
            assert!(schema != json!({}) || needs_none, "{kind} {version} has none");
            assert_eq!(unusable(&schema, &mut seen), [""; 0]);
            assert_eq!(unusable(&core::metadata(kind), &mut seen), [""; 0]);
            Schema::deserialize(schema).unwrap();
        }
    }
    assert!(seen.len() > 30, "the schemas were not read");
}
