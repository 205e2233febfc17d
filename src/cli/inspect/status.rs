//! `gatewright status`.

use std::time::Duration;

use anyhow::Result;
use tokio::time::{Instant, sleep, timeout_at};

use super::lookups::Resolver;
use super::report::{Format, Report, Tone};
use super::source::{self, Input, Source};
use super::{follow::Follower, replicas};
use crate::cli::output::{self, Pipe};
use crate::inspect::tree::{Node, View};
use crate::inspect::{World, proxies::Proxy};
use crate::ir::Millis;

/// Nothing announces a change in a proxy's state, or in a DNS name.
const REFRESH: Duration = Duration::from_secs(2);
/// Lets a burst of changes be shown as one.
const SETTLE: Duration = Duration::from_millis(200);

#[derive(clap::Args)]
#[command(
    mut_arg("paths", source::several),
    after_help = "\
Examples:
  gatewright status -A --watch
  gatewright status -n shop --wait 2m
  gatewright status -f manifests/"
)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// Print the tree again whenever it changes
    #[arg(short, long, conflicts_with = "wait")]
    watch: bool,
    /// Wait this long at most until nothing has a problem, and otherwise exit with 1
    #[arg(long, value_name = "DURATION", value_parser = Millis::parse)]
    wait: Option<Millis>,
}

pub async fn execute(args: Args) -> Result<bool> {
    let mut screen = Screen { args: &args, nodes: None, note: None };
    if !args.watch && args.wait.is_none() {
        let input = args.source.read().await?;
        let world = Resolver::new(&input).resolve(&input.snapshot).await;
        return screen.show(&input, &world).await.map(|_| true);
    }
    let deadline = args.wait.map(|wait| Instant::now() + Duration::from_millis(wait.get()));
    let mut follower = Follower::start(&args.source).await?;
    let outcome = follow(&mut follower, &mut screen, deadline).await;
    follower.stop().await;
    outcome
}

/// With a deadline it shows only the last tree, and says whether that is healthy.
async fn follow(
    follower: &mut Follower,
    screen: &mut Screen<'_>,
    deadline: Option<Instant>,
) -> Result<bool> {
    let mut resolver = Resolver::new(follower.input());
    loop {
        let input = follower.input();
        let world = resolver.resolve(&input.snapshot).await;
        if let Some(deadline) = deadline {
            // The conditions wait for the proxies, and ignore what these make of other tenants.
            let nodes = tree(input, &world, &[]);
            let is_healthy = !nodes.is_empty() && nodes.iter().all(Node::is_healthy);
            if is_healthy || Instant::now() >= deadline {
                return screen.show(input, &world).await.map(|_| is_healthy);
            }
        } else if screen.show(input, &world).await? == Pipe::Closed {
            return Ok(true);
        }
        let refresh = Instant::now() + REFRESH;
        if let Ok(changed) =
            timeout_at(deadline.map_or(refresh, |it| it.min(refresh)), follower.changed()).await
        {
            changed?;
            sleep(SETTLE).await;
        }
    }
}

fn tree(input: &Input, world: &World, proxies: &[Proxy]) -> Vec<Node> {
    let observed = input.cluster.as_ref().map(|cluster| &cluster.observed);
    View { world, observed, proxies, shows: &|key| input.shows(key) }.tree()
}

/// Prints only what differs from what it last printed.
struct Screen<'a> {
    args: &'a Args,
    nodes: Option<Vec<Node>>,
    note: Option<String>,
}

impl Screen<'_> {
    async fn show(&mut self, input: &Input, world: &World) -> Result<Pipe> {
        let (proxies, note) = match &input.cluster {
            Some(cluster) => {
                replicas::proxies(&cluster.client, &self.args.source.controller_namespace).await
            }
            None => Default::default(),
        };
        let nodes = tree(input, world, &proxies);
        let note = if nodes.is_empty() {
            Some("no GatewayClass is Gatewright's".to_owned())
        } else {
            note
        };
        if note != self.note {
            note.iter().for_each(|note| output::complain("warning", note));
            self.note = note;
        }
        if self.nodes.as_ref() == Some(&nodes) {
            return Ok(Pipe::Open);
        }
        let (format, mut report) = (self.args.source.output, Report::default());
        if self.nodes.is_some() && format == Format::Text {
            report.add(Tone::Plain, "");
        }
        describe(&nodes, "", &mut report);
        report.print(format, self.nodes.insert(nodes))
    }
}

fn describe(nodes: &[Node], indent: &str, report: &mut Report) {
    for node in nodes {
        report.add(Tone::bad_if(!node.problems.is_empty()), format_args!("{indent}{}", node.name));
        node.problems
            .iter()
            .for_each(|problem| report.add(Tone::Bad, format_args!("{indent}  ! {problem}")));
        describe(&node.children, &format!("{indent}  "), report);
    }
}
