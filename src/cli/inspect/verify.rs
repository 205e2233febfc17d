//! `gatewright migrate --verify`.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Result, bail};
use indicatif::{ProgressBar, ProgressStyle};

use super::report::{Format, Report, Tone};
use crate::cli::output;
use crate::migrate::verify::{self, Address, Difference, Options, Plan, Proof, Request};
use crate::migrate::{Selection, some_of};
use crate::provider::kubernetes::parse_timeout;

#[derive(clap::Args)]
#[command(next_help_heading = "Proof")]
#[group(skip)]
pub struct Args {
    /// Print no manifests, but send the Ingresses' requests to two proxies and compare the answers.
    /// Each is HOST for ports 80 and 443, HOST:PORT for HTTP, or http://HOST:PORT,https://HOST:PORT
    #[arg(long, num_args = 2, value_names = ["OLD", "NEW"], action = clap::ArgAction::Set)]
    verify: Vec<Address>,
    /// The most requests a second to each proxy
    #[arg(long, value_name = "NUMBER", default_value_t = 20, requires = "verify")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1000))]
    rate: u32,
    /// How long an answer may take
    #[arg(long, value_name = "DURATION", default_value = "10s", requires = "verify")]
    #[arg(value_parser = parse_timeout)]
    timeout: Duration,
    /// Compare this response header too, such as etag; repeatable
    #[arg(long, value_name = "NAME", requires = "verify")]
    compare_header: Vec<http::HeaderName>,
}

impl Args {
    pub fn is_asked(&self) -> bool {
        !self.verify.is_empty()
    }
}

pub async fn execute(args: Args, selection: Selection<'_>, format: Format) -> Result<bool> {
    let [old, new] = &args.verify[..] else { bail!("--verify takes two addresses") };
    for warning in &selection.warnings {
        output::complain("warning", warning.escape_debug());
    }
    let plan = Plan::new(&selection.sources, [old, new])?;
    let options = Options { rate: args.rate, timeout: args.timeout, headers: args.compare_header };
    // It draws on standard error, and only if that is a terminal.
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} requests, {eta} left")?;
    let bar = ProgressBar::new(plan.requests.len() as u64).with_style(style);
    let proof = verify::run(&plan, [old, new], &options, || bar.inc(1)).await;
    bar.finish_and_clear();
    let proof = proof?;
    describe(&proof).print(format, &proof)?;
    Ok(proof.holds())
}

/// Requests of the same Ingresses that went the same way are named together.
fn describe(proof: &Proof) -> Report {
    let mut report = Report::default();
    let mut different = BTreeMap::<_, Vec<&Request>>::new();
    for one in &proof.different {
        different.entry((&one.ingresses, &one.differences)).or_default().push(&one.request);
    }
    for ((ingresses, differences), requests) in different {
        report.add(Tone::Plain, heading("Differs", ingresses, &requests));
        for Difference { field, old, new } in differences {
            let [old, new] = [old, new].map(|value| value.as_deref().unwrap_or("(none)"));
            report.add(Tone::Bad, format_args!("  - {field}: {old}"));
            report.add(Tone::Good, format_args!("  + {field}: {new}"));
        }
    }
    let mut unproven = BTreeMap::<_, Vec<&Request>>::new();
    for one in &proof.unproven {
        unproven.entry((&one.ingresses, &one.why)).or_default().extend(&one.request);
    }
    for ((ingresses, why), requests) in unproven {
        report.add(Tone::Plain, heading("Unproven", ingresses, &requests));
        report.add(Tone::Doubtful, format_args!("  {why}"));
    }
    for warning in &proof.warnings {
        report.add(Tone::Doubtful, format_args!("warning: {warning}"));
    }
    let (all, alike, different) = (proof.requests, proof.alike, proof.different.len());
    let unproven = all - alike - different;
    let counts =
        format!("Requests: {all}. Alike: {alike}. Different: {different}. Unproven: {unproven}.");
    report.add(Tone::bad_if(!proof.holds()), counts);
    report
}

fn heading(kind: &str, ingresses: &[String], requests: &[&Request]) -> String {
    let ingresses = some_of(ingresses).map_or("the rest".to_owned(), |it| format!("Ingress {it}"));
    match requests {
        [] => format!("{kind}: {ingresses}"),
        [only] => format!("{kind}: {ingresses}: {only}"),
        [first, more @ ..] => format!("{kind}: {ingresses}: {first} and {} more", more.len()),
    }
}
