//! `explain`, `check`, `diff` and `status`. Each says whether it found nothing amiss.

use std::io::{IsTerminal, Write};
use std::{path::PathBuf, time::Duration};

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use super::output;
use super::source::{Format, Input, Source};
use crate::inspect::check::Severity;
use crate::inspect::explain::{self, Explanation};
use crate::inspect::{check, diff, tree};
use crate::provider::file::Problems;

const POLL: Duration = Duration::from_secs(2);

#[derive(clap::Subcommand)]
pub enum Command {
    /// Say which Gateway, route and backend take a request, and why
    #[command(after_help = "\
Examples:
  gatewright explain https://shop.example.com/cart
  gatewright explain -f manifests/ -X POST -H 'x-canary: on' http://shop.example.com:8080/")]
    Explain {
        #[command(flatten)]
        source: Source,
        /// The request's method
        #[arg(short = 'X', long = "request", value_name = "METHOD", default_value = "GET")]
        method: String,
        /// A header, as 'Name: value'; repeat it for more
        #[arg(short = 'H', long = "header", value_name = "HEADER")]
        headers: Vec<String>,
        /// The request's URL
        url: String,
    },
    /// Report what the controller would refuse; exit with 1 if there is a finding
    #[command(
        after_help = "Examples:\n  gatewright check -f manifests/\n  gatewright check -A -o json"
    )]
    Check(Source),
    /// Show what a change does to requests, conditions and connections; exit with 1 if anything
    #[command(after_help = "\
Examples:
  gatewright diff -f manifests/
  gatewright diff --from main/ -f branch/", mut_arg("paths", |paths| paths.required(true).help("The files after the change")))]
    Diff {
        #[command(flatten)]
        source: Source,
        /// The files before the change. Without them, the files are laid over the cluster
        #[arg(long, value_name = "PATH")]
        from: Vec<PathBuf>,
    },
    /// Show classes, Gateways, listeners, routes and backends as a tree, problems first
    #[command(
        after_help = "Examples:\n  gatewright status -A --watch\n  gatewright status -n shop --wait 2m"
    )]
    Status {
        #[command(flatten)]
        source: Source,
        /// Print the tree again whenever it changes
        #[arg(short, long, conflicts_with = "wait")]
        watch: bool,
        /// Wait this long at most until nothing has a problem, and otherwise exit with 1
        #[arg(long, value_name = "DURATION", value_parser = crate::ir::Millis::parse)]
        wait: Option<crate::ir::Millis>,
    },
}

#[tokio::main]
pub async fn execute(command: Command) -> Result<bool> {
    match command {
        Command::Explain { source, method, headers, url } => {
            let request = explain::Request::new(&method, &url, &headers)?;
            let input = source.read().await?;
            let mut found = explain::explain(&input.resolve().await, &request);
            // A route's own Gateway is often in another namespace.
            if found.iter().any(|(gateway, _)| input.shows(gateway)) {
                found.retain(|(gateway, _)| input.shows(gateway));
            }
            let found = Vec::from_iter(found.into_iter().map(|(_, explanation)| explanation));
            print(&source, &found, explanation_lines(&found)).map(|()| true)
        }
        Command::Check(source) => check(&source).await,
        Command::Diff { source, from } => compare(&source, &from).await,
        Command::Status { source, watch, wait } => {
            status(&source, watch, wait.map(|wait| Duration::from_millis(wait.get()))).await
        }
    }
}

/// A line for people, and whether it reports a problem.
type Line = (bool, String);

fn print(source: &Source, answer: &impl Serialize, lines: Vec<Line>) -> Result<()> {
    let has_colour = std::io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    output::print(|out: &mut dyn Write| {
        if source.output == Format::Json {
            return Ok(writeln!(out, "{}", serde_json::to_string_pretty(answer)?)?);
        }
        for (is_problem, line) in lines {
            // The text is tenants', and must not command the terminal.
            let line = line.replace(char::is_control, "\u{fffd}");
            match is_problem && has_colour {
                true => writeln!(out, "\x1b[31m{line}\x1b[0m")?,
                false => writeln!(out, "{line}")?,
            }
        }
        Ok(())
    })
}

fn explanation_lines(found: &[Explanation]) -> Vec<Line> {
    let mut lines = Vec::from_iter(
        found
            .is_empty()
            .then(|| (true, "No Gateway listens on that port with that scheme.".to_owned())),
    );
    for it in found {
        let mut add = |is_problem, label: &str, text: &str| {
            lines.push((is_problem, format!("{label:10}{text}")))
        };
        add(false, "Gateway", &it.gateway);
        it.listener.iter().for_each(|listener| add(false, "Listener", listener));
        it.rule.iter().for_each(|rule| add(false, "Rule", rule));
        let status = it.status.map_or(String::new(), |status| format!("{status}: "));
        add(it.status >= Some(400) || it.rule.is_none(), "Result", &(status + &it.why));
        it.policies.iter().for_each(|policy| add(false, "Policy", policy));
        for (field, value) in it.effective.as_object().into_iter().flatten() {
            add(false, "Setting", &format!("{field}: {value}"));
        }
        for backend in &it.backends {
            let name = backend.name.as_deref().unwrap_or("(invalid, answers 500)");
            let text =
                format!("{name}, weight {}, {} ready", backend.weight, backend.ready_endpoints);
            add(backend.ready_endpoints == 0, "Backend", &text);
        }
        it.near_misses
            .iter()
            .for_each(|miss| add(false, "Not", &format!("{}: {}", miss.rule, miss.why)));
    }
    lines
}

