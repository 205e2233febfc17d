//! Writes `docs/reference/annotations.md` from the table.

use crate::api::crd::generate::check_generated;
use crate::ingress::table::{self, ANNOTATIONS, KEYS, Row, Support, TUNING};
use crate::ingress::{headers, snippet};

fn count(support: Support) -> usize {
    table::annotations().filter(|row| row.support == support).count()
}

#[test]
fn most_of_the_136_annotations_are_served() {
    let names = std::collections::BTreeSet::from_iter(table::annotations().map(|row| row.name));
    assert_eq!((names.len(), table::annotations().count()), (136, 136));
    assert!(count(Support::Served) >= 90);
    assert!(count(Support::Served) + count(Support::Harmless) >= 100);
}

fn code<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    Vec::from_iter(names.into_iter().map(|name| format!("`{name}`"))).join(", ")
}

fn rows(heading: &str, rows: &[Row]) -> String {
    let line = |row: &Row| {
        let outcome = match (row.support, row.protects) {
            (Support::Served, false) => code([row.field]),
            (Support::Served, true) => code([row.field]) + "; protects",
            (Support::Harmless, _) => "Harmless".to_owned(),
            (Support::Differs, _) => "Differs".to_owned(),
            (Support::Unserved, false) => "Not served".to_owned(),
            (Support::Unserved, true) => "**Closes**".to_owned(),
        };
        let key = match row.key {
            Some(key) if key == row.name => " †".to_owned(),
            Some(key) => format!(" († `{key}`)"),
            None => String::new(),
        };
        format!("| {}{key} | {outcome} | {} |\n", code(row.names()), row.note)
    };
    format!(
        "| {heading} | Becomes | Notes |\n|---|---|---|\n{}",
        String::from_iter(rows.iter().map(line))
    )
}

#[test]
fn the_reference_matches_the_table() {
    let families = ANNOTATIONS
        .iter()
        .map(|(title, all)| format!("### {title}\n\n{}", rows("Annotation", all)));
    let variables = Vec::from_iter(headers::VARIABLES.map(|(name, _)| format!("${name}")));
    let page = format!(
        include_str!("reference.md.in"),
        served = count(Support::Served),
        harmless = count(Support::Harmless),
        differs = count(Support::Differs),
        unserved = count(Support::Unserved),
        annotations = Vec::from_iter(families).join("\n"),
        keys = rows("Key", KEYS),
        tuning = code(TUNING),
        directives = code(snippet::HARMLESS),
        variables = code(variables.iter().map(String::as_str)),
    );
    check_generated("docs/reference/annotations.md", &page);
}
