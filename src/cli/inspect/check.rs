//! `gatewright check`.

use anyhow::Result;
use serde_json::{Value, json};

use super::report::{Report, Tone};
use super::source::{self, Input, Source};
use crate::cli::output;
use crate::gatewayapi::Translator;
use crate::inspect::World;
use crate::inspect::check::{self, Finding};
use crate::provider::file;

#[derive(clap::Args)]
#[command(
    mut_arg("paths", source::several),
    after_help = "\
Examples:
  gatewright check -f manifests/
  helm template ./chart | gatewright check -n shop -f -
  kubectl get crds -o json | gatewright check -f - manifests/
  gatewright check -A -o json"
)]
pub struct Args {
    #[command(flatten)]
    source: Source,
}

pub async fn execute(Args { source }: Args) -> Result<bool> {
    let (input, mut findings) = find(&source).await?;
    findings.retain(|finding| finding.object.as_ref().is_none_or(|id| input.shows(&id.key)));
    let place = |it: &Finding| it.origin.as_ref().map_or(String::new(), |at| format!("{at}: "));
    for note in findings.extract_if(.., |finding| finding.is_note) {
        output::complain("note", format_args!("{}{}", place(&note), note.message));
    }
    let mut report = Report::default();
    for finding in &findings {
        let place = place(finding);
        let tone = if finding.refused_by.is_some() { Tone::Bad } else { Tone::Doubtful };
        report.add(tone, format_args!("{place}{}: {}", severity(finding), finding.message));
    }
    report.print(source.output, &Vec::from_iter(findings.iter().map(to_json)))?;
    Ok(findings.is_empty())
}

async fn find(source: &Source) -> Result<(Input, Vec<Finding>)> {
    let now = jiff::Timestamp::now();
    if source.paths.is_empty() {
        let input = source.read_cluster().await?;
        let unread = input.cluster.as_ref().map(|cluster| cluster.unread.clone());
        let findings = check::check(&translate(&input), &unread.unwrap_or_default(), now);
        return Ok((input, findings));
    }
    let files =
        file::examine(&source.paths, &source.file_options()).map_err(file::Problems::from)?;
    if files.objects.is_empty() && files.problems.is_empty() {
        output::complain("warning", output::NO_OBJECT);
    }
    let input = source.of_files(files.snapshot.clone());
    let findings = check::check_files(&files, &translate(&input), now);
    Ok((input, findings))
}

/// With no lookup, so a route that needs one stays pending.
fn translate(input: &Input) -> World {
    let translation =
        Translator::new(input.reach()).serving(input.ingress.clone()).translate(&input.snapshot);
    World::new(&input.snapshot, translation)
}

fn severity(finding: &Finding) -> &'static str {
    if finding.refused_by.is_some() { "error" } else { "warning" }
}

fn to_json(finding: &Finding) -> Value {
    let Finding { origin, object, field, refused_by, message, .. } = finding;
    json!({
        "severity": severity(finding),
        "refusedBy": refused_by,
        "file": origin.as_ref().map(|origin| &origin.file),
        "line": origin.as_ref().and_then(|origin| origin.line),
        "object": object,
        "field": field,
        "message": message,
    })
}