async fn check(source: &Source) -> Result<bool> {
    let located = |severity, origin: Option<&crate::provider::file::Origin>, message: String| {
        (severity, origin.map(|origin| (origin.file.clone(), origin.line)), message)
    };
    let findings: Vec<_> = match source.read().await {
        Ok(input) => {
            let found = check::check(&input.translate(), jiff::Timestamp::now());
            let found = found.into_iter().filter(|(_, id, _)| input.shows(&id.key));
            let found = found.map(|(severity, id, text)| {
                located(severity, input.origins.get(&id), format!("{id}: {text}"))
            });
            let read = input
                .warnings
                .iter()
                .map(|it| located(Severity::Error, Some(&it.origin), it.message.clone()));
            read.chain(found).collect()
        }
        // A fault on a line is a finding; a file that cannot be read is a wrong call.
        Err(error) => match error.downcast_ref::<Problems>() {
            Some(Problems(all)) if all.iter().all(|problem| problem.origin.line.is_some()) => all
                .iter()
                .map(|it| located(Severity::Error, Some(&it.origin), it.message.clone()))
                .collect(),
            _ => return Err(error),
        },
    };
    let (mut items, mut lines) = (Vec::new(), Vec::new());
    for (severity, origin, message) in &findings {
        let (file, line) = origin.clone().unzip();
        let (line, is_error) = (line.flatten(), *severity == Severity::Error);
        let place =
            file.as_ref().map_or(String::new(), |file| format!("{file}:{}: ", line.unwrap_or(1)));
        lines.push((
            is_error,
            format!("{place}{}: {message}", if is_error { "error" } else { "warning" }),
        ));
        items.push(json!({ "severity": severity, "file": file, "line": line, "message": message }));
    }
    print(source, &items, lines).map(|()| findings.is_empty())
}

async fn compare(source: &Source, from: &[PathBuf]) -> Result<bool> {
    let mut new = source.read_files(&source.paths)?;
    let old =
        if from.is_empty() { source.read_cluster().await? } else { source.read_files(from)? };
    if from.is_empty() {
        new = applied(&old, new);
    }
    let diff = diff::diff(&old.resolve().await, &new.resolve().await, |key| new.shows(key));
    let mut lines = Vec::new();
    for (heading, changes) in [("Requests", &diff.requests), ("Conditions", &diff.conditions)] {
        for change in changes {
            lines.push((false, format!("{heading}: {}", change.subject)));
            lines.extend([
                (false, format!("  - {}", change.before)),
                (false, format!("  + {}", change.after)),
            ]);
        }
    }
    lines.extend(diff.other.iter().map(|change| (false, format!("Changes: {change}"))));
    lines.extend(diff.drained.iter().map(|listener| (true, format!("Drains: {listener}"))));
    lines.extend(
        (!diff.is_empty() && diff.drained.is_empty())
            .then(|| (false, "No connection is drained.".to_owned())),
    );
    print(source, &diff, lines).map(|()| diff.is_empty())
}

/// The cluster after `kubectl apply` of the files: an object that is replaced keeps its age.
fn applied(cluster: &Input, mut files: Input) -> Input {
    let mut snapshot = cluster.snapshot.clone();
    for (id, object) in files.snapshot.iter().filter(|(id, _)| files.origins.contains_key(id)) {
        let mut object = object.clone();
        if let Some(old) = cluster.snapshot.get(id) {
            std::sync::Arc::make_mut(&mut object).meta = old.meta.clone();
        }
        snapshot.insert(id.clone(), object);
    }
    (files.snapshot, files.observed) = (snapshot, cluster.observed.clone());
    files
}

async fn status(source: &Source, watch: bool, wait: Option<Duration>) -> Result<bool> {
    let (started, mut shown) = (tokio::time::Instant::now(), None);
    loop {
        let input = source.read().await?;
        let world = input.resolve().await;
        let status = |id: &_| match &input.observed {
            Some(observed) => {
                let text = observed.get(id).and_then(|observed| observed.status.as_deref());
                serde_json::from_str(text.unwrap_or_default()).unwrap_or_default()
            }
            None => world.status(id),
        };
        let nodes = tree::tree(&world, &status, &|key| input.shows(key));
        let is_healthy = !nodes.is_empty() && nodes.iter().all(tree::Node::is_healthy);
        let is_last = !watch && wait.is_none_or(|wait| is_healthy || started.elapsed() >= wait);
        if (is_last || watch) && shown.as_ref() != Some(&nodes) {
            print(source, &nodes, tree_lines(&nodes, ""))?;
        }
        if is_last {
            return Ok(is_healthy || wait.is_none());
        }
        shown = watch.then_some(nodes);
        tokio::time::sleep(POLL).await;
    }
}

fn tree_lines(nodes: &[tree::Node], indent: &str) -> Vec<Line> {
    let mut lines = Vec::new();
    for node in nodes {
        lines.push((!node.problems.is_empty(), format!("{indent}{}", node.name)));
        lines.extend(node.problems.iter().map(|problem| (true, format!("{indent}  ! {problem}"))));
        lines.extend(tree_lines(&node.children, &format!("{indent}  ")));
    }
    lines
}
