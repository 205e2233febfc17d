//! A CustomResourceDefinition as a Markdown page.

use serde_json::Value;

use crate::json::items;

pub(super) struct Field<'a> {
    pub path: String,
    pub schema: &'a Value,
    required: bool,
}

pub(super) fn root(crd: &Value) -> &Value {
    &crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
}

/// Every field below `schema`, parents first.
pub(super) fn fields<'a>(schema: &'a Value, prefix: &str) -> Vec<Field<'a>> {
    let mut found = Vec::new();
    for (name, child) in schema["properties"].as_object().into_iter().flatten() {
        let path = format!("{prefix}{name}");
        let below = match child.get("items") {
            Some(items) => fields(items, &format!("{path}[].")),
            None => fields(child, &format!("{path}.")),
        };
        let required = items(&schema["required"]).iter().any(|required| required == name);
        found.push(Field { path, schema: child, required });
        found.extend(below);
    }
    found
}

pub fn reference_page(crd: &Value) -> String {
    let (spec, root) = (&crd["spec"], root(crd));
    let mut page = format!(
        "<!-- Generated from src/api. Do not edit. -->\n# {}\n\n`apiVersion: {}/{}`\n\n{}\n",
        text(&spec["names"]["kind"]),
        text(&spec["group"]),
        text(&spec["versions"][0]["name"]),
        text(&root["description"]),
    );
    for section in ["spec", "status"] {
        let schema = &root["properties"][section];
        page += &format!("\n## `{section}`\n\n");
        let rules = Vec::from_iter(rules(schema));
        if !rules.is_empty() {
            page += &format!("{}\n\n", rules.join(" "));
        }
        page += "| Field | Type | Description |\n|---|---|---|\n";
        page.extend(fields(schema, "").iter().map(row));
    }
    page
}

fn row(field: &Field) -> String {
    let schema = field.schema;
    let mut notes = vec![text(&schema["description"])];
    notes.extend(field.required.then(|| "Required.".to_owned()));
    for (keyword, label) in
        [("minimum", "At least"), ("maximum", "At most"), ("default", "Default:")]
    {
        notes.extend(schema.get(keyword).map(|value| format!("{label} {}.", text(value))));
    }
    notes.extend(rules(schema));
    format!(
        "| `{}` | {} | {} |\n",
        field.path,
        type_name(schema),
        notes.join(" ").replace('|', "\\|")
    )
}

fn rules(schema: &Value) -> impl Iterator<Item = String> {
    items(&schema["x-kubernetes-validations"])
        .iter()
        .map(|rule| format!("Rule: {}.", text(&rule["message"])))
}

fn type_name(schema: &Value) -> String {
    if schema.get("enum").is_some() {
        Vec::from_iter(items(&schema["enum"]).iter().map(|value| format!("`{}`", text(value))))
            .join(", ")
    } else if let Some(items) = schema.get("items") {
        format!("list of {}", type_name(items))
    } else if let Some(values) = schema.get("additionalProperties") {
        format!("map of {}", type_name(values))
    } else {
        schema["type"].as_str().unwrap_or("integer or string").to_owned()
    }
}

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
